//! Small models that are dense in real flows, lookups and folds. The rules themselves are in `rules/`.

use allocation_counter::measure;
use fastrand::Rng;
use micromach::{Node, Options, World};
use micromach_testkit::{Case, Shape, compile, compile_with, first_difference, seeds};

use crate::agreement::steps_agree;
use crate::support::POLICIES;

const LEVELS: [(&str, &str); 1] = [("levels.csv", "key,value\n-2,1\n0,0.1\n1,3\n2,0.25\n7,40000\n90,1e40\n")];

/// Several of them equal one another, or a sum of others, only within the tolerance.
const NUMBERS: [&str; 12] = [
    "0",
    "0.1",
    "0.2",
    "0.3",
    "0.30000000000000004",
    "0.7",
    "1",
    "2.9999999999999996",
    "3",
    "7.5",
    "1e16",
    "1e400",
];

/// `#` is one of the numbers, `@` a node in scope, and `?` a digit.
const RATES: [&str; 14] = [
    "#",
    "#",
    "#",
    "?",
    "#|2",
    "@ / 3",
    "0.1 * (0..3)",
    "1 / @",
    "levels[@ - 1].value",
    "mod(now + @, ?) / 2",
    "mod(7, @)",
    "half(@) + half(0..2)",
    "if(@ >= #, #, 0.1)",
    "[1, 0.5, @][mod(now, 4) - 0.5]",
];

/// `~` is an instance pool in scope, and `&` one of its members.
const FOLDS: [&str; 7] = [
    "sum(~.&) / 9",
    "sum(levels[~.&].value)|3",
    "product(min(~.&, 1.5))",
    "least(~.& / 2)|2",
    "greatest(m in ~ if 3 / m.& > 1 : levels[m.&].value)",
    "sum(m in ~ if m.& : sum(n in ~ if n.& < m.& : 0.1))",
    "greatest(m in ~ : half(m.& * (0..1)))",
];

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn fill(rng: &mut Rng, template: &str, pools: &[&str], inner: &str) -> String {
    let fill = |letter: char| match letter {
        '#' => pick(rng, &NUMBERS).to_owned(),
        '@' => pick(rng, pools).to_owned(),
        '?' => rng.u32(1..10).to_string(),
        '~' => inner.to_owned(),
        '&' => pick(rng, &["a", "w"]).to_owned(),
        _ => letter.to_string(),
    };
    template.chars().map(fill).collect()
}

/// The members of one scope, which may have an instance pool and `ref`s to pools further out.
fn scope(rng: &mut Rng, refs: &[&str], inner: Option<&str>) -> String {
    let pools = [&["a", "b", "w"], refs].concat();
    let (mut text, when) = (String::new(), ["", "auto", "auto", "user"]);
    for (kind, name) in [("real pool", "a"), ("real pool", "b"), ("pool", "w")] {
        let options: &[&str] = match (name, refs) {
            ("w", _) => &["at ?", "at ? max 9"],
            ("b", [_, ..]) => &["at (x / 3) max (w + #)", "at (# * x)", "at #"],
            _ => &["at #", "at # min -0.1", "at 0.1 max (0.1 + #)", "at ? max (# / w)", "at ? add 0.5"],
        };
        let (when, how) = (pick(rng, &when), pick(rng, &["", "all", "push", "push all"]));
        let options = pick(rng, options);
        text += &format!("{when} {how} {kind} {name} {}\n", fill(rng, options, &pools, ""));
    }
    for kind in ["any source s", "all source t", "drain d", "all drain e", "converter c", "gate g"] {
        text += &format!("{} {kind}\n", pick(rng, &when));
    }
    let members = inner.map_or(Vec::new(), |inner| vec![format!("{inner}.a"), format!("{inner}.w")]);
    let holders: Vec<_> = pools.iter().copied().chain(members.iter().map(String::as_str)).collect();
    let origins = [&holders[..], &["s", "t", "c", "g"]].concat();
    let targets = [&holders[..], &["d", "e", "c", "g"]].concat();
    for _ in 0..rng.u32(3..10) {
        let (origin, target) = (pick(rng, &origins), pick(rng, &targets));
        let is_inside = origin.contains('.') || target.contains('.');
        let rates: &[&str] = if inner.is_some() && !is_inside && rng.u32(..4) == 0 { &FOLDS } else { &RATES };
        let rate = pick(rng, rates);
        if origin != target || holders.contains(&origin) {
            text += &format!("{origin} -{}-> {target}\n", fill(rng, rate, &pools, inner.unwrap_or_default()));
        }
    }
    text + &format!(
        "{} .*.> {}\n",
        pick(rng, &["a", "b", "s", "t", "d", "e", "c"]),
        pick(rng, &["b", "t", "d"])
    )
}

fn economy(seed: u64) -> Case {
    let rng = &mut Rng::with_seed(seed);
    let mut text = "table levels = \"levels.csv\"  let half(x) = (x + x) / 4\n".to_owned();
    let depth = seed % 3;
    text += &scope(rng, &[], (depth > 0).then_some("ts"));
    if depth > 0 {
        let (count, members) =
            (pick(rng, &["1", "3", "11"]), scope(rng, &["x"], (depth > 1).then_some("us")));
        let life = pick(rng, &["", "", "real pool self at 1.2  self -0.3-> d"]);
        let inner = if depth > 1 { "pool us of U(x, a) at 2 max 3" } else { "" };
        text += &format!(
            "pool ts of T(a) at {count} max 12  s -1|4-> ts\nT(ref x) {{\n{members}{life}\n{inner} }}\n"
        );
    }
    if depth > 1 {
        text += &format!("U(ref x, ref y) {{\n{} }}\n", scope(rng, &["x", "y"], None));
    }
    let (program, options) =
        (compile_with(&text, &LEVELS), Options::default().seed(seed).event_capacity(1 << 15));
    Case { seed, shape: Shape::EVERYTHING, text, files: Vec::new(), program, options }
}

fn for_each_economy(count: u64, check: impl Fn(&Case)) {
    for case in seeds(count).map(economy) {
        let check = std::panic::AssertUnwindSafe(|| check(&case));
        assert!(
            std::panic::catch_unwind(check).is_ok(),
            "{}\nMICROMACH_SEED={} failed",
            case.text,
            case.seed
        );
    }
}

#[test]
fn the_engine_agrees_with_the_reference() {
    for_each_economy(90, |case| steps_agree(case, 10));
}

#[test]
fn steps_and_firings_allocate_nothing() {
    for_each_economy(24, |case| {
        for policy in POLICIES {
            let mut world = case.world(policy);
            let paths =
                ["a", "b", "s", "t", "d", "e", "c"].map(|name| [name.to_owned(), format!("ts[1].{name}")]);
            let buttons: Vec<_> = paths.iter().flatten().filter_map(|path| world.locate(path).ok()).collect();
            let counted = measure(|| {
                for _ in 0..6 {
                    world.step().unwrap();
                    buttons.iter().for_each(|&button| _ = world.fire(button, 1));
                }
            });
            assert_eq!(counted.count_total, 0, "under {policy:?}");
        }
    });
}

#[test]
fn many_firings_round_as_they_would_one_by_one() {
    for text in [
        "real pool a  user source buy  buy -0.1-> a",
        "real pool a at 400.05  user all drain buy  a -0.1-> buy",
        "real pool a at 9007199254740000  pool b at 9000  user push pool buy at 9000  buy --> a",
        "pool a  pool b  user source buy  buy --> a  buy -[1, 2, 5][a / 1000]-> b",
        "pool a  pool b  user source buy  buy --> a  buy -mod(a, 700)-> b",
    ] {
        let [mut bulk, mut single] =
            [(); 2].map(|()| World::new(&compile(text), Options::default()).unwrap());
        let count = bulk.fire(Node::from_path("buy"), 5000).unwrap().count;
        assert_eq!(
            count,
            (0..5000).map(|_| single.fire(Node::from_path("buy"), 1).unwrap().count).sum::<u32>()
        );
        assert_eq!(first_difference(&bulk, &single), None, "{text}");
    }
}

#[test]
fn advance_skips_timers_dates_and_the_time_between_actions() {
    let program = compile(
        "pool gold  timer boost at 5000  real pool fame at 2.5  auto source dig
         dig -if(boost > 0, 3, 1) * floor(fame)-> gold
         auto source event  event -7-> gold  gold .mod(now, 20000) >= 15000.> event
         pool days  auto action payday every 10000 { source --> days }
         user action spend { gold --> drain }
         end over : now >= 100000 \"over\"",
    );
    let mut world = World::new(&program, Options::default()).unwrap();
    assert_eq!(world.advance(1 << 40, 2000), Ok(100_000));
    let values = ["gold", "days"].map(|path| world.get(Node::from_path(path)).unwrap());
    assert_eq!(values, [5000 * 6 + 95_000 * 2 + 25_000 * 7, 10]);
}
