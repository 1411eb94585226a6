// Other undefined results give 0 too.
pool zero  auto source s  pool a  pool b  pool c  pool d
s -1 + sqrt(zero - 1)-> a  s -1 + ln(zero)-> b  s -1 + zero ^ -1-> c  s -1 + (zero - 8) ^ 0.5-> d

// expect a: 0 1
// expect b: 0 1
// expect c: 0 1
// expect d: 0 1
// expect @faults: - UNDEFINED
