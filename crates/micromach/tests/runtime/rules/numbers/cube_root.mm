// An inexact number that equals a whole number is that number when it is cut.
pool earned at 1000000  pool stars  start source ascend  ascend -earned ^ (1 / 3)-> stars
let digits = floor(ln(earned) / ln(10))

// expect stars: 0 100
// expect digits: 6 6
