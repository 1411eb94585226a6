// In a rate, a unit's name after a number is ignored.
auto source mine  pool purse of Gold
mine -2 Gold-> purse  mine -(1 Gold + 2 Gold) * 10|1-> purse
unit Gold : "coins"

// expect purse: 0 32 64
