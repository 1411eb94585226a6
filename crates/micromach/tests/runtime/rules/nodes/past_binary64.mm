// Amounts stay exact where binary64 would round.
pool a at (2^53 + 1)  auto pool b at (2^31 - 1)
a -a / 3-> b

// expect a: 9_007_199_254_740_993 6_004_799_503_160_662
// expect b: 2_147_483_647 3_002_401_899_063_978
