Unused(ref r) {
  source s
  r --> a
  pool a
  a --> s    // expect E017
  let b = c  // expect E012
}
