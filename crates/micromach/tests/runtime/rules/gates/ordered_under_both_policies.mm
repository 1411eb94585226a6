// Gates of one depth go in the order of the text under both policies.
gate first  gate second  start source s  pool room max 3  pool spilt_first  pool spilt_second
s -2-> second  s -2-> first
second -all-> room  second -all-> spilt_second  first -all-> room  first -all-> spilt_first

// expect spilt_first: 0 0
// expect spilt_second: 0 1
