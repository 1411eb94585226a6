// What has left makes room in the same step.
pool a at 3 max 3  auto drain d  auto source s
a -2-> d  s -2-> a

// expect a: 3 3 3
