//! Four whole games beside the same in C, and what a large table costs to compile.

use std::cell::LazyCell;
use std::fmt::Write;
use std::hint::black_box;

use micromach::{Policy, Program, Source};

use crate::baseline::{Baseline, scene};
use crate::race::{Races, row};
use crate::{time_steps, timed, world};

pub const GAMES: [(&str, u64); 4] =
    [("clicker", 6_500_000), ("live", 24_000_000), ("factory", 27_000), ("battle", 12_500)];

pub fn run(races: &mut Races) {
    for (name, steps) in GAMES {
        let both = LazyCell::new(|| {
            let (program, c) = (game(name), Baseline::c(&format!("{name}/{name}")));
            c.assert_agrees(world(&program, Policy::Ordered), steps, &[]);
            (program, c)
        });
        races.run(
            row(format!("game: {name}"), &format!("{name}.c"), steps).at_most(8.0),
            || time_steps(world(&both.0, Policy::Ordered), steps),
            || both.1.time(steps, &[]),
        );
    }
    let (small, large) = (LazyCell::new(|| items(1_000)), LazyCell::new(|| items(10_000)));
    let start = |items: &str| timed(|| black_box(world(&shop(items), Policy::Fair)).step().unwrap());
    races.run(
        row("compiling a table of 10,000 rows, per row", "1,000 rows", 10_000).at_most(1.5),
        || start(&large),
        || start(&small) * 10,
    );
}

pub fn game(name: &str) -> Program {
    let paths = std::fs::read_dir(scene(name, "")).unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> = (paths.filter(|path| path.extension().is_some_and(|it| it != "c")))
        .map(|path| (path.file_name().unwrap().to_string_lossy().into_owned(), std::fs::read(path).unwrap()))
        .collect();
    let sources: Vec<_> = files.iter().map(|(name, bytes)| Source::new(name, bytes)).collect();
    Program::compile(&sources).unwrap_or_else(|errors| panic!("{errors}"))
}

pub fn items(rows: u32) -> String {
    (0..rows).fold("Item,Price,Input\n".to_owned(), |mut table, row| {
        _ = writeln!(table, "Item {row},{},Item {}", 5 + row % 97, row / 2);
        table
    })
}

/// Each row has a pool, a price that rises, and an action that pays with gold and with another item.
pub fn shop(items: &str) -> Program {
    let model = r#"
        table items = "items.csv"
        pool gold  auto source wage  wage -3-> gold
        for item in items {
          pool stock[item] max 99
          let price[item] = item.price * (1 + stock[item] / 10) + items[item.input].price
          user action craft[item] { gold -price[item]-> drain  any stock[item.input] --> drain  source --> stock[item] }
        }
        let worth = sum(item in items : stock[item] * item.price)"#;
    Program::compile(&[Source::new("shop.mm", model), Source::new("items.csv", items)]).unwrap()
}
