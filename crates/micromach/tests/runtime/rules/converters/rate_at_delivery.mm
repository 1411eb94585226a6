// An output's rate is read in the step of the delivery.
auto source clock  pool time  pool ore at 1  auto converter c  pool iron
clock -10-> time  ore --> c  c -time-> iron

// expect iron: 0 0 10 10
