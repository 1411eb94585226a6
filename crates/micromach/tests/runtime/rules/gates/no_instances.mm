// A gate whose only edge goes to an empty instance pool has outputs, so it keeps what it has.
Thing { pool got }
pool things of Thing  start source s  gate g
s -3-> g  g --> things.got

// before 2: spawn things
// expect g: 0 3 0
// expect things[1].got: - - 3
// expect @faults: - JAM -
