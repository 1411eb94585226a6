// A long delay is exact to the step.
start source s  delay d by 200  pool a
s --> d  d --> a

// expect a: 0*201 1
