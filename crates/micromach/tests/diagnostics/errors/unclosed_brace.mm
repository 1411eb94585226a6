Bird { // expect E003: end the definition with `}`
  pool eat
Bird b
