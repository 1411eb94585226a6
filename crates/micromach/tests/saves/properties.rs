//! Random models and players, over the whole language.

use micromach::{Error, Policy, World};
use micromach_testkit::{Case, Player, Shape, assert_same_state, for_each_seed};

use crate::support::*;

const STEPS: usize = 20;

fn world_of(case: &Case) -> World {
    let mut world = case.world([Policy::Fair, Policy::Ordered][case.seed as usize % 2]);
    case.program.nodes().step_by(3).for_each(|node| world.watch(node.handle()).unwrap());
    world
}

fn play(player: &mut Player, world: &mut World) {
    for _ in 0..STEPS / 2 {
        player.actions(world).into_iter().for_each(|action| _ = action.apply(world));
        world.step().unwrap();
    }
    player.actions(world).into_iter().for_each(|action| _ = action.apply(world));
}

/// Plays two worlds alike, but interrupts one before every call. Nothing may show it.
fn check_interruption(interrupt: fn(&mut World)) {
    for_each_seed(150, Shape::varied, |case| {
        let (mut whole, mut cut, mut player) = (world_of(case), world_of(case), case.player());
        for _ in 0..STEPS {
            let actions = player.actions(&whole);
            for action in actions.into_iter().map(Some).chain([None]) {
                interrupt(&mut cut);
                let [expected, found] = [&mut whole, &mut cut].map(|world| {
                    events(world);
                    let result = match action {
                        Some(action) => action.apply(world),
                        None => world.step().map(|()| None),
                    };
                    (result, events(world), world.state_hash())
                });
                assert_same_state(&whole, &cut);
                assert_eq!(found, expected, "{action:?}");
            }
        }
    });
}

#[test]
fn a_run_cut_by_saves_equals_the_whole_run() {
    check_interruption(|world| {
        let save = world.save().unwrap();
        world.load(&save).unwrap();
        assert_eq!(world.save().unwrap(), save);
    });
}

#[test]
fn a_run_cut_by_reloads_equals_the_whole_run() {
    check_interruption(|world| _ = world.reload(&world.program().clone()).unwrap());
}

#[test]
fn a_run_that_mispredicts_and_rewinds_equals_the_whole_run() {
    check_interruption(|world| {
        let frame = snapshot(world);
        let guesses = Player::new(world.state_hash(), world.program()).actions(world);
        guesses.into_iter().for_each(|action| _ = action.apply(world));
        run(world, 2);
        world.restore(&frame).unwrap();
    });
}

/// Random models draw on the same few names, so much of one carries into the next, in odd ways.
#[test]
fn any_state_goes_into_any_model_alike_by_load_and_reload() {
    for_each_seed(300, Shape::varied, |case| {
        let mut world = world_of(case);
        play(&mut case.player(), &mut world);
        let next = Case::new(case.seed, Shape::varied(case.seed + 1));
        let (save, report) = (world.save().unwrap(), world.reload(&next.program));
        let loaded = World::from_save(&next.program, &save, 0);
        assert_eq!(report.as_ref(), loaded.as_ref().map(|(_, report)| report));
        let Ok((mut loaded, _)) = loaded else {
            assert!(matches!(report, Err(Error::OverBudget { .. })));
            return assert_eq!(world.save().unwrap(), save);
        };
        world.restore(&snapshot(&world)).unwrap();
        play(&mut next.player(), &mut world);
        play(&mut next.player(), &mut loaded);
        assert_same_state(&world, &loaded);
        assert_same_state(&world, &through_a_save(&world, &next.program).0);
    });
}
