// A fraction is cut to 705,600,000ths, so eleven elevenths fall just short.
auto source s  pool a
s -carry 1 / 11-> a

// expect a: 0*12 1
