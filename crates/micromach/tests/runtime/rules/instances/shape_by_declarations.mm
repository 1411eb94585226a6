// A trigger from an empty instance pool still means that its target could act.
Thing { auto drain d }
pool things of Thing  pool a at 5  pool b
a -|2-> b  things.d .*.> b

// expect b: 0 0 0 0
