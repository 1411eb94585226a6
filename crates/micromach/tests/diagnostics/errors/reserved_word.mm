pool start at 1 // expect E004: `start` is a reserved word
auto drain d
start --> d
let twice = start * 2
pool max        // expect E004: `max` is a reserved word
let from = 3    // expect E004: `from`
