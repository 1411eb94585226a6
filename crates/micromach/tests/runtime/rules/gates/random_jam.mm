// A random gate keeps what finds no room.
start source s  random gate g  pool a max 2  pool b max 1
s -5-> g  g --> a  g --> b

// expect g: 0 2 2
// expect @faults: - JAM JAM
