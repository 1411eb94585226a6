//! A quote tells what firing would take and give, changes nothing, and reveals no draw.

use std::collections::HashMap;

use micromach::tooling::graph::{FlowId, Graph, NodeId};
use micromach::tooling::model;
use micromach::tooling::number::{Real, Value};
use micromach::tooling::reading::{self, Row, State};
use micromach::tooling::reference::{self, Mover, Observer};
use micromach::{
    Amount, Argument, Error, Instance, Kind, Node, Options, Policy, QuoteLine, Range, Target, World,
};
use micromach_testkit::{Action, Case, Features, Shape, compile, for_each_seed, metered};

use crate::support::{POLICIES, events};

fn world(text: &str) -> World {
    World::new(&compile(text), Options::default()).unwrap()
}

/// A quote in words, such as `2 (`gold` lacks 5): gold -30, gems +6..36`.
fn quoted(world: &mut World, button: &str, times: u32) -> String {
    let (program, button) = (world.program().clone(), world.locate(button).unwrap());
    let quote = world.quote(button, &[], times).unwrap();
    let side = |sign: char, range: Range| match range.most {
        Some(most) if most.big() == 0.into() => String::new(),
        Some(most) if most == range.least => format!(" {sign}{most}"),
        Some(most) => format!(" {sign}{}..{most}", range.least),
        None => format!(" {sign}{}..", range.least),
    };
    let line = |it: &QuoteLine| {
        format!("{}{}{}", program.path(it.pool).unwrap(), side('-', it.taken), side('+', it.given))
    };
    let refusal = quote.refusal.map_or(String::new(), |it| format!(" ({})", program.explain_refusal(it)));
    format!("{}{refusal}: {}", quote.count, quote.lines.iter().map(line).collect::<Vec<_>>().join(", "))
}

/// Each case is how often `b` is fired, and its quote. That is the same for every seed.
#[track_caller]
fn expect(text: &str, cases: &[(u32, &str)]) {
    let program = compile(text);
    for (seed, program) in [(1, &program), (2, &program), (3, &metered(&program))] {
        let mut world = World::new(program, Options::default().seed(seed)).unwrap();
        for &(times, quote) in cases {
            assert_eq!(quoted(&mut world, "b", times), quote, "{times} of\n{text}");
        }
    }
}

#[test]
fn a_rising_price_is_counted_beyond_what_can_be_afforded() {
    for button in [
        "user action b { gold -10 + 5 * owned-> drain  source --> owned }",
        "user converter b  gold -10 + 5 * owned-> b  b --> owned",
    ] {
        expect(
            &format!("pool gold at 30  pool owned  {button}"),
            &[
                (0, "0: "),
                (1, "1: gold -10, owned +1"),
                (2, "2: gold -25, owned +2"),
                (4, "2 (`gold` lacks 15): gold -70, owned +4"),
                (1_000, "2 (`gold` lacks 15): gold -2507500, owned +1000"),
            ],
        );
        expect(
            &format!("pool gold  pool owned  {button}"),
            &[(1, "0 (`gold` lacks 10): gold -10, owned +1")],
        );
    }
}

#[test]
fn a_locked_or_full_button_has_its_price() {
    expect(
        "pool gold at 9  pool level  user action b { require level > 2  gold -4-> drain }",
        &[(2, "0 (`require level > 2` is not met): gold -8")],
    );
    expect(
        "pool gold at 9  pool level  user all drain b  gold -4-> b  level .> 2.> b",
        &[(1, "0 (the condition `level > 2` is false): gold -4")],
    );
    expect(
        "pool gold at 99  pool towers of T max 1  T { pool hp }  user converter b  gold -4-> b  b --> towers",
        &[(3, "1 (`towers` has no room for 1 more): gold -12, towers +3")],
    );
    expect(
        "pool gold at 7  user drain b  gold -5-> b",
        &[(2, "2: gold -7"), (3, "2 (`gold` lacks 5): gold -12")],
    );
    expect(
        "pool gems at 1  pool gold  user action b { try { gems --> drain } else { gold -50-> drain } }",
        &[(3, "1 (`gold` lacks 50): gems -1, gold -100")],
    );
}

#[test]
fn lines_are_gross_and_cover_the_waves() {
    expect(
        "pool gold at 50  pool level at 3  pool fame
         user action b { gold -20-> drain  source -5-> gold  set level = 0 }
         source cheer  cheer -2-> fame  b .*.> cheer",
        &[(2, "2: gold -40 +10, level -3, fame +4"), (3, "3: gold -60 +15, level -3, fame +6")],
    );
    expect(
        "pool left  pool right  user source b  gate split  b -3-> split  split --> left  split --> right",
        &[(1, "1: left +2, right +1")],
    );
}

#[test]
fn a_rate_sees_that_its_button_is_active() {
    expect(
        "pool gold at 9  user all drain b  gold -3 * (active b)-> b",
        &[(1, "1: gold -3"), (2, "2: gold -6")],
    );
}

#[test]
fn a_line_names_its_instance() {
    let mut world = world(
        "pool gold  pool towers of T(gold) at 2
         T(ref gold) { pool self at 1  user converter sell  self --> sell  sell -25-> gold }",
    );
    assert_eq!(quoted(&mut world, "towers[2].sell", 1), "1: gold +25, towers -1, towers.self -1");
    let sell = world.locate("towers[2].sell").unwrap();
    let quote = world.quote(sell, &[], 2).unwrap();
    assert_eq!(quote.count, 1);
    assert_eq!(quote.lines.iter().map(|line| line.instance).collect::<Vec<_>>(), [None, None, sell.instance]);
}

#[test]
fn dice_are_ranges() {
    expect(
        "pool gems at 25  pool gold  pool swords
         user action b { gems -10-> drain  source -roll(2, 6)-> gold  if chance(10%) { source --> swords } }",
        &[
            (1, "1: gems -10, gold +2..12, swords +0..1"),
            (3, "2 (`gems` lacks 5): gems -30, gold +6..36, swords +0..3"),
        ],
    );
    expect(
        "pool gold  user action b { if chance(0.5) { source --> gold } else { source -3-> gold } }",
        &[(10, "10: gold +10..30")],
    );
    expect("pool gold at 20  user all drain b  gold -1..6-> b", &[(5, "3 (`gold` lacks 4): gold -5..30")]);
    expect("pool health at 20  user action b { any health -1..6-> drain }", &[(10, "10: health -4..20")]);
    expect(
        "pool keys at 5  pool common  pool rare  user converter b  random gate loot
         keys --> b  b -2-> loot  loot -9-> common  loot -1-> rare",
        &[(2, "2: keys -2, common +0..4, rare +0..4")],
    );
    expect(
        "pool gems at 1600  pool pity  pool heroes of Hero  Hero { pool power }
         user action b {
           gems -160-> drain
           if chance(0.01 + pity / 50) { new it in heroes  set it.power = roll(3, 6)  reset pity } else { source --> pity }
         }",
        &[(1, "1: gems -160, pity +0..1, heroes +0..1")],
    );
    expect(
        "pool kills  pool foes of Foe at 2  Foe { pool health at 9 }
         user action b { pick foe in foes by 1..100 { foe.health -3-> drain  source --> kills } }",
        &[(1, "1: kills +1, foes.health -0..3, foes.health -0..3")],
    );
    expect(
        "real pool gold  user action b { source -abs(1 / (0..1))-> gold }",
        &[(1, "0 (`b` is not sure to succeed): gold +0..")],
    );
}

#[test]
fn what_cannot_be_followed_is_unsure() {
    let (army, drill) = (
        "pool gold at 9  pool units of Unit  Unit(in skill) { pool skill }",
        "for it in units { source --> it.skill }",
    );
    let (hire, anything) = ("gold -1..2-> drain  source -200-> units", "gold -0.. +0.., units -0.. +0..");
    expect(
        &format!("{army}  user action b {{ {hire}  {drill} }}"),
        &[(1, &format!("0 (`b` is not sure to succeed): {anything}"))],
    );
    expect(
        &format!("{army}  user action b {{ {hire} }}  action c {{ {drill} }}  b .*.> c"),
        &[(1, &format!("1: {anything}")), (9, &format!("1 (`b` is not sure to succeed): {anything}"))],
    );
}

#[test]
fn lots_are_ranges_too() {
    let text = "pool cake at 1  pool ann  pool bob  user source b  cake --> ann  cake --> bob  b .*.> ann  b .*.> bob";
    expect(text, &[(1, "1: cake -0..1, ann +0..1, bob +0..1")]);
    let mut world = World::new(&compile(text), Options::default().policy(Policy::Ordered)).unwrap();
    assert_eq!(quoted(&mut world, "b", 1), "1: cake -1, ann +1");
}

#[test]
fn prices_may_be_real_or_huge() {
    expect(
        "real pool cookies at 1e400  real pool dust  user action b { cookies -2e399-> drain  source -0.25-> dust }",
        &[(2, "2: cookies -4e399, dust +0.5")],
    );
    let mut world = world("pool gold  user all drain b  gold -1e30-> b");
    let quote = world.quote(Node::from_path("b"), &[], 1).unwrap();
    assert_eq!((quote.count, quote.lines[0].taken.most.unwrap().big().to_f64()), (0, 1e30));
    for flows in ["gold -5-> b  gems -1e30-> b", "gems -1e30-> b  gold -5-> b"] {
        let mut world = self::world(&format!("pool gold  pool gems  user all drain b  {flows}"));
        assert_eq!(world.quote(Node::from_path("b"), &[], 1).unwrap().lines[0].taken.least, 5.into());
    }
}

/// One by one, these would take hours.
#[test]
fn billions_at_a_constant_price_are_taken_together() {
    for button in
        ["user action b { gold -3-> drain  source --> hats }", "user converter b  gold -3-> b  b --> hats"]
    {
        let model = |gold: i64| format!("pool gold at {gold}  pool hats  {button}");
        expect(&model(1 << 40), &[(4_000_000_000, "4000000000: gold -12000000000, hats +4000000000")]);
        expect(&model(31), &[(4_000_000_000, "10 (`gold` lacks 2): gold -12000000000, hats +4000000000")]);
    }
    let loot =
        "pool gold at 3_000_000_001  pool gems  user action b { gold -3-> drain  source -roll(2, 6)-> gems }";
    expect(
        loot,
        &[(2_000_000_000, "1000000000 (`gold` lacks 2): gold -6000000000, gems +4000000000..24000000000")],
    );
    assert_eq!(world(loot).count_firings(Node::from_path("b"), &[], u32::MAX), Ok(1_000_000_000));
}

#[test]
fn billions_on_credit_at_a_rising_price_get_a_range() {
    let mut world =
        world("pool gold  pool owned  user action b { gold -1 + owned-> drain  source --> owned }");
    let quote = world.quote(Node::from_path("b"), &[], 2_000_000_000).unwrap();
    let (price, [gold, owned]) = (2_000_000_001_000_000_000, quote.lines) else { panic!("{quote:?}") };
    assert!(gold.taken.least.whole() <= price && gold.taken.most.is_none_or(|most| most.whole() >= price));
    assert_eq!(owned.given, Range { least: 2_000_000_000.into(), most: Some(2_000_000_000.into()) });
}

#[test]
fn a_bad_call_is_an_error() {
    let mut world = world(
        "pool gold  user action b(n in 1..3) { source -n-> gold }  user action c(n in 1..3) { source -roll(n, 6)-> gold }",
    );
    assert!(matches!(world.quote(Node::from_path("gold"), &[], 1), Err(Error::NotUser { .. })));
    for (node, times) in
        ["b", "c"].map(Node::from_path).into_iter().flat_map(|it| [(it, 1), (it, 2), (it, 999)])
    {
        assert_eq!(world.quote(node, &[], times), Err(Error::ArgumentCount { node, expected: 1 }));
        assert_eq!(world.quote(node, &[4.into()], times), Err(Error::BadArgument { node, index: 0 }));
        assert_eq!(world.quote(node, &[3.into()], times).unwrap().count, times);
    }
}

#[test]
fn on_random_models() {
    for shape in [Shape::varied, Shape::game] {
        for_each_seed(100, |seed| shape(seed).with(Features::USERS), play_with_quotes);
    }
}

fn play_with_quotes(case: &Case) {
    let policy = POLICIES[case.seed as usize % 2];
    let (mut world, mut unquoted, mut player) = (case.world(policy), case.world(policy), case.player());
    let is_certain =
        policy == Policy::Ordered && !case.shape.features.intersects(Features::DICE | Features::RANDOM_GATES);
    for step in 0..12 {
        for action in player.actions(&world) {
            let button = match action {
                Action::Fire(target, arguments, _) => Some((target, arguments.to_vec())),
                Action::Activate(target) => Some((target, Vec::new())),
                _ => None,
            };
            if let Some((target, arguments)) = button {
                let is_in_transaction = step % 3 == 0;
                is_in_transaction.then(|| world.begin().unwrap());
                check_quote(&mut world, target, &arguments, [1, 1, 2, 4, 1, 7][step % 6], is_certain);
                is_in_transaction.then(|| world.commit().unwrap());
            }
            assert_eq!(action.apply(&mut world), action.apply(&mut unquoted));
        }
        assert_eq!(world.step(), unquoted.step());
        assert_eq!((world.state_hash(), world.faults()), (unquoted.state_hash(), unquoted.faults()));
        assert_eq!(events(&mut world), events(&mut unquoted));
    }
}

fn check_quote(world: &mut World, target: Target, arguments: &[Argument], times: u32, is_certain: bool) {
    let quote_of = |world: &mut World| {
        world.quote(target, arguments, times).map(|it| (it.count, it.refusal, it.lines.to_vec()))
    };
    let Ok(quote @ (count, refusal, _)) = &quote_of(world) else { return };
    let call = format!("{times} of {}: {quote:?}", world.program().path(target.node).unwrap());
    let counted = allocation_counter::measure(|| _ = world.quote(target, arguments, times));
    assert_eq!(counted.count_total, 0, "{call}");
    assert_eq!(refusal.is_none(), *count == times, "{call}");
    assert_eq!(world.count_firings(target, arguments, times), Ok(*count), "{call}");
    let sure_lines = world.quote(target, arguments, *count).unwrap().lines.to_vec();

    for seed in 1..=2 {
        let mut copy = world.try_clone().unwrap();
        reference::reseed(&mut copy, seed);
        // Of several pools that lack, a lot picks the one to blame.
        let (other_count, _, other_lines) = quote_of(&mut copy).unwrap();
        assert_eq!((other_count, &other_lines), (*count, &quote.2), "{call}");

        let mut trial = copy.try_clone().unwrap();
        let firing = trial.fire_with(target, arguments, times).unwrap();
        assert!(firing.count >= *count, "{call} but {firing:?}");
        if is_certain {
            assert_eq!((firing.count, firing.refusal), (*count, *refusal), "{call}");
            assert!(
                sure_lines.iter().flat_map(|it| [it.taken, it.given]).all(|it| it.most == Some(it.least)),
                "{call}"
            );
        }
        let (times, lines) = if firing.count == times { (times, &quote.2) } else { (*count, &sure_lines) };
        check_lines(&mut copy, (target, arguments, times), lines);
    }
}

type Place = (Node, Option<Instance>);

/// Fires, and holds each pool's change and what the reference sees move to the lines.
fn check_lines(
    world: &mut World,
    (target, arguments, times): (Target, &[Argument], u32),
    lines: &[QuoteLine],
) {
    let (program, before) = (world.program().clone(), amounts(world));
    let mut moves = Moves { graph: &model::compiled(&program).graph, sums: HashMap::new() };
    assert_eq!(reference::fire(world, target, arguments, times, &mut moves).unwrap().count, times);
    let after = amounts(world);
    for (place, &old) in &before {
        let line = lines.iter().find(|line| (line.pool, line.instance) == *place);
        let number = |amount: Amount| amount.big().to_f64();
        let bounds = |range: Range| [number(range.least), range.most.map_or(f64::INFINITY, number)];
        let [taken, given] = line.map_or([[0.0; 2]; 2], |line| [line.taken, line.given].map(bounds));
        let (moved, pool) =
            (moves.sums.get(place).copied().unwrap_or_default(), program.node(place.0).unwrap());
        let size = [old, moved[0], moved[1]].into_iter().fold(0.0, |size, it| it.abs().max(size));
        let check = |what: &str, number: f64, [least, most]: [f64; 2]| {
            let is_within = (least - 1e-12 * size..=most + 1e-12 * size).contains(&number) || size > 1e300;
            assert!(
                is_within,
                "{} {what} {number} by {times} of {}, not {line:?}",
                pool.path(),
                program.path(target.node).unwrap()
            );
        };
        after
            .get(place)
            .inspect(|&new| check("changed by", new - old, [given[0] - taken[1], given[1] - taken[0]]));
        // An observer is not told of every instance that ends.
        if pool.definition().is_none() {
            check("lost", moved[0], taken);
            check("gained", moved[1], given);
        }
    }
    assert!(lines.iter().all(|line| before.contains_key(&(line.pool, line.instance))), "{lines:?}");
}

fn amounts(world: &World) -> HashMap<Place, f64> {
    let (model, state) = (model::compiled(world.program()), reading::state(world));
    let pools = model.graph.nodes.entries().filter(|(_, node)| matches!(node.kind, Kind::Pool | Kind::Delay));
    let places = pools.flat_map(|(id, node)| state.rows(node.table).map(move |row| (id, node.handle, row)));
    places
        .map(|(id, handle, row)| {
            ((Node::from_bits(handle), state.instance(row)), state.number_in(model, id, row).as_real())
        })
        .collect()
}

/// What has left each node, and arrived.
struct Moves<'a> {
    graph: &'a Graph,
    sums: HashMap<Place, [f64; 2]>,
}

impl Moves<'_> {
    fn add(&mut self, state: &State, ends: [Option<(NodeId, Row)>; 2], amount: f64) {
        for (side, end) in ends.into_iter().enumerate() {
            let Some((node, row)) = end.map(|(id, row)| (&self.graph.nodes[id], row)) else { continue };
            let place = (Node::from_bits(node.handle), state.instance(state.around(row, node.table)));
            self.sums.entry(place).or_default()[side] += amount;
        }
    }

    fn add_flow(&mut self, state: &State, flow: FlowId, row: Row, amount: f64) {
        let flow = &self.graph.flows[flow];
        self.add(state, [Some((flow.origin, row)), Some((flow.target, row))], amount);
    }
}

impl Observer for Moves<'_> {
    fn moved(&mut self, state: &State, _: Mover, flow: FlowId, row: Row, amount: u64) {
        self.add_flow(state, flow, row, amount as f64);
    }

    fn moved_real(&mut self, state: &State, _: Mover, flow: FlowId, row: Row, amount: Real) {
        self.add_flow(state, flow, row, amount.to_f64());
    }

    fn action_moved(
        &mut self,
        state: &State,
        _: NodeId,
        from: Option<(NodeId, Row)>,
        to: Option<(NodeId, Row)>,
        amount: Value,
    ) {
        self.add(state, [from, to], amount.as_real());
    }

    fn action_adjusted(&mut self, state: &State, place: (NodeId, Row), change: Value) {
        let ends = if change.sign().is_lt() { [Some(place), None] } else { [None, Some(place)] };
        self.add(state, ends, change.as_real().abs());
    }
}
