// Gambler's ruin: stake one coin on every toss, until you have reached your goal or lost it all.
// With a fair coin the chance to win is purse / goal, and a game lasts purse * (goal - purse) tosses.
//
//     micromach balance examples/gamblers_ruin.mm --runs 10000 --steps 1000 --final
//     micromach balance examples/gamblers_ruin.mm --steps 1000 --final --sweep luck=40..60:5

let luck = 50 // the percentage of tosses that you win
let goal = 10

pool purse at 3

// A toss puts a token on one side, and the next step settles the bet.
auto source coin
random gate toss
pool heads
pool tails
coin --> toss
toss -luck-> heads
toss -100 - luck-> tails

auto source win
auto drain lose
win -heads-> purse
purse -tails-> lose

auto drain clear
heads --> clear
tails --> clear

end rich   : purse >= goal "You have reached your goal"
end ruined : purse == 0    "You have lost it all"
