// The usual frame rates divide the remainder's unit, so nothing is lost.
auto source s  pool a  pool b
s -carry 1 / 60-> a  s -carry 1 / 144-> b

// expect a: 0*60 1*60 2
// expect b: 0*144 1
