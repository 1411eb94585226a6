// A flow from a gate need carry only 1.
start source feed  gate g  auto pool a  source s  pool fired
feed --> g  g -5-> a  a .*.> s  s --> fired

// expect fired: 0 0 1 1 1
