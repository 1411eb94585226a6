// Turns go pull all, pull any, push all, push any, wherever they are written.
auto push any pool push_any at 9  auto push all pool push_all at 9  pool room max 7
push_any -4-> room  push_all -4-> room
auto push all pool stock at 10  auto pool pull_any  auto all pool pull_all  pool pushed
stock -4-> pushed  stock -4-> pull_any  stock -4-> pull_all

// expect push_all: 9 5
// expect push_any: 9 6
// expect pull_all: 0 4 4
// expect pull_any: 0 4 6
// expect pushed: 0 0 0
