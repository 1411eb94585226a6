// A converter with an input from a gate acts as in a step, and so can lose its payment.
user source s  gate g  converter c  pool gold at 5  pool a max 1  source feed
s .*.> c  s .*.> feed  feed --> g  g --> c  gold --> c  c --> a

// before 1: fire s 2
// before 1: get gold => 3
// before 1: get a => 1
// expect a: 0 1
