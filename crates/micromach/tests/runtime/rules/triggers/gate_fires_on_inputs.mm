// A gate fires for its inputs, like any puller.
start source feed  gate g  source s  pool fired
feed --> g  g .*.> s  s --> fired

// expect fired: 0 0 1 1
