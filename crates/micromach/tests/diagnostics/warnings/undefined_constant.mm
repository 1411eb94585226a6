pool a at (1 / 0) // expect W015: division by zero
auto source s
s -1 / 0-> a // expect W015: the flow is closed
