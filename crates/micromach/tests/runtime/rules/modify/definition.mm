// A definition is opened again and amended.
Mine { auto source s  pool gold  dig: s --> gold }
Mine m
modify
Mine { pool gold at 100  pool dust  s -2-> dust }

// expect m.gold: 100 101
// expect m.dust: 0 2
