// A `let` holds no state and keeps its fraction.
auto source s  pool owned  pool a
let half = owned / 2  let price = ceil(15 * 1.15 ^ owned)
s --> owned  s -half * 2-> a

// expect price: 15 18 20 23
// expect a: 0 0 1 3
