let a = a + 1       // expect E024: `a` depends on itself
let b = c
let c = b           // expect E024: `b` depends on itself, through `c`
pool d add d        // expect E024: the `add` of `d`
pool e add f        // expect E024: through the `add` of `e`
let f = e
auto pool g
g .!active.> g      // expect E024: whether `g` is active
