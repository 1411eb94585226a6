// Gates go by the length of the longest chain above them, wherever they are written.
gate last  gate middle  gate first  auto source s  pool a
s -4-> first  first --> last  first --> middle  middle --> last  last --> a

// expect last: 0 0
// expect a: 0 4 8
