// Between steps, `active` is whether the node would be if the game activated nothing.
user drain button  drain echo  auto drain guarded  start drain once  auto source s  pool n
button .*.> echo  s --> n  n .<2.> guarded
let pressed = active button  let echoes = active echo  let allowed = active guarded  let first = active once

// before 1: activate button
// before 1: get pressed => 0
// expect echoes: 0 1 0
// expect allowed: 1 1 0
// expect first: 1 0 0
