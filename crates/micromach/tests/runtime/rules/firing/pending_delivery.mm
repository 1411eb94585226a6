// A delivery that waits for the next step still comes after a firing.
pool gold at 9  user converter c  pool a
gold --> c  c --> a

// before 1: activate c
// before 2: fire c
// before 2: get a => 1
// expect a: 0 0 2 2
