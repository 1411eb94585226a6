// A village shop in a role-playing game, with a mistake left in on purpose.
//
// Heroes should earn their gold in the dungeon, not at the counter. So a potion sells for less
// than its ingredients cost. Or it did, until the guild's discount was added.
//
//     micromach verify examples/rpg_shop.mm
//     micromach verify examples/rpg_shop.mm --exploit gold

let startingGold = 20

pool gold at startingGold max 99

// The hero's bag.
pool herbs max 4
pool bottles max 2
pool potions max 2

assert noFreeGold : gold <= startingGold "Shopping alone never makes the hero richer"

// ---- Prices ----

let herbPrice = 4 - discount
let bottlePrice = 3 - discount
let potionPrice = 10

// ---- The counter ----

user instant converter buyHerb
gold -herbPrice-> buyHerb
buyHerb --> herbs

user instant converter buyBottle
gold -bottlePrice-> buyBottle
buyBottle --> bottles

user instant converter sellPotion
potions --> sellPotion
sellPotion -potionPrice-> gold

// ---- The cauldron ----

user instant converter brew
herbs -2-> brew
bottles --> brew
brew --> potions

// ---- The guild ----

// For a small fee, members pay one gold less for everything.
pool member max 1
let discount = if(member, 1, 0)

user instant converter joinGuild
gold -3-> joinGuild
joinGuild --> member
