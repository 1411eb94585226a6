// A member's place is that of its declaration, not that of its instance.
pool a at 1  Taker early(a)  auto pool top
Taker(ref stock) { auto pool got  stock --> got }
a --> top

// policy: ordered
// expect top: 0 1
// expect early.got: 0 0
