// A passive converter delivers when others have pushed its whole payment.
auto push pool ore at 5  converter c  pool iron
ore -2-> c  c --> iron

// expect ore: 5 3 1 0 0
// expect iron: 0 0 1 2 2
