// An inexact number that equals a whole one names the same member.
let tier[3] = 1
let a = tier[log(1000, 10)]
