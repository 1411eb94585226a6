// Conditions on its ends do not stop a flow that moves itself.
pool a at 5  pool b
a -|2-> b  a .false.> b  a .false.> a

// expect b: 0 0 1
