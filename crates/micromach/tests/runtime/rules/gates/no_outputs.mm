// A gate with no outputs discards.
pool a at 5  auto gate g
a -2-> g

// expect a: 5 3 1
// expect g: 0 0 0
