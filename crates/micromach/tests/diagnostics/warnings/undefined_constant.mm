pool a at (1 / 0) // expect W015: division by zero
