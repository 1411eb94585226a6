pool a at 5;    // expect E002: leave it out
pool b @@@      // expect E002: `@` has no meaning
let c = a[3]    // expect E002: brackets are round // expect E002: `]`
