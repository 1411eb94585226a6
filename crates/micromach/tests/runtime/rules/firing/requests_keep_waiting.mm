// Requests that wait for the next step keep waiting, and no wave uses them.
user source s  pool a  start source t  pool b
s --> a  t --> b

// before 1: activate s
// before 1: fire s
// before 1: get a => 1
// before 1: get b => 0
// expect a: 0 2 2
// expect b: 0 1 1
