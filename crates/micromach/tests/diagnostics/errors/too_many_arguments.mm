Bird(ref pond) { }
Bird b(1, 2) // expect E031: `Bird` has 1 `ref`
