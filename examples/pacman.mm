// Pac-Man in a small maze, move by move. As in the arcade, the ghost cannot turn back.
// Can he eat every dot, however the ghost hunts him?
//
//     micromach solve examples/pacman.mm --goal won --opponent ghost
//     micromach play examples/pacman.mm --goal won --opponent ghost --skin examples/pacman.svg
//
//     o   G   o
//       #   #
//
//       #   #
//     o   P   o

let ghostTurnsBack = false

pool pacmansTurn at 1
pool ghostsTurn

Walker pacman(3, 5, true, pacmansTurn, ghostsTurn)
Walker ghost(3, 1, ghostTurnsBack, ghostsTurn, pacmansTurn)

Dot dot1(1, 1, pacman.x, pacman.y, pacman.up, pacman.down, pacman.left, pacman.right)
Dot dot2(5, 1, pacman.x, pacman.y, pacman.up, pacman.down, pacman.left, pacman.right)
Dot dot3(1, 5, pacman.x, pacman.y, pacman.up, pacman.down, pacman.left, pacman.right)
Dot dot4(5, 5, pacman.x, pacman.y, pacman.up, pacman.down, pacman.left, pacman.right)

let dots = dot1.there + dot2.there + dot3.there + dot4.there
let meet = pacman.x == ghost.x && pacman.y == ghost.y

end caught : meet               "The ghost has caught you"
end won    : dots == 0 && !meet "You have eaten every dot"

Walker(ref startX, ref startY, ref turnsBack, ref myTurn, ref theirTurn) {
  out pool x at startX min 1 max 5
  out pool y at startY min 1 max 5

  // The corridors are the odd columns and rows.
  let inColumn = x != 2 && x != 4
  let inRow = y != 2 && y != 4

  // The way back, if that is barred: 1 is up, 2 down, 3 left and 4 right.
  pool barred

  inout user instant converter up
  y --> up   myTurn --> up   up --> theirTurn
  barred -all-> up   up -2 * !turnsBack-> barred
  barred .!= 1 && inColumn.> up

  inout user instant converter down
  down --> y   myTurn --> down   down --> theirTurn
  barred -all-> down   down -1 * !turnsBack-> barred
  barred .!= 2 && inColumn.> down

  inout user instant converter left
  x --> left   myTurn --> left   left --> theirTurn
  barred -all-> left   left -4 * !turnsBack-> barred
  barred .!= 3 && inRow.> left

  inout user instant converter right
  right --> x   myTurn --> right   right --> theirTurn
  barred -all-> right   right -3 * !turnsBack-> barred
  barred .!= 4 && inRow.> right
}

// A dot is eaten by the move that leads onto it.
Dot(ref atX, ref atY, ref x, ref y, ref up, ref down, ref left, ref right) {
  out pool there at 1
  there -there && x == atX && y - 1 == atY-> up
  there -there && x == atX && y + 1 == atY-> down
  there -there && x - 1 == atX && y == atY-> left
  there -there && x + 1 == atX && y == atY-> right
}
