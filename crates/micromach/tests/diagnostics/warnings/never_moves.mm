pool a  pool b  delay d  gate g
a --> b     // expect W002: make `b` `auto` or `user`
a -1|2-> b
d --> b
g --> b
auto push pool p
a --> p     // expect W002: `a` does not push, and `p` does not pull
