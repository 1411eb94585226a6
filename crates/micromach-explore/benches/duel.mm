// Read after examples/simwar.mm: both sides buy at random, for a fixed number of turns.
modify

Random p1(turn, s1.resources, s1.factories, s1.buyDefense, s1.buyAttack, s1.buyFactory)

delete turtleLives
assert noDraw : s1.factories > 0 || s2.factories > 0 "The bases never fall together"
end timeIsUp : p1.count >= 25 "The match is over"
