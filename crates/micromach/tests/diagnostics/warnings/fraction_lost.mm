auto source s  pool a  random gate g
s -0.5-> a // expect W009: write `-carry 0.5->`
s -carry 0.5-> a
g -0.5-> a
user instant converter buy
a -0.9-> buy // expect W009: a price of 0.9 is raised to 1
