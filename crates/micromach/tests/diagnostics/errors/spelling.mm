Pool gold at 5           // expect E005: `Pool` is written `pool`
atuo drain tax           // expect E005: did you mean `auto`?
auto Source mine         // expect E005: `Source` is written `source`
pol wood at 3            // expect E005: did you mean `pool`?
pool stone Max 3         // expect E005: `Max` is written `max`
gold -> tax              // expect E005: write `-->`
gold -2--> tax           // expect E005: one `-` too many
mine → wood              // expect E005: write `-->`
gold .=3.> tax           // expect E005: write `==`
let a = gold = 3         // expect E005: write `==`
let b = gold and wood    // expect E005: write `&&`
let c = gold ** 2        // expect E005: write `^`
assert d : gold 'broke'  // expect E005: double quotes
# a comment              // expect E005: write `//`
