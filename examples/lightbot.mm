// A Lightbot level: steer the robot over the hill, and light the three blue tiles.
// `solve` writes the shortest program for it.
//
//     micromach solve examples/lightbot.mm --goal solved
//     micromach play examples/lightbot.mm --skin examples/lightbot.svg

pool x at 1
pool y at 3
pool facing at 1 // 0 is north, 1 east, 2 south and 3 west

let aheadX = x + (facing == 1) - (facing == 3)
let aheadY = y + (facing == 2) - (facing == 0)

Level here(x, y)
Level ahead(aheadX, aheadY)

// The level: each digit is the height of a tile, and 0 is a hole.
Level(ref x, ref y, out height) {
  let row = if(y == 1, 1233,
            if(y == 2, 1042,
            if(y == 3, 1101, 0)))
  let height = if(x >= 1 && x <= 4, floor(row / 10 ^ (4 - x)) - 10 * floor(row / 10 ^ (5 - x)), 0)
}

Lamp low(2, 3, x, y, light)
Lamp top(3, 2, x, y, light)
Lamp far(4, 3, x, y, light)

end solved : low.lit && top.lit && far.lit "Every lamp is lit"

// The robot walks on the level, and jumps one up or any way down.
user instant converter forward
x -all-> forward   forward -aheadX-> x
y -all-> forward   forward -aheadY-> y
x .ahead.height == here.height.> forward

user instant converter jump
x -all-> jump   jump -aheadX-> x
y -all-> jump   jump -aheadY-> y
x .ahead.height == here.height + 1 || ahead.height > 0 && ahead.height < here.height.> jump

user instant converter left
facing -all-> left   left -if(facing == 0, 3, facing - 1)-> facing

user instant converter right
facing -all-> right   right -if(facing == 3, 0, facing + 1)-> facing

user instant converter light

// `light` switches the lamp under the robot on or off.
Lamp(ref atX, ref atY, ref x, ref y, ref light) {
  out pool lit
  let isHere = x == atX && y == atY
  lit -isHere && lit-> light
  light -isHere && !lit-> lit
}
