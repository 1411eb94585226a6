// A second economy of the village's kind. It never comes to rest.

pool crews at 4 max 30
pool fish max 300
pool kippers max 80
pool timber max 60
pool boats max 12
pool coin
pool swell

auto source sea
sea -2 * crews + 9-> fish
drain gulls
fish -10%|5-> gulls
source pans
auto pool salt max 40
pans -1 + crews / 10-> salt
auto converter smokehouse
fish -6-> smokehouse
salt --> smokehouse
smokehouse -5-> kippers
auto all drain mess
kippers -crews / 3 + 1-> mess

auto converter trade
fish -10-> trade
fish .>60.> trade
trade -5-> coin
source woods
woods -7|4-> timber
auto converter yard
timber -9-> yard
coin -14-> yard
yard --> boats
auto drain dues
coin -boats / 2-> dues
auto converter hire
boats --> hire
kippers -8-> hire
boats .>2.> hire
hire --> crews

auto source wind
wind -1 + coin / 50-> swell
auto all drain storm
swell -61-> storm
drain wrecks
storm .*.> wrecks
crews -crews / 4-> wrecks
coin -0.5 * coin-> wrecks
