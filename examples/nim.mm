// Nim: take one, two or three stones in turn. Who takes the last one wins.
//
//     micromach solve examples/nim.mm --goal won --opponent rival
//     micromach play examples/nim.mm --goal won --opponent rival

let heap = 21

pool stones at heap
pool yourTurn at 1
pool rivalsTurn

Player you(stones, yourTurn, rivalsTurn)
Player rival(stones, rivalsTurn, yourTurn)

end won  : stones == 0 && rivalsTurn "You took the last stone"
end lost : stones == 0 && yourTurn   "Your rival took the last stone"

// A move costs the turn, and hands it to the other side.
Player(ref stones, ref myTurn, ref theirTurn) {
  user instant converter take1
  stones -1-> take1   myTurn --> take1   take1 --> theirTurn

  user instant converter take2
  stones -2-> take2   myTurn --> take2   take2 --> theirTurn

  user instant converter take3
  stones -3-> take3   myTurn --> take3   take3 --> theirTurn
}
