// A converter that is paid without being active delivers in the next wave.
user source s  converter c  pool a
s --> c  c --> a

// before 1: fire s
// before 1: get a => 1
// expect a: 0 1 1
