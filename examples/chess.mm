// King and rook against king, on a board of five by five. White mates in 7 against any defence.
//
//     micromach solve examples/chess.mm --goal mate --opponent 'black*'
//     micromach play examples/chess.mm --goal mate --opponent 'black*'
//
//     5  . . . . .
//     4  . . k . .
//     3  . . . . .
//     2  . . . . .
//     1  R . K . .
//        a b c d e

pool kingX at 3   pool kingY at 1
pool rookX at 1   pool rookY at 1
pool blackX at 3   pool blackY at 4

// White's moves fill it and Black's empty it, so they take turns.
pool blacksTurn max 1

KingMove kingN(0, 1, kingX, kingY, rookX, rookY, blackX, blackY, blacksTurn)
KingMove kingNE(1, 1, kingX, kingY, rookX, rookY, blackX, blackY, blacksTurn)
KingMove kingE(1, 0, kingX, kingY, rookX, rookY, blackX, blackY, blacksTurn)
KingMove kingSE(1, -1, kingX, kingY, rookX, rookY, blackX, blackY, blacksTurn)
KingMove kingS(0, -1, kingX, kingY, rookX, rookY, blackX, blackY, blacksTurn)
KingMove kingSW(-1, -1, kingX, kingY, rookX, rookY, blackX, blackY, blacksTurn)
KingMove kingW(-1, 0, kingX, kingY, rookX, rookY, blackX, blackY, blacksTurn)
KingMove kingNW(-1, 1, kingX, kingY, rookX, rookY, blackX, blackY, blacksTurn)

RookMove rookToA(1, rookY, kingX, kingY, rookX, rookY, blackX, blackY, blacksTurn)
RookMove rookToB(2, rookY, kingX, kingY, rookX, rookY, blackX, blackY, blacksTurn)
RookMove rookToC(3, rookY, kingX, kingY, rookX, rookY, blackX, blackY, blacksTurn)
RookMove rookToD(4, rookY, kingX, kingY, rookX, rookY, blackX, blackY, blacksTurn)
RookMove rookToE(5, rookY, kingX, kingY, rookX, rookY, blackX, blackY, blacksTurn)
RookMove rookTo1(rookX, 1, kingX, kingY, rookX, rookY, blackX, blackY, blacksTurn)
RookMove rookTo2(rookX, 2, kingX, kingY, rookX, rookY, blackX, blackY, blacksTurn)
RookMove rookTo3(rookX, 3, kingX, kingY, rookX, rookY, blackX, blackY, blacksTurn)
RookMove rookTo4(rookX, 4, kingX, kingY, rookX, rookY, blackX, blackY, blacksTurn)
RookMove rookTo5(rookX, 5, kingX, kingY, rookX, rookY, blackX, blackY, blacksTurn)

BlackMove blackN(0, 1, kingX, kingY, rookX, rookY, blackX, blackY, blacksTurn)
BlackMove blackNE(1, 1, kingX, kingY, rookX, rookY, blackX, blackY, blacksTurn)
BlackMove blackE(1, 0, kingX, kingY, rookX, rookY, blackX, blackY, blacksTurn)
BlackMove blackSE(1, -1, kingX, kingY, rookX, rookY, blackX, blackY, blacksTurn)
BlackMove blackS(0, -1, kingX, kingY, rookX, rookY, blackX, blackY, blacksTurn)
BlackMove blackSW(-1, -1, kingX, kingY, rookX, rookY, blackX, blackY, blacksTurn)
BlackMove blackW(-1, 0, kingX, kingY, rookX, rookY, blackX, blackY, blacksTurn)
BlackMove blackNW(-1, 1, kingX, kingY, rookX, rookY, blackX, blackY, blacksTurn)

Attack check(blackX, blackY, kingX, kingY, rookX, rookY)
let canMove = blackN.legal || blackNE.legal || blackE.legal || blackSE.legal
           || blackS.legal || blackSW.legal || blackW.legal || blackNW.legal

end mate      : blacksTurn && !canMove && check.byRook  "White mates"
end stalemate : blacksTurn && !canMove && !check.byRook "A draw: Black cannot move"
end rookLost  : blackX == rookX && blackY == rookY      "A draw: Black has taken the rook"

KingMove(ref dx, ref dy, ref kingX, ref kingY, ref rookX, ref rookY, ref blackX, ref blackY, ref blacksTurn) {
  let x = kingX + dx
  let y = kingY + dy
  let legal = min(x, y) >= 1 && max(x, y) <= 5
           && max(abs(x - blackX), abs(y - blackY)) > 1
           && (x != rookX || y != rookY)

  user instant converter go
  kingX -all-> go   go -x-> kingX
  kingY -all-> go   go -y-> kingY
  go --> blacksTurn
  blacksTurn .legal.> go
}

RookMove(ref x, ref y, ref kingX, ref kingY, ref rookX, ref rookY, ref blackX, ref blackY, ref blacksTurn) {
  Path king(kingX, kingY, rookX, rookY, x, y)
  Path black(blackX, blackY, rookX, rookY, x, y)
  let legal = (x != rookX || y != rookY) && !king.blocks && !black.blocks

  user instant converter go
  rookX -all-> go   go -x-> rookX
  rookY -all-> go   go -y-> rookY
  go --> blacksTurn
  blacksTurn .legal.> go
}

BlackMove(ref dx, ref dy, ref kingX, ref kingY, ref rookX, ref rookY, ref blackX, ref blackY, ref blacksTurn, out legal) {
  let x = blackX + dx
  let y = blackY + dy
  Attack attacked(x, y, kingX, kingY, rookX, rookY)
  let legal = min(x, y) >= 1 && max(x, y) <= 5 && !attacked.byKing && !attacked.byRook

  user instant converter go
  blackX -all-> go   go -x-> blackX
  blackY -all-> go   go -y-> blackY
  blacksTurn --> go
  blacksTurn .legal.> go
}

// Whether White attacks a square. The rook does not attack its own.
Attack(ref x, ref y, ref kingX, ref kingY, ref rookX, ref rookY, out byKing, out byRook) {
  Path king(kingX, kingY, rookX, rookY, x, y)
  let byKing = max(abs(x - kingX), abs(y - kingY)) <= 1
  let byRook = (x == rookX) != (y == rookY) && !king.blocks
}

// Whether a piece stands on the straight line between two squares, or on either.
Path(ref x, ref y, ref fromX, ref fromY, ref toX, ref toY, out blocks) {
  let blocks = (x - fromX) * (x - toX) <= 0 && (y - fromY) * (y - toY) <= 0
}
