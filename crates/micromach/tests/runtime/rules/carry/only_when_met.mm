// The remainder stays as it was if the flow carried less than its rate.
pool a  auto pool b
a -carry 0.75-> b

// before 4: set a 9
// expect b: 0 0 0 0 1 2 3 3
