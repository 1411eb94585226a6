// A pusher's turn leaves out a flow into an instant converter.
auto push all pool a at 5  instant converter i  pool b
a -9-> i  a --> b

// expect a: 5 4 3
