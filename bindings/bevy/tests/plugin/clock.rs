//! Step rates, pauses and missed time.

use std::time::Duration;

use bevy_app::FixedUpdate;
use bevy_ecs::prelude::*;
use bevy_micromach::*;
use bevy_time::{Fixed, Time, Virtual};

use crate::game::{GOLD, Game, MINE, TICK};

const HOUR: Duration = Duration::from_secs(3600);

fn virtual_time(game: &mut Game) -> Mut<'_, Time<Virtual>> {
    game.app.world_mut().resource_mut()
}

#[test]
fn a_period_need_not_be_a_whole_number_of_ticks() {
    for (period, steps) in [(TICK, 100), (Duration::from_millis(25), 40), (Duration::from_millis(4), 250)] {
        let mut game = Game::of(MINE);
        *game.clock() = EconomyClock::every(period);
        (0..8).for_each(|_| game.frame(Duration::from_millis(125)));
        assert_eq!(game.step_number(), steps);
    }
}

#[test]
fn systems_can_run_before_and_after_the_step() {
    #[derive(Resource, Default)]
    struct Seen(Vec<i64>);
    let look = |running: Single<&Running>, mut seen: ResMut<Seen>| seen.0.push(running.get(GOLD).unwrap());
    let mut game = Game::of(MINE);
    game.app.init_resource::<Seen>();
    game.app.add_systems(FixedUpdate, (look.before(EconomySystems::Step), look.after(EconomySystems::Step)));
    game.frame(2 * TICK);
    assert_eq!(game.app.world().resource::<Seen>().0, [0, 3, 3, 6]);
}

#[test]
fn the_time_that_bevy_drops_is_made_up_at_the_games_speed() {
    for (speed, timestep) in [(1, TICK), (2, TICK), (1, Duration::from_secs(1))] {
        let mut game = Game::of(MINE);
        game.app.insert_resource(Time::<Fixed>::from_duration(timestep));
        *game.clock() = EconomyClock::every(TICK);
        virtual_time(&mut game).set_relative_speed(speed as f32);
        (0..8).for_each(|_| game.frame(Duration::from_millis(125)));
        game.frame(HOUR);
        (0..6).for_each(|_| game.frame(Duration::from_millis(125)));
        game.frame(Duration::from_millis(250));
        // With ticks of a second, a quarter of one may still be with Bevy.
        let waiting = game.app.world().resource::<Time<Fixed>>().overstep();
        assert_eq!(TICK * game.step_number() as u32 + waiting, (HOUR + Duration::from_secs(2)) * speed);
    }
}

#[test]
fn missed_time_may_be_dropped() {
    let mut game = Game::of(MINE);
    game.clock().drop_missed_time = true;
    game.ticks(1);
    game.frame(HOUR);
    assert_eq!(game.step_number(), 26);
}

#[test]
fn no_kind_of_pause_lets_time_pile_up() {
    #[derive(Resource)]
    struct InMenu;
    let pauses: [fn(&mut Game, bool); 3] = [
        |game, paused| game.clock().paused = paused,
        |game, paused| if paused { virtual_time(game).pause() } else { virtual_time(game).unpause() },
        |game, paused| match paused {
            true => game.app.world_mut().insert_resource(InMenu),
            false => _ = game.app.world_mut().remove_resource::<InMenu>(),
        },
    ];
    for pause in pauses {
        let mut game = Game::of(MINE);
        game.app.configure_sets(FixedUpdate, EconomySystems::Step.run_if(not(resource_exists::<InMenu>)));
        game.ticks(1);
        pause(&mut game, true);
        game.frame(HOUR);
        game.ticks(5);
        pause(&mut game, false);
        game.ticks(2);
        assert_eq!(game.step_number(), 3);
    }
}

#[test]
fn time_away_is_played_within_the_budget_to_the_state_of_single_steps() {
    let mut game = Game::of("auto source s  pool herd of Cow  s -1|2-> herd  Cow() { pool milk }");
    let mut single = game.world().try_clone().unwrap();
    (game.clock().behind, game.clock().work_budget) = (200 * TICK + TICK / 2, 500);
    let mut ticks = 0;
    while game.heard::<CaughtUp>().is_empty() {
        assert!(ticks < 200);
        game.ticks(1);
        ticks += 1;
    }
    assert!(ticks > 5);
    (0..200 + ticks).for_each(|_| single.step().unwrap());
    assert_eq!(game.world().state_hash(), single.state_hash());
    assert_eq!((game.clock().behind, game.clock().overstep()), (Duration::ZERO, TICK / 2));
}

#[test]
fn catching_up_stops_at_an_end() {
    let mut game = Game::of(&format!("{MINE}  end rich : gold >= 300 \"Rich\""));
    game.clock().behind = Duration::MAX;
    game.ticks(1);
    assert_eq!((game.step_number(), game.heard::<CaughtUp>().len()), (100, 1));
}
