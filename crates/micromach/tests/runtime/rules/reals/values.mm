// `add`, `all` and a share are not cut.
real pool a at 1.5 add 0.25  real pool b at 2.5 min 0.25  real pool c at 3
auto real pool got  auto real pool share
b -all-> got  c -50%-> share
real pool seen  auto source s  s -a-> seen

// expect ~a: 1.75
// expect ~got: 0 2.25 2.25
// expect ~share: 0 1.5 2.25
// expect ~seen: 0 1.75
