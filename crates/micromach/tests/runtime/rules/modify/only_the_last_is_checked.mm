// Only the final model has to be valid.
auto source s
s --> a
modify
pool a

// expect a: 0 1
