// In a wave, flows with an interval above 1 are closed.
user any source s  pool a  pool b  user source t
s -|1-> a  s -|2-> b  t -|2-> b

// before 1: fire s
// before 3: fire s
// before 3: fire t => refused: the flow `t -|2-> b` has an interval, so it is closed between steps
// expect a: 0 1 1 2
// expect b: 0 0 0 0
