pool a
let b = a.x      // expect E015: has no members
Bird(ref r) {
  let c = r.x    // expect E015: bind the member itself
}
