// If one output has no room, nothing is delivered and the payment is gone.
pool ore at 9  auto converter c  pool iron max 3  pool slag
ore --> c  c -2-> iron  c --> slag

// expect ore: 9 8 7 6 5
// expect iron: 0 0 2 2 2
// expect slag: 0 0 1 1 1
