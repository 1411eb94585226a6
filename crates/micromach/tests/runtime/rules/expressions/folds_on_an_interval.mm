// A sum that only a flow with an interval reads is right whenever that is due, as is one that others read too.
B { pool burn at 1  auto source s  s --> burn }
T { pool bs of B at 2  pool slow  pool worst  pool quick  source s  auto source t
    let heat = sum(bs.burn)
    s -heat|3-> slow  s -greatest(bs.burn)|2-> worst  t -heat-> quick }
pool ts of T at 9

// expect ts[9].slow: 0 0 0 6 6 6 18
// expect ts[9].worst: 0 0 2 2 6 6 12
// expect ts[9].quick: 0 2 6 12 20 30 42
