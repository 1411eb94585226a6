// `now` is the number of the step under way, and between steps of the last one.
pool a  pool fired  auto source s  s -now-> a  user source u  u -now-> fired
pool root  auto source t  t -sqrt(now) * 10-> root
assert early : now < 3 "late"
end over : now >= 4 "over"

// before 3: fire u
// expect a: 0 1 3 6 10 10
// expect fired: 0 0 0 2 2
// expect root: 0 10 24 41 61
// expect @failed: - - - early early -
// expect @end: - - - - over over
