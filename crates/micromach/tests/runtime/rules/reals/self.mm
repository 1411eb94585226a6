// An instance ends when something has left its real `self`, and that is at its `min`.
pool ts of T at 1  T { real pool self at 0.3  auto drain d  self -0.1-> d }
pool idle of U at 1  U { real pool self  auto drain d  self -0.1-> d }

// expect ts: 1 1 1 0
// expect idle: 1*4
