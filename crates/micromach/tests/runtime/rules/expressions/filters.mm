// A fold passes over the instances that its condition leaves out, and meets no faults in them.
T { pool x }  pool ts of T at 3
pool total  pool low  pool times  auto any source s
s -sum(t in ts if t.x > 0 : 12 / t.x)-> total  s -least(t in ts if t.x : t.x)-> low  s -product(t in ts if t.x : t.x)-> times

// before 2: set ts[2].x 3
// before 2: set ts[3].x 2
// expect total: 0 0 10
// expect low: 0 0 2
// expect times: 0 1 7
