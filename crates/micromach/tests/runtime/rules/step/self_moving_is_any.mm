// A flow that moves itself carries what it can, even from a passive source.
source s  pool a max 5
s -3|2-> a

// expect a: 0 0 3 3 5
