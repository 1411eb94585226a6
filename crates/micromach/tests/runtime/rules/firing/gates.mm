// Gates hand on in a wave, and keep their place.
user source s  gate g  pool a  pool b
s --> g  g -2-> a  g --> b

// before 1: fire s 4
// before 1: get a => 3
// expect b: 0 1
