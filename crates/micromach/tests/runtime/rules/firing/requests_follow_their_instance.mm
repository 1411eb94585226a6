// A wave's request stays with its instance when an older one ends.
Thing { user drain poke  source s  pool a  s --> a  poke .*.> s }
pool things of Thing at 3
things --> things.poke

// before 1: fire things[2].poke
// expect things[2].a: 0 1
// expect things[3].a: 0 0
