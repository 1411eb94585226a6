// In a wave, only its own nodes are active.
auto drain always  user source s  pool a
s -1 + 10 * active always + 100 * active s-> a

// before 1: fire s
// expect a: 0 101
