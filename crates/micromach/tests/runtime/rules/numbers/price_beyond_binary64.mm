// The difference of two huge powers is huge.
pool coins at 7  pool goods  pool level at 5080
user instant converter bulk  coins -1.15 ^ (level + 10) - 1.15 ^ level-> bulk  bulk --> goods

// before 1: fire bulk => refused: `coins` lacks at least 9223372036854775807
// expect goods: 0 0
