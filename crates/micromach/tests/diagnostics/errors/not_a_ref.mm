Pub(in ale) { pool ale }
Pub pub  pool keg
keg .=.> pub.ale // expect E028: `pub.ale` is bound, but is not a `ref`
