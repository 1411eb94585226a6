// `max` is read once a step, so two pools can overfill a capacity that they share.
source s  auto pool a max (4 - b)  auto pool b max (4 - a)
s -3-> a  s -3-> b

// expect a: 0 3 3
// expect b: 0 3 3
