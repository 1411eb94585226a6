// As a whole rate, `x%` is that share of the origin's value, with its bonus.
pool a at 50 add 50  auto pool b
a -10%-> b

// expect b: 0 10 19 27
