// A gate whose outputs take nothing keeps the rest for the next step, and reports a jam.
start source s  gate g  pool a max 2
s -5-> g  g --> a

// before 3: set a 0
// before 4: set a 0
// expect g: 0 3 3 1 0
// expect a: 0 2 2 2 1
// expect @faults: - JAM JAM JAM -
