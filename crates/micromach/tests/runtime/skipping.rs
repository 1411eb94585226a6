//! `advance` skips what an idle game does while the player is away, and ends where stepping would.

use fastrand::Rng;
use micromach::{EventKind, Node, Options, World};
use micromach_testkit::{compile, first_difference, seeds};

use crate::support::{POLICIES, events};

const ECONOMY: &str = "pool gold at ?  pool mines at 1  pool wood max ?000
    auto source dig  dig -carry mines * ? / 6?-> gold\n";

/// `?` is a small number.
const PARTS: [&str; 16] = [
    "auto instant converter buy  gold -ceil(?0 * 1.9 ^ mines)-> buy  buy --> mines",
    "pool huts  auto converter build  gold -?00 * (huts + 1)-> build  build --> huts",
    "auto source fell  fell -carry 0.?-> wood",
    "auto any source glean  glean -?|?0-> wood",
    "auto drain upkeep  gold -carry mines / ?00-> upkeep",
    "auto all drain tax  gold -?|?00-> tax  gold .>?00.> tax",
    "source gift  gift -?|3?-> gold",
    "pool ore at ?000  auto pool bars max ?500  ore -carry 1 / ?-> bars",
    "auto converter saw  pool planks  auto source logs  pool pile at 9  logs -2-> pile  pile -2-> saw  saw -?-> planks",
    "auto source bonus  bonus -1-> gold  wood .>= ?00 && gold < ?000.> bonus",
    "pool fame add (gold / ?00)  auto source renown  renown -min(fame, ?)-> wood",
    "auto source clock  pool ticks  clock --> ticks  source echo  clock .*.> echo  echo -carry 0.0?-> gold",
    "assert modest : gold < ?000 || gold > 8100 \"rich\"",
    "end won : sqrt(gold) * 3 >= ?90 \"won\"",
    "auto all drain gamble  gold -?000 + 1..6-> gamble",
    "pool hoard at 9223372036854770000  auto source greed  greed -?-> hoard",
];

fn idle_game(rng: &mut Rng) -> String {
    let parts: Vec<_> = PARTS.into_iter().filter(|_| rng.u32(..4) == 0).collect();
    let fill = |letter: char| if letter == '?' { rng.u32(1..8).to_string() } else { letter.to_string() };
    (ECONOMY.to_owned() + &parts.join("\n")).chars().map(fill).collect()
}

#[test]
fn skipping_ends_where_stepping_does() {
    let (mut cheap, cases) = (0, seeds(150));
    for seed in cases.clone() {
        let text = idle_game(&mut Rng::with_seed(seed));
        let (program, options) =
            (compile(&text), Options::default().seed(seed).policy(POLICIES[seed as usize % 2]));
        let [mut advanced, mut stepped, mut hurried] =
            [(); 3].map(|()| World::new(&program, options).unwrap());
        for steps in [40, 700, 9_000] {
            advanced.advance(steps, u64::MAX).unwrap();
            (0..steps).for_each(|_| stepped.step().unwrap());
            assert_eq!(first_difference(&advanced, &stepped), None, "seed {seed}:\n{text}");
            assert_eq!(events(&mut advanced), events(&mut stepped), "seed {seed}:\n{text}");
            assert_eq!(
                (advanced.faults(), advanced.dropped_events()),
                (stepped.faults(), stepped.dropped_events())
            );
        }
        cheap += u64::from(hurried.advance(9_000, 900).unwrap() == 9_000);
    }
    assert!(3 * cheap >= cases.end - cases.start, "only {cheap} games were skipped");
}

#[test]
fn a_month_of_the_idle_scene_takes_little_work() {
    let mut world =
        World::new(&compile(include_str!("../../../../benches/scenes/idle.mm")), Options::default()).unwrap();
    world.watch(Node::from_path("cookies")).unwrap();
    world.watch(Node::from_path("baking")).unwrap();
    assert_eq!(world.advance(155_520_000, 20_000), Ok(155_520_000));
    let kinds: Vec<_> = events(&mut world).iter().map(|event| event.kind).collect();
    let new = world.get(Node::from_path("cookies")).unwrap();
    assert_eq!(kinds, [EventKind::Acted, EventKind::Changed { old: 0, new }]);
}

#[test]
fn slow_gifts_come_on_the_day_and_a_watch_does_not_stop_skipping() {
    let program = micromach_testkit::compile(
        "pool weekly  pool yearly  auto any source post
         post -carry 1 / (7 * 86400 * 60)-> weekly  post -carry 1 / (365 * 86400 * 60)-> yearly",
    );
    let mut world = micromach::World::new(&program, Default::default()).unwrap();
    let [post, weekly, yearly] = ["post", "weekly", "yearly"].map(micromach::Node::from_path);
    let (week, year) = (7 * 86_400 * 60, 365 * 86_400 * 60);
    world.watch(post).unwrap();
    assert_eq!(world.advance(year - 1, 1000).unwrap(), year - 1);
    assert_eq!(crate::support::events(&mut world).iter().map(|it| it.step).collect::<Vec<_>>(), [week]);
    assert_eq!(world.get(yearly).unwrap(), 0);
    world.step().unwrap();
    assert_eq!(world.get(yearly).unwrap(), 1);
    world.advance(100 * week - year, 1000).unwrap();
    assert_eq!(world.get(weekly).unwrap(), 100);
}
