// `min` and `max` take two operands or more.
pool n at 4
let least = min(9, n, 7, 5)  let most = max(-1, n / 8, 0) * 2  let size = abs(1 - n) + abs(n)

// expect least: 4
// expect most: 1
// expect size: 7
