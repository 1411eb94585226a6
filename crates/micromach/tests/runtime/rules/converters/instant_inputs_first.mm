// An instant converter goes over its inputs first, so they make room for its outputs.
pool a at 3 max 3  auto instant converter c
c -2-> a  a -3-> c

// expect a: 3 2 2
