// Sources, drains and converters have the value 0.
auto source s  drain d  converter c  pool a
let all_three = s + d + c
s -4-> d  s --> c  c -2-> a

// expect all_three: 0 0 0
// expect a: 0 0 2
