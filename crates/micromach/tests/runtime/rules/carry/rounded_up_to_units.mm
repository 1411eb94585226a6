// A fraction is rounded up to the units of a remainder, so eleven elevenths make a whole.
auto source s  pool a  pool parts at 11  pool b  pool c
s -carry 1 / 11-> a  s -carry 1 / parts-> b
Plot(ref c) { pool ten at 10  auto source s  s -carry ten / 110-> c }
pool plots of Plot(c) at 1

// expect a: 0*11 1*11 2
// expect b: 0*11 1*11 2
// expect c: 0*11 1*11 2
