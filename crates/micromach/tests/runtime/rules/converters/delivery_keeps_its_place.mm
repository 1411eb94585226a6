// The delivery competes in the push all phase, from the converter's place.
start converter c  auto source s  pool room max 3  auto source clock  pool time  pool from_source
c -2-> room  s -2-> room  s --> from_source  clock --> time  time .>0.> s

// policy: ordered
// expect room: 0 0 2
// expect from_source: 0 0 0
