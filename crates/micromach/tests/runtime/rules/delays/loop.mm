// What a delay passes to itself waits again.
start source s  delay d by 3  user pool a
s --> d  d --> d  d --> a

// before 5: activate a
// before 6: activate a
// before 7: activate a
// expect a: 0 0 0 0 0 0 0 1
