// Passive nodes fire their triggers in a wave too.
user source s  pool a  source echo  pool b
s --> a  a .*.> echo  echo --> b

// before 1: fire s
// before 1: get b => 1
// expect b: 0 1 1
