//! `count_firings` gives what firing would, and strides end where firing one by one does.

use fastrand::Rng;
use micromach::tooling::skipping::{self, MOST_SINGLE_FIRINGS};
use micromach::{
    Argument, Error, EventKind, Faults, Node, Options, Period, Policy, Program, Target, Total, World,
};
use micromach_testkit::{
    Action, Case, Features, Shape, compile, compile_with, first_difference, for_each_seed, metered, pools,
    seeds,
};

use crate::skipping::filled;
use crate::support::{POLICIES, events};

const BUY: Node = Node::from_path("buy");

/// `?` is a small number.
const ECONOMY: &str =
    "pool gold at ???? min -?  pool gems at ?00 max (?00 + 800)  pool ore  pool owned  pool mode at 1
    pool stock max (?00 + ore)  pool fame add (owned / ?0)  pool hoard at 9223372036854775?00
    real pool dust at ???.?  real pool hype at 1e1?  real pool mana max ?0.?  delay oven by ?
    Hut { pool self at ?0  pool beds }  pool huts of Hut at 2 max ?0
    timer fuse at ?0 max ?000  auto source alarm  gold .> ?00.> alarm  action tip { source -?-> ore }\n";

const COMMANDS: [&str; 56] = [
    "gold -?-> drain",
    "gold -?-> drain  source --> owned",
    "gold -?-> gems",
    "gems -?-> gold",
    "any gems -?-> stock",
    "any source -?-> gems",
    "any gold -?0-> gold",
    "source -?-> stock",
    "source -?-> hoard",
    "any source --> hoard",
    "gold -0.?-> drain",
    "gold -? + owned / ?0-> drain",
    "gold -ceil(? * 1 ^ owned + 0 * ore)-> drain",
    "gold -?% * gold-> drain",
    "let price = ? * mode  gold -price-> drain",
    "require gold >= ?00",
    "require owned < ?00 || fame > ?",
    "require mod(owned, ?00) != 99",
    "if gems > ?00 { gems -?-> drain } else { source -?-> ore }",
    "try { gems -?-> drain  stock --> drain } else { source --> ore }",
    "try { dust -?-> drain  require owned < ?0 } else { source -0.?-> dust }",
    "set owned = owned + ?",
    "set gems = gems - ?",
    "set hoard = ? + hoard",
    "set gems = gems + 0.?",
    "set mode = ?",
    "set mode = 1 - mode",
    "reset ore",
    "dust -0.?-> drain",
    "dust -?-> ore",
    "gold -?-> dust  dust -0.?-> hype",
    "hype -?.?-> drain",
    "any source -0.?-> mana",
    "any dust -0.0?-> mana",
    "source -?-> oven",
    "any oven --> ore",
    "do tip",
    "for hut in huts { gold --> hut.beds }",
    "pick hut in huts { hut.self --> drain }",
    "if owned == ?0 { new hut in huts }",
    "if mod(floor(gold / ?0), 2) == 0 { source --> ore } else { source --> owned }  gold --> drain",
    "if abs(gold - ?00) < ? { source -?-> ore }  gold --> drain",
    "if mod(dust, ?0) < 1 { source --> ore }  source -0.?-> dust",
    "source -round(dust / ?0)-> ore  dust -0.?-> drain",
    "source -min(gold, ?00)-> ore  gold -?-> drain",
    "source -?-> gems  any gems -?-> drain",
    "any source -?-> gems  gems -?-> drain",
    "source -0.?-> mana  any mana -0.?-> drain",
    "set hoard = hoard - sqrt(4)",
    "set fuse = fuse + ?",
    "set fuse = ?0  fuse --> drain",
    "try { source -1 / (owned - ?0)-> ore } else { source -?-> ore }  source --> owned",
    "if active alarm { source --> ore }  gold -?-> drain",
    "source -fame-> ore  source --> owned",
    "reset gems  gold --> gems",
    "pick hut in huts by hut.beds { source --> hut.beds }",
];

const NODES: [&str; 6] = [
    "user converter buy",
    "user instant converter buy",
    "user all drain buy",
    "user any drain buy",
    "user all source buy",
    "user any source buy",
];

const INPUTS: [&str; 12] = [
    "gold -?-> buy",
    "gold -?-> buy",
    "gems -?-> buy",
    "gold -0.?-> buy",
    "gold -? + owned / ?0-> buy",
    "dust -0.?-> buy",
    "dust -?-> buy",
    "hype -?.?-> buy",
    "huts.self --> buy",
    "gold -1 + floor(mod(gold, ?00) / ?00)-> buy",
    "gold -if(abs(gold - ?00) < 9, 2, 1)-> buy",
    "fuse --> buy",
];

const OUTPUTS: [&str; 11] = [
    "buy --> owned",
    "buy -?-> ore",
    "buy -? * mode-> gems",
    "buy -?-> stock",
    "buy --> gold",
    "buy --> hoard",
    "buy -0.?-> dust",
    "buy -0.0?-> mana",
    "buy -?-> oven",
    "buy -floor(gold / ?00)-> ore",
    "buy -?-> fuse",
];

const RULES: [&str; 13] = [
    "end rich : owned >= ?00 \"rich\"",
    "end broke : dust < ?0 \"broke\"",
    "assert lucky : gold != ?00 \"unlucky\"",
    "assert modest : ore + sum(huts.beds) < ?00 \"proud\"",
    "assert never : mode > 9 \"always\"",
    "assert even : mod(gold, ?00) != 0 \"round\"",
    "assert fine : 1 / (gold - ?00) < 2 \"undefined\"",
    "end exact : floor(dust) == ?0 || gold == ?00 \"exact\"",
    "Cot(ref gold) { pool tag at ?00  assert apart : tag != gold \"same\" }  pool cots of Cot(gold) at 3",
    "owned .< ?00.> buy",
    "gold .> ?00.> buy",
    "buy .*.> tip",
    "source echo  echo --> ore  gems .*.> echo",
];

fn some_of(parts: &[&str], count: usize, rng: &mut Rng) -> String {
    Vec::from_iter((0..count).map(|_| parts[rng.usize(..parts.len())])).join("\n")
}

fn shop(rng: &mut Rng) -> String {
    let button = if rng.u32(..3) > 0 {
        let mut commands = Vec::from(COMMANDS);
        rng.shuffle(&mut commands);
        format!("user action buy {{ {} }}", commands[..rng.usize(1..4)].join("\n"))
    } else {
        let node = NODES[rng.usize(..NODES.len())];
        let inputs = some_of(&INPUTS, if node.contains("source") { 0 } else { rng.usize(1..3) }, rng);
        let outputs = some_of(&OUTPUTS, if node.contains("drain") { 0 } else { rng.usize(1..3) }, rng);
        format!("{node}\n{inputs}\n{outputs}")
    };
    let rule = some_of(&RULES, rng.usize(..2), rng);
    filled(&format!("{ECONOMY}{button}\n{rule}"), rng)
}

fn start(text: &str) -> World {
    World::new(&compile(text), Options::default()).unwrap()
}

fn running_totals(world: &World) -> Vec<Total> {
    let totals = pools(world.program()).into_iter().filter_map(|it| world.totals(it, Period::Running).ok());
    totals.flatten().collect()
}

/// Counts, fires, and fires a copy one by one. It gives how many firings were taken in bulk.
#[track_caller]
fn assert_agree(world: &mut World, target: Target, arguments: &[Argument], most: u32, context: &str) -> u64 {
    let mut single = world.try_clone().unwrap();
    let counted = world.count_firings(target, arguments, most);
    assert_eq!(first_difference(world, &single), None, "counting has changed {context}");

    let in_bulk = skipping::firings_in_bulk(world);
    let fired = world.fire_with(target, arguments, most);
    let (mut count, mut last) = (0, single.fire_with(target, arguments, 0));
    while count < most && last.is_ok_and(|it| it.refusal.is_none()) {
        last = single.fire_with(target, arguments, 1);
        count += last.map_or(0, |it| it.count);
    }
    if last.is_ok() || count == 0 {
        assert_eq!(fired.map(|it| it.refusal), last.map(|it| it.refusal), "{context}");
    }
    assert_eq!([counted, fired.map(|it| it.count)], [fired.map(|_| count); 2], "{context}");
    let [ours, theirs] = [&mut *world, &mut single].map(|world| {
        let mut news = events(world);
        // Only changes may be merged, and they take the room of other events.
        let is_merged = news.iter().any(|it| matches!(it.kind, EventKind::Changed { .. }));
        news.retain(|it| !matches!(it.kind, EventKind::Changed { .. }));
        let dropped = (!is_merged).then(|| world.dropped_events());
        (world.state_hash(), world.faults(), world.ended().is_some(), running_totals(world), news, dropped)
    });
    assert_eq!(ours, theirs, "{context}");
    skipping::firings_in_bulk(world) - in_bulk
}

#[test]
fn on_random_shops() {
    let mut strides = 0;
    for seed in seeds(500) {
        let (text, is_metered) = (shop(&mut Rng::with_seed(seed)), seed % 3 == 2);
        let program = if is_metered { metered(&compile(&text)) } else { compile(&text) };
        // Lots decide which of two flows gets the last of a real pool, and a count is only of the firings that are sure.
        let has_lots = text.contains("any drain buy") && text.matches("\ndust -").count() > 1;
        let policy = if has_lots { Policy::Ordered } else { POLICIES[seed as usize % 2] };
        let options = Options::default().policy(policy).event_capacity(50);
        let (mut world, context) = (World::new(&program, options).unwrap(), format!("seed {seed}:\n{text}"));
        if seed % 7 == 0 {
            world.watch(BUY).unwrap();
        }
        world.mute_events(seed % 11 == 10);
        if seed % 5 == 0 {
            let before = world.try_clone().unwrap();
            world.begin().unwrap();
            let counted = world.count_firings(BUY, &[], 1_500).unwrap();
            assert_eq!(world.fire(BUY, 1_500).unwrap().count, counted, "{context}");
            world.undo().unwrap();
            assert_eq!(first_difference(&world, &before), None, "{context}");
        }
        for most in [40, 1_500] {
            strides += u32::from(assert_agree(&mut world, BUY.into(), &[], most, &context) > 0);
            world.step().unwrap();
        }
    }
    assert!(strides >= seeds(400).count() as u32 / 2, "only {strides} calls have taken a stride");
}

#[test]
fn on_random_models() {
    let mut strides = 0;
    // With dice, a count is of the firings that are sure.
    let sure = |shape: Shape| shape.without(Features::DICE | Features::RANDOM_GATES);
    for_each_seed(80, |seed| sure(Shape::varied(seed)), |case| strides += counts_agree(case));
    for_each_seed(120, |seed| sure(Shape::game(seed)), |case| strides += counts_agree(case));
    for_each_seed(
        30,
        |seed| sure(Shape::game(seed).with(Features::HUGE)),
        |case| strides += counts_agree(case),
    );
    assert!(strides >= 30, "only {strides} calls have taken a stride");
}

/// Gives how many calls took a stride.
fn counts_agree(case: &Case) -> u32 {
    let program = if case.seed % 3 == 2 { metered(&case.program) } else { case.program.clone() };
    let mut world = World::new(&program, case.options.policy(POLICIES[0])).unwrap();
    let (mut player, mut strides) = (case.player(), 0);
    for _ in 0..6 {
        for action in player.actions(&world) {
            match action {
                Action::Fire(target, arguments, _) => {
                    strides += u32::from(assert_agree(&mut world, target, &arguments, 150, "the world") > 0)
                }
                // Full pools let the firings go on.
                Action::Set(pool, amount) => _ = world.set(pool, amount * 50),
                _ => _ = action.apply(&mut world),
            }
        }
        world.step().unwrap();
    }
    strides
}

/// Counts and fires as many as it can, of which all but a few must be taken in bulk.
#[track_caller]
fn assert_quick(program: &Program, button: &str, expected: u32) -> World {
    let mut world = World::new(program, Options::default()).unwrap();
    let target = world.locate(button).unwrap();
    assert_eq!(world.count_firings(target, &[], u32::MAX), Ok(expected));
    let in_bulk = skipping::firings_in_bulk(&world);
    assert_eq!(world.fire(target, u32::MAX).unwrap().count, expected);
    let singles = u64::from(expected) - (skipping::firings_in_bulk(&world) - in_bulk);
    assert!(singles < 100, "{singles} firings were taken one by one");
    world
}

#[test]
fn a_constant_price_is_quick_however_it_is_written() {
    let buttons = [
        "user converter buy  gold -7-> buy  buy --> owned",
        "user converter buy  gold -3 + 4 * level-> buy  buy --> owned  gold .> 6.> buy",
        "user action buy { gold -7-> drain  source --> owned }",
        "user action buy { require gold >= 7  let price = 7 * level  gold -price-> drain  source --> owned }",
        "user action buy { gold -7 + 0 * owned-> drain  source --> owned  source --> queue }",
        "action pay { gold -7-> drain }  user action buy { do pay  source --> owned }",
    ];
    for (button, kind) in buttons.into_iter().flat_map(|it| [(it, "pool"), (it, "real pool")]) {
        let program = compile(&format!(
            "{kind} gold at 700000005  pool owned  pool level at 1  delay queue by 9  {button}
             assert sane : owned >= 0 \"mad\"  end poor : gold < 0 \"poor\""
        ));
        assert_quick(&program, "buy", 100_000_000);
        let world = assert_quick(&metered(&program), "buy", 100_000_000);
        for period in [Period::Running, Period::LastFiring] {
            let spent = world.total(Node::from_path("gold"), period).unwrap().spent;
            assert_eq!(spent.whole(), 700_000_000, "{button}");
        }
    }
}

#[test]
fn a_row_of_a_table_whose_price_does_not_grow_is_quick() {
    let text = "table wares = \"wares.csv\"  pool gold at 15000001
        for ware in wares {
          pool owned[ware]
          user action buy[ware] {
            gold -ceil(ware.price * (1 + ware.growth) ^ owned[ware])-> drain  source --> owned[ware]
          }
        }";
    let program = compile_with(text, &[("wares.csv", "ware,price,growth\nseed,15,0%\nfarm,15,10%\n")]);
    assert_quick(&program, "buy.seed", 1_000_000);
    let mut world = World::new(&program, Options::default()).unwrap();
    assert_agree(&mut world, Node::from_path("buy.farm").into(), &[], u32::MAX, text);
}

#[test]
fn what_is_free_can_be_had_as_often_as_is_asked() {
    let bodies = ["", "source --> ore", "set ore = ore + 2", "any source -3-> cup", "source -0.1-> dust"];
    for body in bodies {
        let text = format!("pool ore  pool cup max 7  real pool dust  user action buy {{ {body} }}");
        assert_quick(&compile(&text), "buy", u32::MAX);
    }
}

#[test]
fn so_it_can_with_dice_or_a_trigger() {
    for rest in ["{ source -1..6-> ore }", "{ source --> ore }  source echo  echo --> ore  buy .*.> echo"] {
        let mut world = start(&format!("pool ore  user action buy {rest}"));
        assert_eq!(world.count_firings(BUY, &[], u32::MAX), Ok(u32::MAX), "{rest}");
    }
}

#[test]
#[cfg_attr(debug_assertions, ignore = "it takes ten million firings")]
fn a_count_of_firings_that_never_repeat_has_an_end() {
    let mut world = start("pool side  user action buy { set side = 1 - side }");
    assert_eq!(world.count_firings(BUY, &[], u32::MAX), Ok(MOST_SINGLE_FIRINGS));
}

#[test]
fn a_count_stops_at_an_end_a_max_and_a_limit() {
    let buy = "user action buy { source -3-> ore }";
    assert_quick(
        &compile(&format!("pool ore  {buy}  end rich : ore >= 1000000000 \"rich\"")),
        "buy",
        333_333_334,
    );
    assert_quick(&compile(&format!("pool ore max 1000000000  {buy}")), "buy", 333_333_333);
    assert_quick(
        &compile("pool ore  user action buy { require ore < 123456789  source --> ore }"),
        "buy",
        123_456_789,
    );
    assert_eq!(start(&format!("pool ore  {buy}")).count_firings(BUY, &[], 0), Ok(0));
}

#[test]
fn an_assertion_that_is_false_only_on_the_way_is_reported_by_firing_and_not_by_counting() {
    let mut world =
        start("pool ore  user action buy { source --> ore }  assert lucky : ore != 1234567 \"unlucky\"");
    assert_eq!(world.count_firings(BUY, &[], u32::MAX), Ok(u32::MAX));
    assert_eq!((world.faults(), events(&mut world).len()), (Faults::empty(), 0));
    assert_eq!(world.fire(BUY, u32::MAX).unwrap().count, u32::MAX);
    assert_eq!((world.faults(), events(&mut world).len()), (Faults::ASSERTION, 1));
}

#[test]
fn a_stride_goes_through_a_crowd_only_where_that_pays() {
    let in_bulk = |check: &str, times: u32| {
        let mut world = start(&format!(
            "Hut {{ pool beds at 1  assert made : beds > 0 \"bare\" }}  pool huts of Hut at 5000
             pool gold at 1000000  user action buy {{ gold --> drain }}  end over : {check} \"over\""
        ));
        assert_eq!(world.fire(BUY, times).unwrap().count, times);
        skipping::firings_in_bulk(&world)
    };
    assert_eq!(in_bulk("gold < 0", 20), 18);
    assert_eq!(in_bulk("gold < 0 || sum(huts.beds) == 0", 20), 0);
    assert_eq!(in_bulk("gold < 0 || sum(huts.beds) == 0", 1_000_000), 999_998);
}

#[test]
fn a_watch_hears_of_each_firing_unless_they_are_thousands() {
    for (gold, is_merged) in [(500, false), (1_000_000, true)] {
        let mut world = start(&format!("pool gold at {gold}  user action buy {{ gold --> drain }}"));
        world.watch(Node::from_path("gold")).unwrap();
        assert_eq!(world.count_firings(BUY, &[], u32::MAX), Ok(gold));
        assert_eq!(world.poll_event(), None);
        world.fire(BUY, u32::MAX).unwrap();
        let events = events(&mut world);
        assert!(matches!(events.last().unwrap().kind, EventKind::Changed { new: 0, .. }));
        assert!(if is_merged { events.len() < 5 } else { events.len() == 500 }, "{}", events.len());
    }
}

#[test]
fn a_real_total_of_the_last_call_is_rounded_as_by_single_firings() {
    let program = metered(&compile("real pool dust  user action buy { source -0.1-> dust }"));
    let (mut world, dust) = (World::new(&program, Options::default()).unwrap(), Node::from_path("dust"));
    world.fire(BUY, 1_000_000).unwrap();
    let sum = (0..1_000_000).fold(0.0, |sum, _| sum + 0.1);
    for period in [Period::Running, Period::LastFiring] {
        assert_eq!(world.total(dust, period).unwrap().earned.big().to_f64(), sum);
    }
}

#[test]
fn a_count_has_the_errors_of_a_firing() {
    let mut world = start("pool gold  user action buy(n in 1..3) { gold -n-> drain }");
    let gold = Node::from_path("gold");
    assert_eq!(world.count_firings(gold, &[], 99), Err(Error::NotUser(gold)));
    assert_eq!(world.count_firings(BUY, &[], 99), Err(Error::ArgumentCount { node: BUY, expected: 1 }));
    assert_eq!(world.count_firings(BUY, &[4.into()], 99), Err(Error::BadArgument { node: BUY, index: 0 }));
}

#[test]
fn only_the_first_count_allocates() {
    for seed in seeds(100) {
        let text = shop(&mut Rng::with_seed(seed));
        let mut world = World::new(&metered(&compile(&text)), Options::default()).unwrap();
        world.count_firings(BUY, &[], 0).unwrap();
        let counted = allocation_counter::measure(|| _ = world.count_firings(BUY, &[], 300).unwrap());
        assert_eq!(counted.count_total, 0, "{text}");
    }
}
