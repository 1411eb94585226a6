// What enters a delay in a wave counts as having entered in the last step.
user source s  delay slow by 3  delay quick  pool a  user pool b
s --> slow  slow --> a  s --> quick  quick --> b

// before 2: fire s
// before 2: fire b
// expect a: 0 0 0 0 1
// expect b: 0 0 1
