// While an `end` is true, a firing does nothing.
user source s  pool a
s --> a
end won : a >= 2 "You win"

// before 1: fire s 5 => refused after 2: the game has ended at `won`
// expect a: 0 2
// expect @end: - won
