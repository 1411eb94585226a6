// A trigger asks its target for the next step.
start drain first  drain second  source third  pool a
first .*.> second  second .*.> third  third --> a

// expect a: 0 0 0 1 1
