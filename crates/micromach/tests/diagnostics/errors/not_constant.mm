pool a  let b = a
pool c at a       // expect E025: `at` must be constant, but `a` is not
pool d min b      // expect E025: `min` must be constant
delay e by a      // expect E025: `by` must be constant
Creep(ref wave) {
  pool own
  pool fine at wave
  pool hp at own  // expect E025: `at` cannot read `own`
  pool low min wave // expect E025
}
pool creeps of Creep(a)
