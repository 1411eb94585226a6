//! Saves that are given to an economy.

use bevy_micromach::micromach::Error;
use bevy_micromach::*;

use crate::game::{Game, MINE};

fn save_of(model: &str, ticks: u32) -> Vec<u8> {
    let mut game = Game::of(model);
    game.ticks(ticks);
    game.world().save().unwrap()
}

#[test]
fn a_save_may_be_given_before_the_model_has_loaded() {
    let mut game = Game::new(&[("game.mm", "pool coins was gold")]);
    game.start("game.mm", |economy| economy.with_save(save_of(MINE, 4)));
    assert_eq!((game.get("coins"), game.step_number()), (12, 4));
    assert!(game.wait_for::<EconomyStarted>().report.to_string().contains("renamed `gold` to `coins`"));
    assert_eq!(game.settings().save, None);
}

#[test]
fn a_refused_save_starts_no_game_until_it_is_taken_out() {
    let mut save = save_of(MINE, 4);
    save.pop();
    let mut game = Game::new(&[("game.mm", MINE)]);
    game.spawn("game.mm", |economy| economy.with_save(save.clone()));
    assert!(matches!(game.wait_for::<EconomyFailed>().error, EconomyError::Save(Error::TruncatedSave)));
    game.change_model(MINE);
    game.ticks(3);
    assert!(!game.is_running());

    assert_eq!(game.settings().save.take(), Some(save));
    game.ticks(1);
    assert_eq!((game.get("gold"), game.error()), (3, None));
}

#[test]
fn a_refused_save_opens_when_the_model_has_a_place_for_it() {
    let mut game = Game::new(&[("game.mm", "pool coins")]);
    game.spawn("game.mm", |economy| economy.with_save(save_of(MINE, 4)));
    game.wait_for_error("the save is refused");
    game.change_model("pool coins was gold");
    assert_eq!(game.get("coins"), 12);
}

#[test]
fn a_save_that_comes_late_is_loaded_or_else_refused_once() {
    let mut game = Game::of(MINE);
    game.settings().save = Some(save_of(MINE, 4));
    game.ticks(1);
    assert_eq!((game.get("gold"), game.heard::<StateReplaced>().len()), (15, 1));

    game.settings().save = Some(b"a shopping list".into());
    game.ticks(2);
    assert_eq!((game.get("gold"), game.heard::<EconomyFailed>().len()), (21, 1));
}
