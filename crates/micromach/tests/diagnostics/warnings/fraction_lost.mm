auto source s  pool a  random gate g
s -0.5-> a // expect W009: write `-carry 0.5->`
s -carry 0.5-> a
g -0.5-> a
