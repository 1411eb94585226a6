//! `advance` skips what an idle game does while the player is away, and ends where stepping would.

use fastrand::Rng;
use micromach::tooling::skipping::{self, Hindrance};
use micromach::tooling::text;
use micromach::{EventKind, Node, Options, Policy, Program, World};
use micromach_testkit::{
    Case, Features, Shape, compile, compile_with, first_difference, for_each_seed, metered, seeds,
};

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

pub const TABLES: [(&str, &str); 2] = [
    ("levels.csv", "gold,bonus\n0,0\n50,0.25\n900,2\n"),
    ("items.csv", "item,speed,next\niron,0.5,wood\nwood,2,iron\n"),
];

/// Each of these skips whatever its numbers are. `@` is `gold`, or in half of the games a pool of its own.
const STEADY_PARTS: [&str; 44] = [
    "auto source s  gate g  pool left  s -?-> g  g -?-> left  g -?-> @",
    "auto source s  gate g  pool left max ?00  s -?000-> g  g -?-> left  g -?-> @",
    "auto source s  gate g  pool left  s -?|?-> g  g -?-> left  g --> @",
    "auto source s  pool pile  auto converter c  s --> pile  pile -1?-> c  c -?-> @",
    "auto source s  pool pile  auto instant converter c  s -carry 0.?7-> pile  pile -?-> c  c --> @",
    "auto any source s  pool store max ?00  auto instant converter saw  s -9-> store  store -?-> saw  saw --> @",
    "source s  s -?|?-> @  s -?00|?00001-> @  s -carry 1 / ?.3-> @",
    "auto source s  s -carry sqrt(1?)-> @",
    "auto source s  s -carry 0.?|?-> @",
    "auto source clock  pool days  clock -1|?00-> days  source gift  gift -?-> @  clock .*.> gift",
    "auto source s  delay belt by ?0  s -?-> belt  belt --> @",
    "auto source s  delay field by ?00  s -1|?000-> field  field --> @",
    "auto source s  delay belt by 7?  s -?|?-> belt  belt -9-> @",
    "timer boost  source comet  comet -?00|?0000-> boost  auto source s  s -if(boost > 0, ?, 1)-> @",
    "pool days  auto action payday every ?0 { source -?0-> @  source --> days }",
    "pool ticks  auto action tick { source -?-> ticks  source --> @ }",
    "timer rest  auto action harvest { require rest == 0  set rest = ?00  source -?-> @ }",
    "pool rank  auto action promote { require sqrt(@) >= 10 ^ (rank + 1)  source --> rank }",
    "pool nights  auto action night { require mod(now, ?0) == 0  source --> nights }",
    "auto source s  s -if(mod(now, ?0000) < ?000, ?, 0)-> @",
    "auto source s  s -if(mod(now, 1?) < ?, ?, 0)-> @",
    "real pool dust  auto source s  s -0.?-> dust  assert thin : sqrt(dust) < 1e9 \"thick\"",
    "real pool dust max ?000  auto any source s  auto drain d  s -1.?-> dust  dust -0.?-> d",
    "real pool dust at 1e?00  pool made  auto source s  s -dust0-> dust  let dust0 = 1e?00 / 3",
    "real pool dust  pool made  auto source s  s -(made + 1) / ?.1-> dust
     auto action make { dust -?0 * 3 ^ made-> drain  source --> made }",
    "real pool dust  pool rank max ?  auto source s  s -0.?-> dust
     auto action promote { dust -?0-> drain  source --> rank }
     auto action gild { dust -?00-> drain  source -dust0-> dust  require rank > 8 }  let dust0 = 0",
    "real pool dust  source s  s -0.?|?-> dust  s -carry 0.?-> @",
    "Plot { pool crop  auto source grow  grow -carry 0.0?-> crop }  pool plots of Plot at ?",
    "Plot { pool crop  auto source grow  grow -?-> crop }  pool plots of Plot at ?
     auto source s  s -if(sum(plots.crop) > ?0000, ?, 1)-> @",
    "Cow(ref milk) { auto source udder  udder -carry 0.?-> milk }  pool cows of Cow(@) at ?",
    "Hen { pool eggs  timer rest  auto action lay { require rest == 0  set rest = ?0 + mod(eggs, 2)  source --> eggs } }
     pool hens of Hen max 4  source hatch  hatch -1|?1-> hens",
    "pool shops  auto source s  s -? / shops-> @",
    "pool tier at 400  auto instant converter up  @ -ceil(15 * 1.15 ^ tier)-> up  up --> tier",
    "auto source luck  pool gems  luck -chance(0.000?)-> gems  luck -?00 * chance(0.0001)-> @",
    "auto source s  s -1..1?-> @",
    "auto source s  s -roll(?, 1?)-> @",
    "auto source s  pool hands at ?  s -? + roll(hands, ?)-> @",
    "pool stamina  source s  s -?0|?000-> stamina  auto action fight { stamina -5..1?-> drain  source -1..?-> @ }",
    "pool keys  source s  s -1|?000-> keys  action loot { source -if(chance(0.?), 9, roll(2, ?))-> @ }
     auto action open { do loot  keys --> drain }",
    "pool wins  auto action spin every ?00 { if chance(0.?) { source --> wins } }",
    "auto source s  random gate g  drain dud  s --> g  g --> @  g -?00-> dud",
    "auto source s  random gate g  pool one  pool two  s --> g  g -?-> one  g -?-> two  g -?-> @",
    "pool energy max ?0  auto any source s  s -1|?0-> energy  auto all drain quest  energy -9|?00-> quest",
    "auto any drain tax  @ -?%|?0000-> tax",
];

/// Gives each `?` a small number.
pub fn filled(text: &str, rng: &mut Rng) -> String {
    text.chars().map(|letter| if letter == '?' { rng.char('1'..'8') } else { letter }).collect()
}

/// A steady part as an instance, so that its names are its own.
fn steady_part(place: usize, rng: &mut Rng) -> String {
    let part = STEADY_PARTS[place];
    let definition =
        part.find("{ pool").or(part.find("(ref")).filter(|_| part.starts_with(char::is_uppercase));
    let (outer, inner) = part.split_at(definition.map_or(0, |_| part.rfind('}').unwrap() + 1));
    let [outer, inner] = [outer, inner].map(|text| {
        ["Plot", "Cow", "Hen"]
            .iter()
            .fold(text.replace('@', "till"), |text, name| text.replace(name, &format!("{name}{place}")))
    });
    let till = if rng.bool() { "gold".to_owned() } else { format!("till{place}") };
    format!("{outer}\nPart{place}(ref till) {{ {inner} }}\npool till{place}  Part{place} part{place}({till})")
}

pub fn idle_game(rng: &mut Rng) -> String {
    let mut parts: Vec<_> = PARTS.into_iter().filter(|_| rng.u32(..8) == 0).map(String::from).collect();
    parts.extend(GAME_PARTS.into_iter().filter(|_| rng.u32(..12) == 0).map(String::from));
    for place in 0..STEADY_PARTS.len() {
        parts.extend((rng.u32(..12) == 0).then(|| steady_part(place, rng)));
    }
    filled(&(ECONOMY.to_owned() + &parts.join("\n")), rng)
}

/// Advances the first world in calls of this much work, and steps the second.
#[track_caller]
fn assert_agree([advanced, stepped]: &mut [World; 2], steps: u64, work: u64, context: &str) {
    let mut left = steps;
    while left > 0 && advanced.ended().is_none() {
        let taken = advanced.advance(left, work).unwrap();
        assert!(taken > 0, "{context}");
        (0..taken).for_each(|_| stepped.step().unwrap());
        assert_eq!(
            first_difference(advanced, stepped),
            None,
            "after step {} of {context}",
            stepped.step_number()
        );
        left -= taken;
    }
    let [ours, theirs] = [advanced, stepped].map(|world| {
        let news = (world.state_hash(), world.faults(), world.dropped_events(), world.ended().is_some());
        world.clear_faults();
        (news, events(world))
    });
    assert_eq!(ours, theirs, "{context}");
}

/// Meters are part of the state, so they must end as stepping leaves them. Nor may they keep a model from skipping.
fn with_some_meters(program: Program, seed: u64) -> Program {
    if seed % 5 == 4 { metered(&program) } else { program }
}

/// Two worlds. For half of the seeds the first skips whenever it can, and not only where that pays.
fn pair(program: &Program, options: Options, seed: u64) -> [World; 2] {
    let options = options.seed(seed).policy(POLICIES[seed as usize % 2]);
    let mut worlds = [(); 2].map(|()| World::new(program, options).unwrap());
    if seed % 4 < 2 {
        skipping::insist(&mut worlds[0]);
    }
    worlds
}

#[test]
fn each_steady_part_skips_to_where_stepping_ends() {
    const STEPS: u64 = 10_000_000;
    for (place, seed) in (0..STEADY_PARTS.len()).flat_map(|place| seeds(5).map(move |seed| (place, seed))) {
        let rng = &mut Rng::with_seed(seed << 8 | place as u64);
        let text = filled(&format!("{ECONOMY}{}\n{}", PARTS[0], steady_part(place, rng)), rng);
        let (program, context) = (with_some_meters(compile(&text), seed), format!("seed {seed}:\n{text}"));
        let mut worlds = pair(&program, Options::default().event_capacity(8), seed);
        assert_agree(&mut worlds, 20_000, u64::MAX, &context);
        // So few steps would not pay for finding a long period.
        skipping::insist(&mut worlds[0]);
        let work = if ["chance", "1..", "random", "roll"].iter().any(|it| text.contains(it)) {
            STEPS / 4
        } else {
            STEPS / 20
        };
        assert_eq!(
            worlds[0].advance(STEPS, work),
            Ok(STEPS),
            "{context}\n{:?}",
            skipping::causes(&worlds[0])
        );
    }
}

/// The pool comes back to where it was, but its meters grow.
#[test]
fn real_meters_of_actions_skip_to_where_stepping_ends() {
    const STEPS: u64 = 10_000_000;
    let actions = [
        ("every 100 { reset dust }  s -0.1-> dust", true),
        ("every 30 { set dust = 0.7 }  s -0.25-> dust", true),
        ("every 10 { dust -all-> drain  source -0.3-> dust }  s -0.25-> dust", true),
        ("{ dust -0.25-> drain }  s -0.25-> dust", true),
        ("{ source -0.3-> dust  dust -all-> drain }", true),
        (
            "{ source -0.5-> dust  try { if now > 0 { dust -0.3-> drain }  require 0 > now }  reset dust }",
            false,
        ),
    ];
    for ((action, skips), seed) in actions.into_iter().flat_map(|it| seeds(4).map(move |seed| (it, seed))) {
        let text = format!("real pool dust  auto source s  auto action sweep {action}");
        let mut worlds = pair(&metered(&compile(&text)), Options::default(), seed);
        assert_agree(&mut worlds, 20_000, u64::MAX, &text);
        if skips {
            skipping::insist(&mut worlds[0]);
            assert_eq!(worlds[0].advance(STEPS, STEPS / 50), Ok(STEPS), "{text}");
        }
    }
}

#[test]
fn mixed_games_end_where_stepping_does() {
    let (cases, mut cheap) = (seeds(60), 0);
    for seed in cases.clone() {
        let text = idle_game(&mut Rng::with_seed(seed));
        let (program, context) =
            (with_some_meters(compile_with(&text, &TABLES), seed), format!("seed {seed}:\n{text}"));
        let options = Options::default().event_capacity(if seed % 3 == 0 { 1 << 10 } else { 8 });
        let mut worlds = pair(&program, options, seed);
        for (steps, work) in [(40, u64::MAX), (700, u64::MAX), (3_000, 100 + seed % 300), (15_000, u64::MAX)]
        {
            assert_agree(&mut worlds, steps, work, &context);
        }
        cheap += u64::from(worlds[0].advance(200_000, 20_000) == Ok(200_000));
    }
    assert!(3 * cheap >= cases.end - cases.start, "only {cheap} games were skipped");
}

#[test]
fn random_models_end_where_stepping_does() {
    let (mut count, mut cheap) = (0, 0);
    // Models come to repeat themselves more often without dice, and without instances that come and go.
    let calm = |shape: Shape| shape.without(Features::DICE | Features::RANDOM_GATES | Features::TURNOVER);
    let shapes: [&dyn Fn(u64) -> Shape; 4] =
        [&Shape::varied, &Shape::game, &|seed| calm(Shape::varied(seed)), &|seed| calm(Shape::game(seed))];
    for shape in shapes {
        for_each_seed(40, shape, |case| {
            (count, cheap) = (count + 1, cheap + u64::from(plays_and_skips(case)))
        });
    }
    assert!(count < 100 || 3 * cheap >= count, "only {cheap} of {count} models were skipped");
}

/// Tells whether the model came to skip.
fn plays_and_skips(case: &Case) -> bool {
    let (mut worlds, mut player) =
        (pair(&case.program, case.options.event_capacity(4), case.seed), case.player());
    skipping::insist(&mut worlds[0]);
    for (steps, work) in [(50, u64::MAX), (200, 150), (600, u64::MAX)] {
        for action in player.actions(&worlds[1]) {
            worlds.iter_mut().for_each(|world| _ = action.apply(world));
        }
        assert_agree(&mut worlds, steps, work, "the model below");
    }
    worlds[0].advance(100_000, 3_000) == Ok(100_000)
}

#[test]
fn skipping_allocates_nothing() {
    for seed in seeds(20) {
        let text = idle_game(&mut Rng::with_seed(seed));
        let [mut world, _] = pair(&compile_with(&text, &TABLES), Options::default(), seed);
        let counted = allocation_counter::measure(|| _ = world.advance(100_000, 10_000).unwrap());
        assert_eq!(counted.count_total, 0, "seed {seed}:\n{text}");
    }
}

#[test]
fn many_instances_out_of_phase_skip_one_by_one() {
    // They are more than a look can keep a journal of, and the `end` comes after they have all gone past it.
    let program = compile(
        "Mill(ref first) { pool grain at first  pool flour  auto source field  auto converter grind
           delay cart by 5  field --> grain  grain -7-> grind  grind --> cart  cart --> flour }
         pool hour  auto source clock  clock --> hour
         pool mills of Mill(hour) max 1500  auto any source builder  builder -100-> mills
         pool coal at 700  auto drain fire  coal --> fire  end cold : coal == 0 \"cold\"",
    );
    assert_agree(&mut pair(&program, Options::default(), 0), 1_000, u64::MAX, "the mills");
}

#[test]
fn work_bounds_a_scan_of_dice() {
    let mut world = World::new(&compile("auto source s  pool p  s -1..6-> p"), Options::default()).unwrap();
    let taken = world.advance(u64::MAX, 1_000).unwrap();
    assert!((10_000..=64_000).contains(&taken), "it took {taken} steps");

    let mut world =
        World::new(&compile("auto source s  pool p  s -roll(16, 6)-> p"), Options::default()).unwrap();
    let taken = world.advance(u64::MAX, 1_000).unwrap();
    assert!((1_000..=5_000).contains(&taken), "it took {taken} steps of 16 dice");
}

#[test]
fn the_line_that_keeps_a_model_stepping_is_named() {
    let cases = [
        ("real pool fund at 9  auto source bank\nbank -fund / 1000-> fund", Hindrance::Formula),
        ("auto any source s  pool p max 5  auto drain d  p -2-> d\ns -1..6-> p", Hindrance::Dice),
        (
            "Fly { timer self at 3 }  auto source s\npool flies of Fly max 9  s --> flies",
            Hindrance::Instances,
        ),
        ("auto source s  pool p  auto drain a  auto drain b  s --> p\np --> a  p --> b", Hindrance::Lots),
    ];
    for (model, hindrance) in cases {
        let program = compile(&format!("pool steady  auto source tap  tap --> steady\n{model}"));
        let mut world = World::new(&program, Options::default().policy(Policy::Fair)).unwrap();
        world.advance(50_000, u64::MAX).unwrap();
        let (cause, steps) = skipping::causes(&world)[0];
        let line = cause.span.map(|span| text::position(&program, span).line);
        assert_eq!((cause.hindrance, line, steps > 40_000), (hindrance, Some(3), true), "{model}");
    }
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
