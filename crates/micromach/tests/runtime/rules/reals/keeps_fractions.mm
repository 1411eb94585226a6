// A real pool and its flows keep their fractions. Below zero a rate is 0.
real pool a at 0.5  real pool b at -1.25 min -2  auto source s
s -0.25-> a  s -(-3)-> b

// expect ~a: 0.5 0.75 1 1.25
// expect a: 0 0 1 1
// expect ~b: -1.25*4
