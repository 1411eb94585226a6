// A flow does not move itself if an end could move it, though that end never does.
pool a at 5  user pool by_user  pool by_trigger  drain never  start pool by_start
a -|2-> by_user  a -|2-> by_trigger  a -|2-> by_start  never .*.> by_trigger

// expect a: 5 5 5 5 5
