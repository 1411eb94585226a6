// An assertion in a definition is checked in each instance, newborn ones too.
Thing(ref limit) { pool size at 2  assert fits : size <= limit "too big" }
Thing roomy(5)  Thing tight(1)
pool things of Thing(0)  start source s  s -2-> things

// expect @failed: tight.fits things.fits,things.fits,tight.fits
