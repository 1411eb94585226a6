// An instant converter delivers in the pull all phase.
source s  auto pool room max 3  start instant converter c  pool delivered
s -3-> room  c -2-> room  c --> delivered

// expect delivered: 0 1
