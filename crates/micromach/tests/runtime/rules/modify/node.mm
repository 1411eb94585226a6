// A node of a later section replaces the one of its name, and keeps its edges.
pool a at 9  pool b
a -2-> b
modify
auto pool b at 1 max 4

// expect b: 1 3 4
