//! Instances and their entities.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::ops::DerefMut;
use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_micromach::micromach::{Instance, Node, Options, World as Core};
use bevy_micromach::*;

use crate::game::Game;

const FARMS: Node = Node::from_path("farms");
const COWS: Node = Node::from_path("farms.cows");
const HAY: Node = Node::from_path("farms.hay");
const LAND: &str = "pool farms of Farm at 2 min 1 max 6
    Farm() { pool hay  pool cows of Cow at 2 min 1 }
    Cow() { pool milk }";

fn list(game: &mut Game, pool: Node) -> Vec<Instance> {
    game.world().instances(pool).into_iter().flatten().collect()
}

/// Runs a frame with no step, checks that the entities are exactly the instances, and gives them.
#[track_caller]
fn entities(game: &mut Game) -> BTreeMap<Instance, Entity> {
    game.frame(Duration::ZERO);
    let mut query = game.app.world_mut().query::<(Entity, &InstanceOf, &Within)>();
    let (running, mut found) = (game.running(), BTreeMap::new());
    for (entity, it, within) in query.iter(game.app.world()).filter(|(_, it, _)| it.economy == game.economy) {
        assert_eq!(running.read(|world| world.outer_instance(it.instance)), Ok(it.outer));
        assert!(running.read(|world| world.instances(it.pool).unwrap().any(|other| other == it.instance)));
        assert_eq!(within.entity(), it.outer.map_or(game.economy, |outer| running.entity(outer).unwrap()));
        assert_eq!(running.entity(it.instance), Some(entity));
        assert_eq!(found.insert(it.instance, entity), None);
    }
    let count = |world: &Core| -> usize {
        world.program().nodes().filter_map(|node| Some(world.instances(node.handle()).ok()?.len())).sum()
    };
    assert_eq!(found.len(), running.read(count));
    found
}

fn snapshot(game: &mut Game) -> Vec<u8> {
    let mut bytes = vec![0; game.world().snapshot_size()];
    game.world().snapshot(&mut bytes).unwrap();
    bytes
}

#[test]
fn a_crowd_beyond_the_queue_is_nested_and_only_changes_touch_it() {
    #[derive(Resource, Default)]
    struct Touched(usize);
    let mut game = Game::of(&LAND.replace("at 2 min 1 max 6", "at 500"));
    assert_eq!(entities(&mut game).len(), 1500);
    game.app.init_resource::<Touched>();
    game.app.add_observer(|_: On<Insert<InstanceOf>>, mut touched: ResMut<Touched>| touched.0 += 1);
    let before = snapshot(&mut game);
    game.world().spawn(FARMS, 0).unwrap();
    game.ticks(3);
    assert!(game.heard::<StateReplaced>().is_empty());
    game.world().restore(&before).unwrap();
    assert_eq!(entities(&mut game).len(), 1500);
    assert_eq!(game.app.world().resource::<Touched>().0, 3);
}

#[test]
fn despawning_an_entity_ends_its_instance_unless_the_pool_is_at_its_min() {
    let mut game = Game::of(LAND);
    let (before, farms) = (entities(&mut game), list(&mut game, FARMS));
    game.app.world_mut().despawn(before[&farms[0]]);
    assert_eq!(entities(&mut game).len(), 3);
    assert_eq!((list(&mut game, FARMS), game.heard::<EconomyFailed>().len()), (vec![farms[1]], 0));

    game.app.world_mut().despawn(before[&farms[1]]);
    assert_eq!(entities(&mut game).len(), 3);
    assert!(game.wait_for::<EconomyFailed>().error.to_string().contains("its min is 1"));
}

#[test]
fn removing_the_component_ends_the_instance_and_keeps_the_entity() {
    let mut game = Game::of(LAND);
    let ruin = entities(&mut game)[&list(&mut game, FARMS)[0]];
    game.app.world_mut().entity_mut(ruin).remove::<InstanceOf>();
    assert_eq!(entities(&mut game).len(), 3);
    game.app.world_mut().despawn(game.economy);
    assert!(game.app.world().get_entity(ruin).is_ok());
}

#[test]
fn an_entity_may_ask_for_an_instance_before_the_economy_runs() {
    let mut game = Game::new(&[("game.mm", LAND)]);
    let economy = game.spawn("game.mm", |economy| economy);
    let world = game.app.world_mut();
    let [cow, farm] = [(); 2].map(|()| world.spawn_empty().id());
    world.entity_mut(cow).insert(NewInstance::new(farm, "farms.cows"));
    world.entity_mut(farm).insert(NewInstance::new(economy, "farms").tagged(7).with(HAY, 5));
    game.wait_until(Game::is_running);

    let instance = game.world().find_tag(FARMS, 7).unwrap().unwrap();
    let all = entities(&mut game);
    assert_eq!((all.len(), all[&instance], game.running().get(HAY.of(instance))), (10, farm, Ok(5)));
    assert_eq!(game.app.world().get::<Within>(cow).unwrap().entity(), farm);
}

#[test]
fn a_tagged_entity_takes_over_its_instance_from_a_save() {
    let mut game = Game::of(LAND);
    let instance = game.world().spawn_with(FARMS, 7, &[(HAY, 9.into())]).unwrap();
    let save = game.world().save().unwrap();
    let economy = game.spawn("game.mm", |economy| economy.with_save(save));
    let farm = game.app.world_mut().spawn(NewInstance::new(economy, "farms").tagged(7).with(HAY, 5)).id();
    let all = entities(&mut game);
    assert_eq!((all.len(), all[&instance], game.running().get(HAY.of(instance))), (9, farm, Ok(9)));
}

#[test]
fn an_entity_that_gets_no_instance_is_told_why() {
    let mut game = Game::of(&LAND.replace("max 6", "max 2"));
    let (economy, farm) = (game.economy, entities(&mut game)[&list(&mut game, FARMS)[0]]);
    let [stranger, asker] = [(); 2].map(|()| game.app.world_mut().spawn_empty().id());
    for (entity, within, pool, words) in [
        (asker, economy, "farms", "its max is 2"),
        (asker, economy, "frams", "cannot begin one of `frams`"),
        (asker, stranger, "farms", "no economy and no instance"),
        (farm, economy, "farms", "which has one"),
    ] {
        game.app.world_mut().entity_mut(entity).insert(NewInstance::new(within, pool));
        let failed = game.wait_for::<EconomyFailed>();
        assert!(failed.entity == entity && failed.error.to_string().contains(words), "{}", failed.error);
        assert_eq!(entities(&mut game).len(), 6);
    }
}

#[test]
fn a_rollback_keeps_the_entities_of_those_that_lived_through_it() {
    let mut game = Game::of(LAND);
    let (before, past) = (entities(&mut game), snapshot(&mut game));
    let young = game.world().spawn(FARMS, 1).unwrap();
    let void = entities(&mut game)[&young];

    let mut world = game.world();
    world.restore(&past).unwrap();
    world.mute_events(true);
    assert_eq!(world.spawn(FARMS, 2), Ok(young));
    world.mute_events(false);
    let after = entities(&mut game);
    assert!(before.iter().all(|(instance, entity)| after[instance] == *entity));
    assert_ne!(after[&young], void);
}

#[test]
fn a_load_replaces_every_entity_and_none_of_the_old_ends_an_instance() {
    let mut game = Game::of(LAND);
    let (before, save) = (entities(&mut game), game.world().save().unwrap());
    game.world().load(&save).unwrap();
    let farm = before[&list(&mut game, FARMS)[0]];
    game.app.world_mut().despawn(farm);
    let after = entities(&mut game);
    assert!(before.iter().all(|(instance, entity)| after[instance] != *entity));
}

#[test]
fn a_reload_keeps_entities_through_a_renaming_and_follows_parking() {
    let mut game = Game::of(LAND);
    let before = entities(&mut game);
    game.change_model(&format!("moved farms to ranches  {}", LAND.replace("farms", "ranches")));
    assert_eq!(entities(&mut game), before);
    game.change_model("pool gold");
    assert!(entities(&mut game).is_empty());
    game.change_model(&LAND.replace("farms", "ranches"));
    assert!(entities(&mut game).keys().eq(before.keys()));
}

#[test]
fn no_helper_can_get_a_bare_world_to_change() {
    struct Probe<T>(PhantomData<T>);
    trait Otherwise {
        fn lends_mutably(&self) -> bool {
            false
        }
    }
    impl<T> Otherwise for Probe<T> {}
    impl<T: DerefMut> Probe<T> {
        fn lends_mutably(&self) -> bool {
            true
        }
    }
    assert!(Probe::<&mut Core>(PhantomData).lends_mutably());
    assert!(!Probe::<WorldMut>(PhantomData).lends_mutably());
}

#[test]
fn a_restore_is_followed_when_the_step_and_the_count_stay_the_same() {
    let mut game = Game::of(LAND);
    let (past, farm) = (snapshot(&mut game), list(&mut game, FARMS)[0]);
    game.world().spawn(FARMS, 0).unwrap();
    game.world().despawn(farm).unwrap();
    entities(&mut game);
    game.world().restore(&past).unwrap();
    assert!(entities(&mut game).contains_key(&farm));
    assert_eq!(game.heard::<StateReplaced>().len(), 1);
}

#[test]
fn what_is_muted_in_a_transaction_shows_only_if_that_stands() {
    for stands in [false, true] {
        let mut game = Game::of(LAND);
        let (before, farm) = (entities(&mut game), list(&mut game, FARMS)[0]);
        let result = game.world().transact(|world| {
            world.mute_events(true);
            world.spawn(FARMS, 0)?;
            world.despawn(farm)?;
            world.mute_events(false);
            if stands { Ok(()) } else { world.add(FARMS, 100) }
        });
        assert_eq!(result.is_ok(), stands);
        assert_eq!(entities(&mut game) == before, !stands);
    }
}

#[test]
fn a_reset_that_goes_over_the_budget_leaves_no_entity_of_the_old_game() {
    let model = "pool size at 2  pool farms of Farm at 2  size .=.> farms.herd
        Farm() { ref herd  pool cows of Cow at herd }  Cow() { pool milk }";
    let mut game = Game::new(&[("game.mm", model)]);
    game.start("game.mm", |economy| economy.with_options(Options::default().memory_budget(20_000)));
    game.change_model(&model.replace("size at 2", "size at 1e12"));
    let before = entities(&mut game);
    assert!(game.world().reset(0).is_err());
    assert!(entities(&mut game).values().all(|entity| before.values().all(|old| old != entity)));
}

#[test]
fn an_undone_transaction_touches_no_entity_even_across_frames() {
    let mut game = Game::of(LAND);
    let (before, farm) = (entities(&mut game), list(&mut game, FARMS)[0]);
    game.world().begin().unwrap();
    game.world().despawn(farm).unwrap();
    game.ticks(2);
    game.world().undo().unwrap();
    assert_eq!(entities(&mut game), before);
}

#[test]
fn an_economy_takes_only_its_own_entities_with_it() {
    let mut game = Game::of(LAND);
    let (first, old) = (game.economy, entities(&mut game));
    game.start("game.mm", |economy| economy);
    let replaced = entities(&mut game);
    game.app.world_mut().despawn(first);
    assert_eq!(entities(&mut game), replaced);

    game.ticks(1);
    let again = Economy::new(game.settings().model.clone());
    game.app.world_mut().entity_mut(game.economy).insert(again);
    assert_eq!((entities(&mut game).len(), game.step_number()), (6, 0));
    assert!(
        old.values().chain(replaced.values()).all(|&entity| game.app.world().get_entity(entity).is_err())
    );
}

#[test]
fn entities_stay_in_step_whatever_a_game_does() {
    let busy = "pool farms of Farm at 2 min 1 max 6  auto source s  s -1|2-> farms  auto drain d  farms -1|3-> d
        Farm() { pool hay  pool cows of Cow at 1 max 3  auto source s  s --> cows  auto drain d  cows -1|2-> d }
        Cow() { pool fleas of Flea at 1 }  Flea() { pool bites }";
    let models = [busy, LAND, "pool farms of Farm  Farm() { pool hay }", "pool farms"];
    for seed in 0..24 {
        let mut dice = fastrand::Rng::with_seed(seed);
        let mut game = Game::new(&[("game.mm", busy)]);
        let options = Options::default().seed(seed).event_capacity([1, 5, 1024][seed as usize % 3]);
        let economy = game.start("game.mm", |economy| economy.with_options(options));
        let (mut past, mut save) = (snapshot(&mut game), game.world().save().unwrap());
        for _ in 0..150 {
            let pool = dice.choice([FARMS, COWS]).unwrap();
            let instance = dice.choice(list(&mut game, pool));
            let entity = instance.and_then(|instance| game.running().entity(instance));
            match dice.u8(..16) {
                0 => past = snapshot(&mut game),
                1 => _ = game.world().restore(&past),
                2 => save = game.world().save().unwrap(),
                3 => _ = game.world().load(&save).unwrap(),
                4 => game.world().reset(seed).unwrap(),
                5 => game.world().mute_events(dice.u8(..3) == 0),
                6 => game.change_model(dice.choice(models).unwrap()),
                7 => _ = game.world().spawn(FARMS, dice.u64(..3)),
                8 => _ = instance.map(|instance| game.world().despawn(instance)),
                9 | 10 => _ = entity.map(|entity| game.app.world_mut().try_despawn(entity)),
                11 => {
                    _ = game.app.world_mut().spawn(NewInstance::new(economy, "farms").tagged(dice.u64(..3)))
                }
                12 => {
                    _ = entity.map(|it| game.app.world_mut().spawn(NewInstance::new(it, "farms.cows")).id())
                }
                13 => _ = game.world().advance(dice.u64(..9), u64::MAX).unwrap(),
                _ => game.ticks(1),
            }
            if dice.u8(..3) == 0 {
                entities(&mut game);
            }
        }
    }
}
