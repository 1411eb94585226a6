// The multi-user dungeon of Gnesi and Mazzanti, "Formal Verification of the MUD case study":
// four rooms, one monster, and a spare sword. Each of the paper's signals is a node.
//
//     room1 --> room2 (monster) --> room4 (goal)
//       \--> room3 (sword) --^
//
// Ask with --progress, as the paper's player never idles:
//     micromach query examples/mud.mm --progress --formula 'AG EF final'
//     micromach view examples/mud.mm --progress --observe atloc -o mud.svg

Room(ref number, ref door1, ref door2, ref monster_life, ref monster_strength, ref first_sword,
     ref atloc, ref life, ref sword, ref take_sword, ref dying, out damage) {
  out pool current_player
  out pool sword_value at first_sword
  pool wounds
  let monster_lives = wounds < monster_life
  let damage = current_player * monster_lives * monster_strength
  let is_calm = current_player && !damage

  // The room learns of the player a step after the player has set out. Its monster has healed.
  auto instant converter enter
  atloc .== number && !current_player.> enter
  wounds -wounds * monster_lives-> enter
  enter --> current_player

  auto instant converter fight
  life .> damage && damage > 0.> fight
  life -damage-> fight
  fight -sword-> wounds

  user instant converter exit1
  door1 .> 0 && is_calm.> exit1
  current_player --> exit1
  atloc -all-> exit1
  exit1 -door1-> atloc

  user instant converter exit2
  door2 .> 0 && is_calm.> exit2
  current_player --> exit2
  atloc -all-> exit2
  exit2 -door2-> atloc

  sword_value -sword_value * is_calm-> take_sword
  take_sword -sword_value * is_calm-> sword

  // The dead leave their sword behind.
  current_player -all-> dying
  dying -sword * current_player-> sword_value
}

// Its number, two doors, the life and strength of its monster, and its sword.
Room room1(1, 2, 3, 0, 0, 0, atloc, life, sword, take_sword, dying)
Room room2(2, 4, 0, 2, 1, 0, atloc, life, sword, take_sword, dying)
Room room3(3, 2, 0, 0, 0, 1, atloc, life, sword, take_sword, dying)
Room room4(4, 0, 0, 0, 0, 0, atloc, life, sword, take_sword, dying)

// The player.
let start_room = 1
let start_life = 2
pool atloc
pool life at start_life
pool sword at 1

start source begin
begin -start_room-> atloc

user instant converter take_sword

auto instant converter dying
life .<= room1.damage + room2.damage + room3.damage + room4.damage.> dying
sword -all-> dying
atloc -all-> dying
dying -start_room-> atloc
dying -start_life - life-> life

auto source gameover
pool done
room4.current_player .> 0.> gameover
gameover --> done
end won : done "The player has reached room 4."
