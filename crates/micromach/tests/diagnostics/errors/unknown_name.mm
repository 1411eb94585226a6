pool gold
auto drain tax
glod --> tax          // expect E012: did you mean `gold`?
nowhere -Gold-> tax   // expect E012: `nowhere` // expect E012: did you mean `gold`?
Bird(out eat) {
  pool eat
  let rich = gold     // expect E012: give it a `ref gold`
}
Bird a  Bird b
let c = a.ate         // expect E012: there is no `ate` in `Bird`
