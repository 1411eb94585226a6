// Only a `user` node can be fired or activated.
auto source s

// before 1: fire s => `s` is not a `user` node
// before 1: activate s => `s` is not a `user` node
// expect @step: 0 1
