// A converter pays another with its delivery.
pool ore at 1  auto converter first  converter second  pool steel
ore --> first  first -2-> second  second --> steel

// expect steel: 0 0 0 1 1
