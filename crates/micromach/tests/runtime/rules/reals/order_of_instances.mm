// The copies of one written flow count instance by instance.
G(ref total, ref size) { auto source s  s -size-> total }
T(ref total) { G small(total, 1)  G large(total, 1e16) }
real pool total  pool ts of T(total) at 3

// expect ~total: 0 30000000000000000
