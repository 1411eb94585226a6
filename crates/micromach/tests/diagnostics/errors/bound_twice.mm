Bird(ref pond) { }
pool a  pool c
Bird b(a)
a .=.> b.pond
c .=.> b.pond // expect E030: `b.pond` is already bound
