Bird { // expect E003: end it with `}`
  pool eat
Bird b
