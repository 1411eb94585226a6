// Outputs to one pool share its room, however many rounds there are.
start source s  gate g  pool a max 3e12  pool b
s -1e15-> g  g --> a  g --> b  g -2-> a

// expect a: 0 3_000_000_000_000
// expect b: 0 997_000_000_000_000
