Base { end lost : true "lost" } // expect E033
