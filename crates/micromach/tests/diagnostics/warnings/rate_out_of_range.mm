auto source s  pool a  random gate g
s -(2 - 3)-> a // expect W016: a rate of -1 counts as 0
s -1e19-> a // expect W016: too large
s -9223372036854775807-> a
g -1e400-> a
