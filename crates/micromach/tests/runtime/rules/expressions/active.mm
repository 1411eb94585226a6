// `active n` is whether n is active in this step.
user drain button  auto source s  pool a
s -1 + 9 * active button-> a

// before 2: activate button
// expect a: 0 1 11 12
