// The remainder grows only while the flow is open.
auto any source s  pool a
s -carry 0.5|2-> a

// expect a: 0 0 0 0 1 1 1 1 2
