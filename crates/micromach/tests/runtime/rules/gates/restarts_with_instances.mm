// A gate starts its circle again when instances among its targets begin or end.
Box { pool held }  pool boxes of Box at 2
auto source s  gate g  s --> g  g --> boxes.held

// before 2: add boxes 1
// before 4: add boxes -1
// expect boxes[1].held: 0 1 2 2
// expect boxes[2].held: 0 0 0 1 2 2
// expect boxes[3].held: - - 0 0 0 1
