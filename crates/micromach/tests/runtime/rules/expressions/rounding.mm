// `round` takes halves away from zero; `floor` and `ceil` go down and up.
auto source s  pool n at -3 min -3
s --> n
let down = floor(n / 2)  let up = ceil(n / 2)  let nearest = round(n / 2)  let cut = n / 2

// expect down: -2 -1 -1 0 0 1 1
// expect up: -1 -1 0 0 1 1 2
// expect nearest: -2 -1 -1 0 1 1 2
// expect cut: -1 -1 0 0 0 1 1
