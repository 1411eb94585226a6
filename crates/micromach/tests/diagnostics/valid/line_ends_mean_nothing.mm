auto
pool
a
at
1 assert b
: a
> 0 "two
lines"
