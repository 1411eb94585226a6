auto user pool a  // expect E008: both `auto` and `user`
push pull pool b  // expect E008: both `push` and `pull`
any all pool c    // expect E008: both `any` and `all`
in out pool d     // expect E008: write `inout`
