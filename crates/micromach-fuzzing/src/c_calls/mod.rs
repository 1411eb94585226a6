//! Any series of C calls that keeps the header's contract on pointers is safe, and one that fails changes nothing.
#![allow(unsafe_code, reason = "it calls the C ABI")]

mod arguments;
mod calls;
mod game;
mod models;

use arbitrary::Unstructured;

use arguments::Arguments;
use game::Game;

const MOST_CALLS: usize = 100;

/// Makes the calls that the bytes choose, on random models. After the word `game`, those have tables, actions
/// and real pools, and the calls for these are made too.
pub fn c_calls(input: &[u8]) {
    let (input, is_game) = input.strip_prefix(b"game").map_or((input, false), |rest| (rest, true));
    let mut arguments = Arguments(Unstructured::new(input));
    let Some(mut game) = Game::start(&mut arguments, is_game) else { return };
    for _ in 0..MOST_CALLS {
        if arguments.0.is_empty() {
            break;
        }
        calls::make_one(&mut game, &mut arguments);
    }
    game.check_that_its_save_loads();
}
