// A crafting game: machines draw on one stock. A trader buys the raw goods and sells the surplus. A step is a second.
//
//   micromach run examples/factory/factory.mm --steps 2000 --final --watch gold --watch worth

table items = "items.csv"
table recipes = "recipes.csv"
table inputs = "inputs.csv" // a row for each ingredient of each recipe

let size = 60 // machines
let shelf = 40 + 2 * size
let kinds = sum(r in recipes : 1)

pool gold at (500 * shelf)
pool installed
for item in items { pool stock[item] max shelf }

Machine(ref installed) {
  for item in items { ref stock[item] }
  out choice recipe of recipes
  out timer work
  out timer patience
  out pool loaded max 1
  out pool made

  user action tool(number in 1..kinds) {
    require !loaded "Busy"
    for r in recipes { if r.number == number { set recipe = r } }
    set patience = 20
  }
  start action install {
    do tool(1 + mod(installed, kinds))
    source --> installed
  }
  // A full shelf refuses this, so the machine waits with its batch.
  auto action unload {
    require work == 0
    loaded --> drain
    source -recipe.batch-> stock[recipe.product]
    source --> made
    set patience = if(mod(made, 8) == 0, 0, 20)
  }
  // A machine moves on after eight batches, or when it starves, so the factory balances itself.
  auto action retool {
    require patience == 0
    do tool(1 + mod(recipe.number + 6, kinds))
  }
  // All the ingredients are taken, or none is.
  auto action load {
    source --> loaded
    for i in inputs { if recipe == i.recipe { stock[i.item] -i.amount-> drain } }
    set work = recipe.seconds
  }
}

pool machines of Machine(installed) at size
for item in items { stock[item] .=.> machines.stock[item] }

// ---- The market. Each trade moves the price against the trader, and the market slowly forgets.
drain forget
for item in items {
  pool traded[item]
  traded[item] -25%|30-> forget
  let strain[item] = 1 + traded[item] / (50 * shelf)

  user action buy[item](n in 1..shelf) {
    require item.raw "Not for sale"
    gold -ceil(n * item.price * strain[item])-> drain
    source -n-> stock[item]
    source -n-> traded[item]
  }
  user action sell[item](n in 1..shelf) {
    stock[item] -n-> drain
    source -n * item.price * 0.9 / strain[item]-> gold
    source -n-> traded[item]
  }
  auto action trade[item] every 10 {
    if item.raw { do buy[item](min(shelf - stock[item], ceil(shelf * item.quota))) }
    else { do sell[item](min(stock[item] - floor(shelf / 2), ceil(shelf * item.quota))) }
  }
}

let worth = sum(item in items : stock[item] * item.price)
let volume = sum(item in items : traded[item])
