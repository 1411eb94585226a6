//! Observers and messages.

use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_micromach::micromach::{EventKind, Node, Options};
use bevy_micromach::*;

use crate::game::{GOLD, Game, MINE, TICK};

fn kinds(game: &mut Game) -> Vec<EventKind> {
    game.heard::<EconomyEvent>().iter().map(|event| event.kind).collect()
}

#[test]
fn observers_and_readers_get_every_step_of_a_frame_in_order() {
    let mut game = Game::new(&[("game.mm", MINE)]);
    let options = Options::default().event_capacity(2);
    let economy = game.start("game.mm", |economy| economy.with_options(options).watching(["gold"]));
    *game.clock() = EconomyClock::every(TICK / 5);
    game.frame(2 * TICK);

    let changes: Vec<_> =
        (0..10).map(|step| EventKind::Changed { old: 3 * step, new: 3 * step + 3 }).collect();
    assert_eq!(kinds(&mut game), changes);
    let messages: Vec<_> = game.app.world_mut().resource_mut::<Messages<EconomyEvent>>().drain().collect();
    assert_eq!(messages.iter().map(|event| event.kind).collect::<Vec<_>>(), changes);
    assert!(messages.iter().all(|event| (event.entity, event.economy) == (economy, economy)));
}

#[test]
fn the_games_own_calls_are_told_in_their_frame_also_those_before_a_restore() {
    let mut game = Game::of(&format!("{MINE}  end rich : gold >= 9 \"Rich\""));
    let mut snapshot = [0; 256];
    let mut world = game.world();
    world.watch(GOLD).unwrap();
    world.snapshot(&mut snapshot).unwrap();
    world.set(GOLD, 9).unwrap();
    world.restore(&snapshot).unwrap();
    game.frame(Duration::ZERO);
    assert_eq!(kinds(&mut game), [EventKind::Changed { old: 0, new: 9 }, EventKind::EndReached]);
    assert_eq!(game.heard::<StateReplaced>().len(), 1);
}

#[test]
fn what_does_not_fit_is_counted() {
    let mut game =
        Game::new(&[("game.mm", "pool herd of Cow at 10  Cow() { auto source s  pool milk  s --> milk }")]);
    let options = Options::default().event_capacity(4);
    game.start("game.mm", |economy| economy.with_options(options).watching(["herd.s"]));
    assert_eq!(kinds(&mut game), [EventKind::Began; 10]);
    for _ in 0..2 {
        game.ticks(1);
        let acts = kinds(&mut game).into_iter().filter(|&kind| kind == EventKind::Acted).count();
        assert_eq!((acts, game.wait_for::<EventsDropped>().count), (4, 6));
        game.world().reset(0).unwrap();
    }
}

#[test]
fn an_instances_events_go_to_its_entity_which_is_whole_at_its_end() {
    #[derive(Resource, Default)]
    struct Whole(Vec<EventKind>);
    let mut game = Game::of("pool farms of Farm at 1  Farm() { pool cows of Cow at 1 }  Cow() { pool milk }");
    let [farm, cow] = ["farms", "farms.cows"]
        .map(|it| game.world().instances(Node::from_path(it)).unwrap().next().unwrap());
    let entity = game.running().entity(cow).unwrap();
    game.app.init_resource::<Whole>().world_mut().entity_mut(entity).observe(
        |event: On<EconomyEvent>, all: Query<&InstanceOf>, mut whole: ResMut<Whole>| {
            whole.0.extend(all.contains(event.entity).then_some(event.kind));
        },
    );
    let milk = Node::from_path("farms.cows.milk");
    game.world().watch(milk).unwrap();
    game.world().set(milk.of(cow), 2).unwrap();
    game.ticks(1);
    game.world().despawn(farm).unwrap();
    game.ticks(1);
    assert_eq!(
        game.app.world().resource::<Whole>().0,
        [EventKind::Changed { old: 0, new: 2 }, EventKind::Ended]
    );
}

#[test]
fn an_observer_may_call_back_without_end_or_despawn_the_economy() {
    let mut game = Game::of("pool gold  pool herd of Cow at 2  Cow() { pool milk }");
    game.app.add_observer(
        |event: On<EconomyEvent>, mut running: Single<&mut Running>, mut commands: Commands| {
            running.world_mut().add(GOLD, 1).unwrap();
            if running.get(GOLD) == Ok(100) {
                commands.entity(event.economy).despawn();
            }
        },
    );
    game.world().watch(GOLD).unwrap();
    game.world().add(GOLD, 1).unwrap();
    game.ticks(1);
    assert!(game.is_running());
    game.wait_until(|game| !game.is_running());
    assert_eq!(game.app.world_mut().query::<&InstanceOf>().iter(game.app.world()).count(), 0);
}
