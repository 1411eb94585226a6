// A wave can take from a delay what the next step could, and does not advance it.
start source s  delay d by 3  user pool a
s -5-> d  d --> a

// before 3: fire a => refused: `d` lacks 1
// before 3: fire a => refused: `d` lacks 1
// before 4: fire a
// expect a: 0 0 0 0 1
