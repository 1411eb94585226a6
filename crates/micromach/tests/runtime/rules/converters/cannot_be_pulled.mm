// Nothing can be pulled out of a converter.
pool ore  converter c  auto pool iron
ore --> c  c --> iron

// expect iron: 0 0 0
