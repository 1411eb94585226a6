pool a at 5;    // expect E002: leave it out
pool b @@@      // expect E002: `@` has no meaning
