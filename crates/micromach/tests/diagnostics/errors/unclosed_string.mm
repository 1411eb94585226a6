pool a
assert one : a > 0 "never closed // expect E003: string is never closed
assert two : a > 1 "closed"
let b = c                        // expect E012: `c`
