// From a gate, `all` is no limit.
auto source s  gate g  pool a max 7  pool rest
s -5-> g  g -all-> a  g -all-> rest

// expect a: 0 5 7 7
// expect rest: 0 0 3 8
