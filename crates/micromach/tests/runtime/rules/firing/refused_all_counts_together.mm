// A refusal says how much the whole turn lacks.
pool gold at 3  user all drain d
gold -2-> d  gold -5-> d

// before 1: fire d => refused: `gold` lacks 4
// expect gold: 3 3
