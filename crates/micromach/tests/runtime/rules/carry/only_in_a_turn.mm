// The remainder grows only in steps in which the flow is in a turn.
user source s  pool a
s -carry 0.5-> a

// before 1: activate s
// before 4: activate s
// expect a: 0 0 0 0 1 1
