// Under both policies, an `all` turn goes by where its flows are written.
auto push all pool roomy at 4 max 4  pool a  roomy -2-> a  roomy --> roomy
auto push all pool stuck at 4 max 4  pool b  stuck --> stuck  stuck -2-> b

// expect a: 0 2
// expect b: 0 0
