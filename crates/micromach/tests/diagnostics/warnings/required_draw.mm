pool gold
user action a { require chance(0.5) }             // expect W018: write `if
user action b { let luck = 1..6  require luck > 3 } // expect W018
user action c { if chance(0.5) { source --> gold }  require gold > 0 }
push action d {}                                  // expect W001: no flows of its own
