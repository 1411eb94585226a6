// A flow with an interval is closed unless that divides the step's number.
auto source s  pool a
s -5|3-> a

// expect a: 0 0 0 5 5 5 10
