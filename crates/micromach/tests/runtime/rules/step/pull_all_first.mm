// An `all` puller goes before an `any` puller that is written first.
pool a at 3  auto pool greedy  auto all pool exact
a -3-> greedy  a -2-> exact

// expect exact: 0 2
// expect greedy: 0 1
