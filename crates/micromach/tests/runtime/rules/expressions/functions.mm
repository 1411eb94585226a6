// An argument is evaluated once, and its faults count only where it is used.
let same(x) = x - x + 1
let scaled(x, by) = x * by
let either(test, x) = if(test, x, 5)
pool zero  pool n at 3  pool a  pool b  pool c  auto any source s
s -same(1..1000)-> a  s -scaled(scaled(n, 2), scaled(n, n))-> b  s -either(zero, 1 / zero)-> c

// expect a: 0 1 2
// expect b: 0 54 108
// expect c: 0 5 10
