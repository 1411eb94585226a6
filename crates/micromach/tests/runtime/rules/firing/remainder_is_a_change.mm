// An `any` node that only changes a remainder is not refused.
user any source s  pool a max 1
s -carry 0.5-> a

// before 1: fire s 9 => refused after 3: `a` has no room for 1 more
// expect a: 0 1
