// A refusal tells a real shortage with its fraction, counting all that the turn wants.
real pool gold at 1.5  real pool jar at 0.75 max 1
user all drain buy  gold -1.75-> buy
user all drain both  gold -2.25-> both  gold -1.5-> both
user source fill  fill -2.5-> jar
real pool dry  user drain sip  dry -0.5-> sip  user drain gulp  gold -9-> gulp

// before 1: fire buy => refused: `gold` lacks 0.25
// before 1: fire both => refused: `gold` lacks 2.25
// before 1: fire fill => refused: `jar` has no room for 2.25 more
// before 1: fire sip => refused: `dry` lacks 0.5
// before 2: fire gulp
// expect ~gold: 1.5 1.5 0
