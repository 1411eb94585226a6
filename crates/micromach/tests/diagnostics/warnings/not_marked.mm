Bird(out eggs) { auto pool eggs  pool secret  in auto pool food }
Bird b  auto pool nest
b.eggs --> nest
nest --> b.food
nest --> b.eggs      // expect W007: add `inout eggs`
let peek = b.secret  // expect W007: add `out secret`
