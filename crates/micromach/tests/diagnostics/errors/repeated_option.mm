pool a at 1 max 5 at 2 // expect E007: `at` is given twice
