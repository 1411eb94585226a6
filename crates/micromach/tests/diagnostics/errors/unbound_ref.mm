Bird(ref pond, ref unused) {
  auto pool eat
  pond --> eat    // expect E029: `outer .=.> b.pond`
  pond -2-> eat
}
Bird b
ref x  ref y
x .=.> y  y .=.> x
let z = x         // expect E029: in a circle
