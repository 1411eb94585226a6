// Each word of tables and actions is a name where the statement was valid without it.
timer { out pool left }  for { }  action(ref a) { }  choice { }  table { }  real { }  every { }
timer t  for x in pool y  action a(y)  choice c  table u  real r  action b() in pool z
pool use  pool now  pool mod  pool require  pool set  pool try
assert fine : use "no file is read"
let sum_of_them = t.left + now + mod + mod(7, 2)
auto source else
else --> require
y.max(y, 1) > 0.> else
y.active.> else
user action pick { require -1 < 0  require --> set  set -1-> try  if now { set set = 1 } else { else --> use } }
