pool a  drain d
let b = 1..6          // expect E023: only a flow's rate or an action can be random
a .chance(0.5).> d    // expect E023
pool c max (roll(2, 6)) // expect E023
a .all > 2.> d        // expect E023: `all` is a value only in a flow's rate
