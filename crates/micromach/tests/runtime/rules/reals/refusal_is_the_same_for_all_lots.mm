// A shortage adds up real rates in the `ordered` order, whatever the lots of an `any` turn.
user push real pool a  drain x  drain y  drain z
a -1e16-> x  a -1-> y  a -1-> z  a -1-> x  a -1-> y  a -1-> z

// before 1: fire a => refused: `a` lacks 10000000000000000
// expect ~a: 0 0
