// A real flow is met if it has carried its rate in all, whoever moved it.
real pool a at 1.25  auto drain d  a -0.5-> d  source echo  pool met  d .*.> echo  echo --> met
auto push real pool b at 9  auto real pool c max 0.75  source again  pool also
b -0.5-> c  c .*.> again  again --> also

// expect met: 0 0 1 2 2 2
// expect ~c: 0 0.75 0.75
// expect also: 0 0 1 1
