//! A generated crafting economy, as a model and its tables.

use std::fmt::Write;

use fastrand::Rng;

const MODEL: &str = r#"
table items = "items.csv"
table recipes = "recipes.csv"
table inputs = "inputs.csv"

pool gold at 100000
for item in items {
  pool stock[item]
  user action buy[item] { gold -item.ask-> drain  source --> stock[item] }
  user action sell[item] { stock[item] --> drain  source -item.bid-> gold }
}
for r in recipes {
  user action craft[r] {
    for i in inputs if i.recipe == r { stock[i.item] -i.amount-> drain }
    source -r.batch-> stock[r.product]
  }
}
"#;

/// How many recipes the planted loop has.
pub const PLANTED: usize = 5;

/// The name and text of each file of an economy with twice as many recipes as items.
///
/// Each item has a hidden value, which the shop's two prices lie around and which no recipe adds to. Recipes take one
/// to four items of any kind, so they form cycles. The planted ones lead from an item through four that no shop
/// deals in at a fair price, and back to more of the first; no fewer than all five gain.
pub fn files(seed: u64, items: usize, has_loop: bool) -> Vec<(&'static str, String)> {
    let mut rng = Rng::with_seed(seed);
    let values: Vec<u64> = (0..items).map(|_| rng.u64(10..400)).collect();
    let ordinary = items - (PLANTED - 1);
    let mut shop = String::from("item,ask,bid\n");
    for (item, value) in values.iter().enumerate() {
        let (ask, bid) = (value + rng.u64(1..=value / 2), value - rng.u64(1..=value / 2));
        let (ask, bid) = if item < ordinary { (ask, bid) } else { (50_000, 1) };
        writeln!(shop, "item{item},{ask},{bid}").unwrap();
    }
    let (mut recipes, mut inputs) =
        (String::from("recipe,product,batch\n"), String::from("recipe,item,amount\n"));
    let mut add = |recipe: usize, ingredients: &[(usize, u64)], product: usize, batch: u64| {
        writeln!(recipes, "recipe{recipe},item{product},{batch}").unwrap();
        ingredients
            .iter()
            .for_each(|(item, amount)| writeln!(inputs, "recipe{recipe},item{item},{amount}").unwrap());
    };
    let mut recipe = 0;
    while recipe < 2 * items - PLANTED {
        let ingredients: Vec<_> =
            (0..rng.usize(1..=4)).map(|_| (rng.usize(..ordinary), rng.u64(1..=5))).collect();
        let product = rng.usize(..ordinary);
        let batch =
            ingredients.iter().map(|&(item, amount)| values[item] * amount).sum::<u64>() / values[product];
        if batch > 0 {
            add(recipe, &ingredients, product, batch);
            recipe += 1;
        }
    }
    let first = rng.usize(..ordinary);
    let chain: Vec<_> = [first].into_iter().chain(ordinary..items).chain([first]).collect();
    for (index, link) in chain.windows(2).enumerate() {
        let batch = if has_loop && index == PLANTED - 1 { 3 } else { 2 };
        add(recipe + index, &[(link[0], 2)], link[1], batch);
    }
    vec![("crafting.mm", MODEL.into()), ("items.csv", shop), ("recipes.csv", recipes), ("inputs.csv", inputs)]
}
