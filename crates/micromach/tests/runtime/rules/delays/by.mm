// What enters in step t can be taken from step t + n on, and the value counts all of it.
start source s  delay d by 3  auto pool a
s -5-> d  d -9-> a

// expect d: 0 5 5 5 0
// expect a: 0 0 0 0 5
