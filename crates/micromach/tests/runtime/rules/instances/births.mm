// As many begin as flowed in. They start from `at`, and first act in the next step.
Thing { auto source s  pool age at 10  s --> age }
pool things of Thing max 3  auto any source births
births -2-> things

// expect things: 0 2 3 3
// expect things[2].age: - 10 11 12
// expect things[3].age: - - 10 11
