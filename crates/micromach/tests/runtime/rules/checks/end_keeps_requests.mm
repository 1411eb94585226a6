// Requests wait while an `end` is true, and play goes on once it is false.
start source s  pool over  source echo  user source button  pool a
s --> over  s .*.> echo  echo --> a  button -10-> a
end paused : over "Paused"

// before 2: activate button
// before 4: set over 0
// expect a: 0 0 0 0 11 11
// expect @step: 0 1 1 1 2 3
// expect @end: - paused paused paused - -
