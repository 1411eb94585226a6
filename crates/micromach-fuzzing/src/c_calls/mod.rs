//! Any series of C calls that keeps the header's contract on pointers is safe, and one that fails changes nothing.
#![allow(unsafe_code, reason = "it calls the C ABI")]

mod arguments;
mod calls;
mod game;
mod models;
mod shop;

use arbitrary::Unstructured;

use arguments::Arguments;
use game::Game;

const MOST_CALLS: usize = 100;

/// Makes the calls that the bytes choose, on random models. After the word `game`, those have tables, actions
/// and real pools, and the calls for these are made too. After the word `shop`, so are those for totals, quotes and
/// transactions.
pub fn c_calls(input: &[u8]) {
    let is_shop = input.starts_with(b"shop");
    let is_game = is_shop || input.starts_with(b"game");
    let mut arguments = Arguments(Unstructured::new(if is_game { &input[4..] } else { input }));
    let Some(mut game) = Game::start(&mut arguments, is_game) else { return };
    for _ in 0..MOST_CALLS {
        if arguments.0.is_empty() {
            break;
        }
        calls::make_one(&mut game, &mut arguments, is_shop);
    }
    game.check_that_its_save_loads();
}
