let a = flor(2)   // expect E011: did you mean `floor`?
let b = if(1, 2)  // expect E011: too few arguments
let c = abs(1, 2) // expect E011: too many arguments
let d = min(1)    // expect E011: write `min(a, b, …)`
