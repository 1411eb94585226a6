// A passive source fires when all its outputs have been pulled.
source well  start pool a  source s  pool fired
well --> a  well .*.> s  s --> fired

// expect fired: 0 0 1 1
