// What is ripe waits until it is taken.
start source s  delay d by 2  user pool a
s -5-> d  d -3-> a

// before 2: activate a
// before 6: activate a
// expect a: 0 0 0 0 0 0 3
