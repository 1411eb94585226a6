// A passive node fires when others have moved its worked flows.
start source push_once  pool a  source s  pool fired
push_once --> a  a .*.> s  s --> fired

// expect fired: 0 0 1 1
