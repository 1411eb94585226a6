// Flows that only one end may move never move themselves.
converter c  pool a  c -|2-> a
pool b at 5  instant converter i  b -|2-> i

// expect a: 0 0 0
// expect b: 5 5 5
