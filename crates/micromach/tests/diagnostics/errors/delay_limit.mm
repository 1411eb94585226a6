delay a by 1_000_000
delay b by 1_000_001 // expect E042: limit of 1,000,000
