auto source s  auto pool a
s --> a // expect W003: `s` pushes and `a` pulls
