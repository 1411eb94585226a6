//! Meters count what the reference sees move, through skipped steps too, and change nothing else.

use std::collections::HashMap;

use micromach::tooling::graph::{FlowId, NodeId};
use micromach::tooling::model;
use micromach::tooling::number::{Binary, Real, Value};
use micromach::tooling::reading::{self, Row, State};
use micromach::tooling::reference::{self, Change, Mover, Observer};
use micromach::tooling::totals::{self, Cause};
use micromach::{Node, Options, Program, World};
use micromach_testkit::{
    Action, Case, Features, Shape, compile, compile_with, first_difference, for_each_seed, metered,
};

use crate::support::POLICIES;

/// Each total that is not 0, as `gold +3 by mine`.
fn accounts(world: &World) -> Vec<String> {
    let graph = &model::compiled(world.program()).graph;
    let lines = graph.meters.iter().filter(|it| totals::total(world, it).is_true()).map(|it| {
        let cause = match it.cause {
            Cause::Flow(flow) if it.is_gain => graph.flows[flow].origin,
            Cause::Flow(flow) => graph.flows[flow].target,
            Cause::Action(action) => action,
        };
        let (sign, total) = (if it.is_gain { '+' } else { '-' }, totals::total(world, it).as_real());
        format!("{} {sign}{total} by {}", graph.node_path(it.pool), graph.node_path(cause))
    });
    lines.collect()
}

fn after_firing(program: &Program, buttons: &[&str]) -> Vec<String> {
    let mut world = World::new(&metered(program), Options::default()).unwrap();
    buttons.iter().for_each(|&button| _ = world.fire(Node::from_path(button), 1).unwrap());
    accounts(&world)
}

#[test]
fn a_set_or_reset_counts_as_its_difference() {
    let program = compile(
        "pool gold at 10 add 1000  real pool dust at 0.5
         user action cheat { set gold = 70  set dust = 2 }  user action ascend { reset gold, dust, gold }",
    );
    assert_eq!(
        after_firing(&program, &["cheat", "ascend"]),
        ["gold +60 by cheat", "dust +1.5 by cheat", "gold -60 by ascend", "dust -1.5 by ascend"]
    );
}

#[test]
fn what_is_undone_does_not_count() {
    let program = compile(
        "pool gold at 10  pool wood
         user action build { gold -4-> drain  wood --> drain }
         user action haggle { try { gold -6-> drain  gold -6-> drain } else { any gold -99-> wood } }",
    );
    assert_eq!(after_firing(&program, &["build", "haggle"]), ["gold -10 by haggle", "wood +10 by haggle"]);
}

#[test]
fn a_chosen_member_is_the_one_at_the_time() {
    let program = compile_with(
        "table items = \"items.csv\"  choice job of items  for i in items { pool stock[i] }
         user action work { source -2-> stock[job]  set job = job.next }",
        &[("items.csv", "item,next\niron,wood\nwood,iron\n")],
    );
    assert_eq!(after_firing(&program, &["work"; 3]), ["stock.iron +4 by work", "stock.wood +2 by work"]);
}

#[test]
fn a_flow_may_end_the_instance_that_chose_its_member() {
    let program = compile_with(
        "table items = \"items.csv\"  for i in items { pool stock[i] }
         Crate { out choice kind of items }  pool crates of Crate at 1
         user action unpack { pick it in crates { crates --> stock[it.kind] } }",
        &[("items.csv", "item\niron\nwood\n")],
    );
    assert_eq!(after_firing(&program, &["unpack"]), ["stock.iron +1 by unpack"]);
}

#[test]
fn a_full_meter_is_no_fault() {
    let program = compile("auto source s  pool p  auto drain d  s -4e18-> p  p -4e18-> d");
    let mut world = World::new(&metered(&program), Options::default()).unwrap();
    (0..5).for_each(|_| world.step().unwrap());
    let meter = &model::compiled(world.program()).graph.meters[0];
    assert_eq!((totals::total(&world, meter).as_whole(), world.faults().is_empty()), (Some(i64::MAX), true));
}

/// What the reference has moved, by cause, pool, and whether it is a gain.
struct Seen<'a> {
    program: &'a Program,
    totals: HashMap<(Cause, NodeId, bool), Value>,
    /// The actions and pools for which that is not all.
    overwritten: Vec<(Cause, NodeId)>,
}

impl Seen<'_> {
    fn add(&mut self, cause: Cause, ends: [Option<NodeId>; 2], amount: Value) {
        for (pool, is_gain) in ends.into_iter().zip([false, true]).filter_map(|(end, it)| Some((end?, it))) {
            let total = self.totals.entry((cause, pool, is_gain)).or_insert(0.into());
            *total = total.binary(Binary::Add, amount);
        }
    }

    fn add_flow(&mut self, id: FlowId, amount: Value) {
        let flow = &model::compiled(self.program).graph.flows[id];
        self.add(Cause::Flow(id), [Some(flow.origin), Some(flow.target)], amount);
    }
}

impl Observer for Seen<'_> {
    fn moved(&mut self, _: &State, _: Mover, flow: FlowId, _: Row, amount: u64) {
        self.add_flow(flow, (amount as i64).into());
    }

    fn moved_real(&mut self, _: &State, _: Mover, flow: FlowId, _: Row, amount: Real) {
        self.add_flow(flow, amount.into());
    }

    fn action_moved(
        &mut self,
        _: &State,
        action: NodeId,
        origin: Option<(NodeId, Row)>,
        target: Option<(NodeId, Row)>,
        amount: Value,
    ) {
        self.add(Cause::Action(action), [origin, target].map(|end| Some(end?.0)), amount);
    }

    fn action_changed(&mut self, _: &State, action: NodeId, change: Change) {
        if let Change::Set(pool, ..) | Change::Reset(pool, _) = change {
            self.overwritten.push((Cause::Action(action), pool));
        }
    }
}

/// Gives how many totals were above 0.
fn counts_what_the_reference_sees(case: &Case) -> usize {
    let policy = POLICIES[case.seed as usize % 2];
    let (mut plain, mut player) = (case.world(policy), case.player());
    let mut world = World::new(&metered(&case.program), case.options.policy(policy)).unwrap();
    let mut seen = Seen { program: &case.program, totals: HashMap::new(), overwritten: Vec::new() };
    for _ in 0..20 {
        for action in player.actions(&plain) {
            let expected = match action {
                Action::Fire(node, arguments, times) => {
                    reference::fire(&mut plain, node, &arguments, times, &mut seen).map(Some)
                }
                _ => action.apply(&mut plain),
            };
            assert_eq!(action.apply(&mut world), expected);
        }
        assert_eq!(world.step(), reference::step(&mut plain, &mut seen));
    }
    let (ours, theirs) = (model::compiled(world.program()), model::compiled(&case.program));
    for (id, node) in theirs.graph.nodes.entries().filter(|(_, node)| node.holds()) {
        let amounts = |world, model| {
            let state: &State = reading::state(world);
            state.rows(node.table).map(|row| state.number_in(model, id, row)).collect::<Vec<_>>()
        };
        assert_eq!(amounts(&world, ours), amounts(&plain, theirs), "{}", node.name);
    }
    assert_eq!(world.faults(), plain.faults());
    for meter in &ours.graph.meters {
        let (found, expected) =
            (totals::total(&world, meter), seen.totals.remove(&(meter.cause, meter.pool, meter.is_gain)));
        let expected = expected.unwrap_or(0.into());
        let is_right = match found.as_whole().filter(|_| !ours.graph.nodes[meter.total].is_real()) {
            Some(whole) => whole == expected.cut().0,
            None => {
                found.compare(expected).is_eq()
                    || (found.binary(Binary::Divide, expected).as_real() - 1.0).abs() < 1e-12
            }
        };
        assert!(
            is_right || seen.overwritten.contains(&(meter.cause, meter.pool)),
            "{meter:?}: {found:?}, {expected:?}"
        );
    }
    let is_metered = |pool: NodeId| theirs.graph.nodes[pool].is_plain_pool();
    assert_eq!(seen.totals.keys().find(|key| is_metered(key.1)), None, "it has no meter");
    accounts(&world).len()
}

#[test]
fn on_random_models_they_count_what_the_reference_sees() {
    let crowd =
        |seed| Shape { instances: 70, ..Shape::CROWD }.with_some(Features::all() - Features::NESTED, seed);
    let shapes: [(&dyn Fn(u64) -> Shape, u64); 3] =
        [(&Shape::varied, 100), (&Shape::game, 100), (&crowd, 15)];
    let (mut cases, mut counted) = (0, 0);
    for (shape, count) in shapes {
        for_each_seed(count, shape, |case| {
            (cases, counted) = (cases + 1, counted + counts_what_the_reference_sees(case))
        });
    }
    assert!(cases < 100 || counted > 2 * cases, "only {counted} totals in {cases} models");
}

#[test]
fn many_firings_in_one_call_count_as_each_would() {
    let program = metered(&compile(
        "pool gold at 1e9  pool herbs  user instant converter buy  gold -3-> buy  buy -2-> herbs",
    ));
    let mut worlds = [(); 2].map(|()| World::new(&program, Options::default()).unwrap());
    worlds[0].fire(Node::from_path("buy"), 20_000).unwrap();
    (0..20_000).for_each(|_| _ = worlds[1].fire(Node::from_path("buy"), 1).unwrap());
    assert_eq!(first_difference(&worlds[0], &worlds[1]), None);
    assert_eq!(accounts(&worlds[0]), ["gold -60000 by buy", "herbs +40000 by buy"]);
}
