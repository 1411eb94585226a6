// One closed flow fails an `all` turn, and not an `any` turn.
auto source s  pool a  pool b  s --> a  s -|2-> b
auto any source t  pool c  pool d  t --> c  t -|2-> d

// expect a: 0 0 1 1 2
// expect c: 0 1 2 3 4
// expect d: 0 0 1 1 2
