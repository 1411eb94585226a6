auto source s  pool a
s -6..1-> a   // expect E010: write `1..6`
s -0 dice-> a // expect E010: at least 1 side
s -1..2.5-> a // expect E010: whole numbers
s -1..a-> a   // expect E010: `roll(n, sides)`
