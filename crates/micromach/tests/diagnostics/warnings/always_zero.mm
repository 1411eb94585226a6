auto source s  auto drain d
let a = s    // expect W008: `s` holds nothing
d .>0.> s    // expect W008 // expect W017
let b = active d
