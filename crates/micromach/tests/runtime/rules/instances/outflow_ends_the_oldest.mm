// As many end as flowed out, oldest first, and numbers are never used again.
Thing { pool a }
pool things of Thing at 2  auto drain deaths  auto source births
things --> deaths  births --> things

// expect things: 2 2 2
// expect things[1].a: 0 - -
// expect things[2].a: 0 0 -
// expect things[4].a: - - 0
