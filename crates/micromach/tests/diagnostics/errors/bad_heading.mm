Bird(pond) { // expect E001: `ref`, `in`, `out` or `inout`
  auto pool eat
  pond --> eat
}
pool lake
Bird b(lake)
assert fed : b.eat > 0 "fed"
