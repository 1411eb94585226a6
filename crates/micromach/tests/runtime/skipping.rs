//! `advance` skips what an idle game does while the player is away, and ends where stepping would.

use fastrand::Rng;
use micromach::{EventKind, Node, Options, World};
use micromach_testkit::{compile, compile_with, first_difference, seeds};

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

/// The same for tables, actions and real amounts.
const GAME_PARTS: [&str; 12] = [
    "timer boost at ?00  auto source rush  rush -if(boost > 0, ?, 0)-> gold",
    "pool days  auto action payday every ?00 { source -?0-> gold  source --> days }",
    "auto action invest { gold -?00 * mines-> drain  source --> mines }",
    "timer rest  auto action harvest { require rest == 0  set rest = ?00  any source -1..?-> wood }",
    "auto action prestige { require gold > ?000  reset gold, wood }",
    "real pool dust max ?00  auto any source wind  wind -0.?-> dust",
    "real pool hype at 1e?00  auto source buzz  buzz -hype / ?00-> hype",
    "auto source season  season -[0, 1, ?][mod(now / ?00, 3)]-> gold",
    "auto source event  event --> gold  gold .now > ?00 && now < ?000.> event",
    "table levels = \"levels.csv\"  auto source rank  rank -carry levels[gold].bonus-> gold",
    "table items = \"items.csv\"  choice job of items  for i in items { pool stock[i] }
     auto source work  work -carry job.speed-> stock.iron
     auto action shift every ?50 { set job = job.next  source --> stock[job] }",
    "Buff { timer self at ?0  pool power at ? }  pool buffs of Buff max 3
     auto action bless every ?00 { new buff in buffs }  auto source aura  aura -greatest(buffs.power)-> gold",
];

const TABLES: [(&str, &str); 2] = [
    ("levels.csv", "gold,bonus\n0,0\n50,0.25\n900,2\n"),
    ("items.csv", "item,speed,next\niron,0.5,wood\nwood,2,iron\n"),
];

fn idle_game(rng: &mut Rng, is_game: bool) -> String {
    let mut parts: Vec<_> = PARTS.into_iter().filter(|_| rng.u32(..4) == 0).collect();
    parts.extend(GAME_PARTS.into_iter().filter(|_| is_game && rng.u32(..6) == 0));
    let fill = |letter: char| if letter == '?' { rng.u32(1..8).to_string() } else { letter.to_string() };
    (ECONOMY.to_owned() + &parts.join("\n")).chars().map(fill).collect()
}

#[test]
fn skipping_ends_where_stepping_does() {
    let cases = seeds(150);
    let cheap = skip_and_step(cases.clone(), false);
    assert!(3 * cheap >= cases.end - cases.start, "only {cheap} games were skipped");
}

#[test]
fn skipping_ends_where_stepping_does_with_actions_timers_and_real_amounts() {
    skip_and_step(seeds(100), true);
}

/// Gives how many games took little work.
fn skip_and_step(cases: std::ops::Range<u64>, are_games: bool) -> u64 {
    let mut cheap = 0;
    for seed in cases {
        let text = idle_game(&mut Rng::with_seed(seed), are_games);
        let (program, options) =
            (compile_with(&text, &TABLES), Options::default().seed(seed).policy(POLICIES[seed as usize % 2]));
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
    cheap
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
