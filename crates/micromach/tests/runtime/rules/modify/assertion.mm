// An assertion replaces all those of its name.
pool a
assert sane : a > 1 "one"  assert sane : a > 2 "two"
modify
assert sane : a > 3 "three"

// expect @failed: sane sane
