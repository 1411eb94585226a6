//! `steps_until` finds the step that stepping would, with as little work as `advance`, and changes nothing.

use fastrand::Rng;
use micromach::tooling::skipping;
use micromach::{Argument, Error, Kind, Node, Options, Target, Wait, World};
use micromach_testkit::{
    Action, Case, Features, Shape, compile, compile_with, first_difference, for_each_seed, metered, seeds,
};

use crate::skipping::{TABLES, filled, idle_game};
use crate::support::{POLICIES, events};

const BUY: Node = Node::from_path("buy");
const MONTH: u64 = 155_520_000;

/// `?` is a small number, and each `@` some pool.
const BUTTONS: [&str; 12] = [
    "user action buy { @ -?00-> drain }",
    "user action buy { @ -?0-> drain  @ -?0-> drain }",
    "user action buy { require @ + @ >= ?00 }",
    "user action buy { require mod(@, ?00) == 77 && @ > ? }",
    "user action buy { require now > ?00 && mod(now, ?0) == 3  @ -?-> drain }",
    "user action buy { if @ > ?0 { @ -?00-> drain } else { require @ > ?000 } }",
    "action pay { @ -? * @ + 90-> drain }  user action buy { try { do pay } else { @ -?000-> drain } }",
    "pool chest max (@ - ?0)  user action buy { source -?0-> chest }",
    "user all drain buy  @ -?00-> buy  @ -?-> buy",
    "user any drain buy  @ -?00-> buy  gold .> ?0 + @.> buy",
    "pool prize  user converter buy  @ -?0 + @-> buy  buy --> prize",
    "user source buy  pool cup max (@ / ?0)  buy -?-> cup",
];

fn start(text: &str) -> World {
    World::new(&compile(text), Options::default()).unwrap()
}

/// The answer by stepping a copy.
fn by_stepping(world: &World, target: Target, arguments: &[Argument], steps: u64) -> Result<Wait, Error> {
    let mut copy = world.try_clone().unwrap();
    copy.can_fire_with(target, arguments)?;
    for taken in 0..=steps {
        if copy.can_fire_with(target, arguments) == Ok(None) {
            return Ok(Wait::Steps(taken));
        }
        copy.step().unwrap();
    }
    Ok(Wait::MoreThan(steps))
}

/// With any work the answer is true, and with enough it is whole.
#[track_caller]
fn assert_agree(
    world: &mut World,
    target: Target,
    arguments: &[Argument],
    steps: u64,
    context: &str,
) -> Option<Wait> {
    let (mut before, expected) = (world.try_clone().unwrap(), by_stepping(world, target, arguments, steps));
    assert_eq!(world.steps_until(target, arguments, steps, u64::MAX), expected, "{context}");
    match (world.steps_until(target, arguments, steps, 30), expected) {
        (Ok(Wait::MoreThan(some)), Ok(Wait::Steps(all))) => assert!(some < all, "{context}"),
        (Ok(Wait::MoreThan(some)), Ok(Wait::MoreThan(all))) => assert!(some <= all, "{context}"),
        (found, _) => assert_eq!(found, expected, "{context}"),
    }
    assert_eq!(first_difference(world, &before), None, "{context}");
    let [ours, theirs] =
        [world, &mut before].map(|world| (world.faults(), world.dropped_events(), events(world)));
    assert_eq!(ours, theirs, "{context}");
    expected.ok()
}

fn game_with_a_button(rng: &mut Rng) -> String {
    let game = idle_game(rng).replace("buy", "hire");
    let program = compile_with(&game, &TABLES);
    let is_plain = |node: &micromach::NodeInfo<'_>| {
        node.kind() == Some(Kind::Pool) && node.instance_pool().is_none() && node.definition().is_none()
    };
    let pools: Vec<_> = program.nodes().filter(is_plain).map(|node| node.path().to_string()).collect();
    let button = filled(BUTTONS[rng.usize(..BUTTONS.len())], rng);
    let pool =
        |letter| if letter == '@' { pools[rng.usize(..pools.len())].clone() } else { String::from(letter) };
    format!("{game}\n{}", button.chars().map(pool).collect::<String>())
}

#[test]
fn on_idle_games() {
    let mut long_waits = 0;
    for seed in seeds(150) {
        let text = game_with_a_button(&mut Rng::with_seed(seed));
        let program = compile_with(&text, &TABLES);
        let program = if seed % 5 == 4 { metered(&program) } else { program };
        let mut world =
            World::new(&program, Options::default().seed(seed).policy(POLICIES[seed as usize % 2])).unwrap();
        if seed % 4 < 2 {
            skipping::insist(&mut world);
        }
        for _ in 0..2 {
            let wait = assert_agree(&mut world, BUY.into(), &[], 2_000, &format!("seed {seed}:\n{text}"));
            let Some(Wait::Steps(steps)) = wait else { break };
            long_waits += usize::from(steps > 40);
            world.advance(steps, u64::MAX).unwrap();
            world.fire(BUY, 50).unwrap();
        }
    }
    assert!(long_waits >= seeds(150).count() / 5, "only {long_waits} waits were long enough to skip");
}

#[test]
fn on_random_models() {
    for_each_seed(80, Shape::varied, waits_agree);
    for_each_seed(100, Shape::game, waits_agree);
    for_each_seed(20, |seed| Shape::game(seed).with(Features::TIGHT_BUDGET), waits_agree);
}

fn waits_agree(case: &Case) {
    let (mut world, mut player) = (case.world(POLICIES[case.seed as usize % 2]), case.player());
    skipping::insist(&mut world);
    for _ in 0..5 {
        for action in player.actions(&world) {
            _ = action.apply(&mut world);
            match action {
                Action::Fire(target, arguments, _) => {
                    _ = assert_agree(&mut world, target, &arguments, 70, "the wait")
                }
                Action::Activate(target) => _ = assert_agree(&mut world, target, &[], 70, "the wait"),
                _ => {}
            }
        }
        world.step().unwrap();
    }
}

#[test]
fn a_month_takes_little_work() {
    let economy = "auto source mine  pool gold  mine -carry 1 / 60-> gold
        auto source well  real pool oil  well -0.25-> oil  auto source sun  real pool heat  sun -0.5|7-> heat";
    for button in [
        "user action buy { gold -2592000-> drain }",
        "user action buy { oil -1000-> drain  heat -1000-> drain  gold -2592000-> drain }",
        "user action buy { gold -1000-> drain  heat -1000-> drain  oil -38880000-> drain }",
        "user action buy { require gold + oil >= 2592000 + 38880000 }",
        "user action buy { require now >= 155520000 }",
        "user converter buy  pool huts  oil -1000-> buy  gold -2592000-> buy  buy --> huts",
    ] {
        let program = compile(&format!("{economy}  {button}"));
        for program in [metered(&program), program] {
            let mut world = World::new(&program, Options::default()).unwrap();
            assert_eq!(world.steps_until(BUY, &[], u64::MAX, 3_000), Ok(Wait::Steps(MONTH)), "{button}");
        }
    }
}

#[test]
fn a_wait_in_the_idle_scene_takes_the_work_of_advance() {
    let idle = include_str!("../../../../benches/scenes/idle.mm");
    let mut world = start(&format!("{idle}  user action buy {{ cookies -300000000-> drain }}"));
    let Ok(Wait::Steps(steps)) = world.steps_until(BUY, &[], MONTH, 20_000) else {
        panic!("it is not found")
    };
    assert!(steps > MONTH / 100);
    assert_eq!(world.advance(steps - 1, u64::MAX), Ok(steps - 1));
    assert!(world.can_fire(BUY).unwrap().is_some());
    world.step().unwrap();
    assert_eq!(world.can_fire(BUY), Ok(None));
}

#[test]
fn the_first_of_several_short_windows_is_found() {
    let mut world = start(
        "auto source mine  pool gold  mine --> gold  auto action tax every 1000000 { set gold = 0 }
         user action buy { require gold == 999999 || gold == 777777 && now > 5000000 }",
    );
    assert_eq!(world.steps_until(BUY, &[], u64::MAX, 2_000), Ok(Wait::Steps(999_999)));
    world.advance(5_000_000, u64::MAX).unwrap();
    assert_eq!(world.steps_until(BUY, &[], u64::MAX, 2_000), Ok(Wait::Steps(777_777)));
}

#[test]
fn nothing_can_be_fired_after_the_game_or_an_instance_has_ended() {
    let mine = "auto source mine  pool gold  mine --> gold";
    let mut world =
        start(&format!("{mine}  user action buy {{ gold -5000-> drain }}  end over : gold >= 5000 \"over\""));
    assert_eq!(world.steps_until(BUY, &[], u64::MAX, 1_000), Ok(Wait::MoreThan(u64::MAX)));
    assert!(world.ended().is_none());

    let mut world = start(&format!(
        "{mine}  Offer(ref gold) {{ timer self at 4000  user action take {{ gold -5000-> drain }} }}
         pool offers of Offer(gold) at 1  user action buy(offer in offers) {{ gold -5000-> drain }}"
    ));
    let take = world.locate("offers[1].take").unwrap();
    assert_eq!(world.steps_until(take, &[], MONTH, 1_000), Ok(Wait::MoreThan(MONTH)));
    assert_eq!(
        world.steps_until(BUY, &[take.instance.unwrap().into()], MONTH, 1_000),
        Ok(Wait::MoreThan(MONTH))
    );
}

#[test]
fn it_says_how_far_it_came_when_the_work_runs_out() {
    let mut world = start(
        "pool gold  pool mood at 1  auto action earn { set mood = mod(mood * 75, 65537)  source --> gold }
         user action buy { gold -5000-> drain }",
    );
    assert_eq!(world.steps_until(BUY, &[], MONTH, 0), Ok(Wait::MoreThan(0)));
    assert!(matches!(world.steps_until(BUY, &[], MONTH, 1_000), Ok(Wait::MoreThan(300..=1_000))));
    assert_eq!(world.steps_until(BUY, &[], MONTH, 20_000), Ok(Wait::Steps(5_000)));
    assert_eq!(world.steps_until(BUY, &[], 4_999, 20_000), Ok(Wait::MoreThan(4_999)));
}

#[test]
fn a_countdown_under_dice_never_jumps() {
    let mut world = start("auto source mine  pool gold  mine -1..6-> gold  user drain buy  gold -3000-> buy");
    let Ok(Wait::Steps(steps)) = world.steps_until(BUY, &[], MONTH, u64::MAX) else {
        panic!("it is not found")
    };
    for left in (0..steps).rev().take(50) {
        world.step().unwrap();
        assert_eq!(world.steps_until(BUY, &[], MONTH, u64::MAX), Ok(Wait::Steps(left)));
    }
}

#[test]
fn advance_goes_as_far_with_its_work_after_a_wait() {
    for seed in seeds(20) {
        let text = game_with_a_button(&mut Rng::with_seed(seed));
        let program = compile_with(&text, &TABLES);
        let [mut asked, mut plain] = [(); 2].map(|()| World::new(&program, Options::default()).unwrap());
        for _ in 0..3 {
            asked.steps_until(BUY, &[], MONTH, 300).unwrap();
            assert_eq!(asked.advance(MONTH, 200), plain.advance(MONTH, 200), "{text}");
        }
        assert_eq!(skipping::causes(&asked), skipping::causes(&plain), "{text}");
    }
}

#[test]
fn only_the_first_wait_allocates() {
    for seed in seeds(40) {
        let text = game_with_a_button(&mut Rng::with_seed(seed));
        let mut world = World::new(&compile_with(&text, &TABLES), Options::default()).unwrap();
        world.steps_until(BUY, &[], 0, 0).unwrap();
        let counted = allocation_counter::measure(|| _ = world.steps_until(BUY, &[], MONTH, 500).unwrap());
        assert_eq!(counted.count_total, 0, "{text}");
    }
}
