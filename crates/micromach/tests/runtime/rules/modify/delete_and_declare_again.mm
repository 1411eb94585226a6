// A name that is deleted and declared again has lost its edges.
auto source s  pool a
s --> a
modify
delete a
modify
pool a at 5

// expect a: 5 5
