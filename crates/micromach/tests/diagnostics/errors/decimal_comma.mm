auto source s  pool a
s -0,5-> a      // expect E001: write 0.5, not 0,5
s -.5-> a       // expect E001: write 0.5, not .5
pool b at 1,000 // expect E001: write 1_000, not 1,000
