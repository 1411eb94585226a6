pull source a      // expect W001: a source always pushes
push drain b       // expect W001
push gate c        // expect W001
any converter d    // expect W001
push delay e       // expect W001
auto ref f         // expect W001
