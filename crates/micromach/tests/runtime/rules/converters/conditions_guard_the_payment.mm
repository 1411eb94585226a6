// Conditions guard the payment, not the delivery.
pool ore at 5  auto converter c  pool iron
ore --> c  c --> iron  ore .==5.> c

// expect ore: 5 4 4
// expect iron: 0 0 1 1
