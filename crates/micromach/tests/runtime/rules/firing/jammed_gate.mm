// A jammed gate tries again in any wave.
start source s  gate g  pool a max 1  user drain d
s -2-> g  g --> a  a --> d

// before 2: fire d
// before 2: get g => 0
// expect a: 0 1 1
// expect @faults: - JAM -
