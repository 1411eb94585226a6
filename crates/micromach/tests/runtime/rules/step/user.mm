// A `user` node is asked once, however often the game has activated it.
user source s  pool a
s --> a

// before 2: activate s
// before 2: activate s
// before 4: activate s
// expect a: 0 0 1 1 2 2
