// A firing counts only what its own instance has moved.
real pool gold  pool ts of T(gold) at 3
T(ref gold) { real pool ore at 1  user instant converter sell  ore -0.25-> sell  sell -1.5-> gold }

// before 1: activate ts[1].sell
// before 2: fire ts[2].sell 2
// before 3: fire ts[3].sell 9 => refused after 4: `ts.ore` lacks 0.25
// expect ~gold: 0 1.5 4.5 10.5
// expect ~ts[2].ore: 1 1 0.5 0.5
