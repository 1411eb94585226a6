// What a gate hands to a delay has entered in that step.
start source s  gate g  delay d by 2  pool a
s --> g  g --> d  d --> a

// expect a: 0 0 0 1
