// An output that is closed in the step of the delivery loses the payment.
pool ore at 4  auto converter c  pool iron
ore --> c  c -|2-> iron

// expect iron: 0 0 1 1 2 2 2
