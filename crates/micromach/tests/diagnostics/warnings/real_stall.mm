auto source a  real pool x max 0.9  a -0.3-> x
auto source b  real pool y max 1    b -0.3-> y // expect W011: `any source b`
auto any source c  real pool z max 1  c -0.3-> z
