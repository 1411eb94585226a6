// A `ref` may be handed on to an inner instance, and so may a constant.
Inner(ref stock, ref first) { auto pool got at first  stock --> got }
Outer(ref stock, ref first) { Inner inner(stock, first) }
pool a at 2  Outer outer(a, 10)

// expect outer.inner.got: 10 11 12 12
