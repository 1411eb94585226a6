// Tic-tac-toe. X cannot force a win, but can force a draw.
//
//     micromach solve examples/tic_tac_toe.mm --goal xWins --opponent '*.o'
//     micromach solve examples/tic_tac_toe.mm --goal 'xWins || draw' --opponent '*.o'
//     micromach play examples/tic_tac_toe.mm --goal xWins --opponent '*.o' --skin examples/tic_tac_toe.svg

pool xTurn at 1
pool oTurn
pool empty at 9

Square a1(xTurn, oTurn, empty)
Square b1(xTurn, oTurn, empty)
Square c1(xTurn, oTurn, empty)
Square a2(xTurn, oTurn, empty)
Square b2(xTurn, oTurn, empty)
Square c2(xTurn, oTurn, empty)
Square a3(xTurn, oTurn, empty)
Square b3(xTurn, oTurn, empty)
Square c3(xTurn, oTurn, empty)

let crosses
  = a1.cross && b1.cross && c1.cross
  || a2.cross && b2.cross && c2.cross
  || a3.cross && b3.cross && c3.cross
  || a1.cross && a2.cross && a3.cross
  || b1.cross && b2.cross && b3.cross
  || c1.cross && c2.cross && c3.cross
  || a1.cross && b2.cross && c3.cross
  || c1.cross && b2.cross && a3.cross

let noughts
  = a1.nought && b1.nought && c1.nought
  || a2.nought && b2.nought && c2.nought
  || a3.nought && b3.nought && c3.nought
  || a1.nought && a2.nought && a3.nought
  || b1.nought && b2.nought && b3.nought
  || c1.nought && c2.nought && c3.nought
  || a1.nought && b2.nought && c3.nought
  || c1.nought && b2.nought && a3.nought

end xWins : crosses                            "X wins"
end oWins : noughts                            "O wins"
end draw  : empty == 0 && !crosses && !noughts "A draw"

Square(ref xTurn, ref oTurn, ref empty) {
  out pool cross
  out pool nought

  user instant converter x
  xTurn --> x   empty --> x   x --> cross   x --> oTurn
  cross .== 0 && nought == 0.> x

  user instant converter o
  oTurn --> o   empty --> o   o --> nought   o --> xTurn
  cross .== 0 && nought == 0.> o
}
