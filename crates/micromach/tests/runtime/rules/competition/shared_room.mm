// Instances compete for room as they do for resources.
Giver(ref store) { auto push all pool own at 2  own -2-> store }
pool store max 5  pool givers of Giver(store) at 4
let left = sum(givers.own)

// expect store: 0 4 4
// expect left: 8 4 4
