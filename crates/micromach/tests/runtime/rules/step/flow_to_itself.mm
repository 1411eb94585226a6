// A flow from a node to itself needs room like any other.
auto all pool full at 3 max 3  auto all pool roomy at 3 max 9
full --> full  roomy --> roomy
source s  pool a  full .*.> s  s --> a
source t  pool b  roomy .*.> t  t --> b

// expect roomy: 3 3 3
// expect a: 0 0 0
// expect b: 0 0 1
