// A labelled edge replaces the edge of its label; one without a label is added.
auto source s  pool a  pool b
income: s --> a  s --> b
modify
income: s -5-> a  s --> b

// expect a: 0 5
// expect b: 0 2
