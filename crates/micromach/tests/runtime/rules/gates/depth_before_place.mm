// A gate with no gate above it goes before a deeper one that is written first.
gate deep  gate top  gate plain  start source s  pool room max 3  pool spilt_deep  pool spilt_plain
s -2-> top  top --> deep  s -2-> plain
deep -all-> room  deep -all-> spilt_deep  plain -all-> room  plain -all-> spilt_plain

// expect spilt_deep: 0 1
// expect spilt_plain: 0 0
