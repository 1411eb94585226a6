// A `ref` stands for the node that is bound to it.
Eater { ref food  auto pool belly  food -2-> belly }
pool cake at 3  Eater e
cake .=.> e.food

// expect cake: 3 1 0
// expect e.belly: 0 2 3
