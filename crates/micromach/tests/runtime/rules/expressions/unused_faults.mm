// A fault in a result that is not used is not reported.
pool zero  source idle  pool a  let unread = 1 / zero
idle -1 / zero-> a

// expect a: 0 0 0
