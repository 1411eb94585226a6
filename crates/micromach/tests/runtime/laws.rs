//! What holds in every model: nothing appears or vanishes on the way, bounds hold, and `advance` is stepping.

use std::collections::HashMap;

use micromach::tooling::graph::{FlowId, Graph, NodeId};
use micromach::tooling::model;
use micromach::tooling::reading::{self, Row, State};
use micromach::tooling::reference::{self, Mover, Observer};
use micromach::{Instance, Kind, Node, Options, World};
use micromach_testkit::{Case, Features, Shape, assert_same_state, compile, for_each_seed};

use crate::support::{POLICIES, engine_step, reference_step};

#[test]
fn amounts_change_only_by_what_flows() {
    for_each_step(|graph, change| {
        let Change { id, before, after, traffic } = change;
        let (node, path) = (&graph.nodes[id], graph.node_path(id));
        let expected = i128::from(before.amount) + traffic.arrived - traffic.left;
        if node.kind == Kind::Gate && graph.flows.iter().all(|flow| flow.origin != id) {
            assert_eq!(after, 0, "`{path}` discards");
        } else if ends_its_own(graph, id) {
            assert!(i128::from(after) <= expected, "`{path}` has {after} of at most {expected}");
        } else {
            assert_eq!(i128::from(after), expected, "`{path}` had {before:?} and saw {traffic:?}");
        }
    });
}

#[test]
fn flows_keep_to_the_bounds() {
    for_each_step(|graph, change| {
        let Change { id, before, after, traffic } = change;
        let (node, path) = (&graph.nodes[id], graph.node_path(id));
        assert!(after <= before.max.max(before.amount), "`{path}` rose to {after} from {before:?}");
        let least = if ends_its_own(graph, id) { 0 } else { node.min.min(before.amount) };
        assert!(after >= least, "`{path}` fell to {after} from {before:?}");
        if node.kind != Kind::Gate {
            let spare = (i128::from(before.amount) - i128::from(node.min)).max(0);
            assert!(traffic.left <= spare, "`{path}` had {before:?} and saw {traffic:?}");
        }
    });
}

#[test]
fn advance_is_stepping() {
    for_each_seed(120, Shape::varied, |case| advance_agrees(case, &[0, 1, 7, 60], u64::MAX));
}

#[test]
fn advance_is_stepping_on_long_absences() {
    let idle = Features::INTERVALS | Features::CARRY | Features::LINEAR | Features::CONDITIONS;
    let more = Features::all() - Features::DICE - Features::RANDOM_GATES - Features::NESTED;
    let plain = Shape { features: idle, nodes: 7, members: 3, instances: 3 };
    let shape = |seed| if seed % 2 == 0 { plain } else { plain.with_some(more, seed) };
    for_each_seed(60, shape, |case| advance_agrees(case, &[400, 1300], u64::MAX));
}

#[test]
fn advance_is_stepping_in_small_pieces_of_work() {
    for_each_seed(40, Shape::varied, |case| advance_agrees(case, &[90], 1 + case.seed % 9));
}

fn advance_agrees(case: &Case, absences: &[u64], work: u64) {
    let policy = POLICIES[(case.seed / 2 % 2) as usize];
    let (mut advanced, mut stepped, mut player) = (case.world(policy), case.world(policy), case.player());
    for &steps in absences {
        for action in player.actions(&stepped) {
            assert_eq!(action.apply(&mut advanced), action.apply(&mut stepped));
        }
        let (first, mut taken) = (stepped.step_number(), 0);
        while let more @ 1.. = advanced.advance(steps - taken, work).unwrap() {
            taken += more;
        }
        (0..steps).for_each(|_| reference_step(&mut stepped));
        assert_same_state(&advanced, &stepped);
        assert_eq!(taken, stepped.step_number() - first);
        assert_eq!(advanced.ended().is_some(), stepped.ended().is_some());
        assert_eq!(advanced.faults(), stepped.faults());
    }
}

/// A pool, gate or delay in one instance.
type Place = (NodeId, Option<Instance>);

#[derive(Clone, Copy, Debug)]
struct Holding {
    amount: i64,
    max: i64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Traffic {
    arrived: i128,
    left: i128,
}

/// What the engine made of a node that outlived it, beside the moves that the reference announced.
struct Change {
    id: NodeId,
    before: Holding,
    after: i64,
    traffic: Traffic,
}

struct Tally<'a>(&'a Graph, HashMap<Place, Traffic>);

impl Observer for Tally<'_> {
    fn moved(&mut self, state: &State, _: Mover, flow: FlowId, row: Row, amount: u64) {
        let (graph, flow) = (self.0, &self.0.flows[flow]);
        let place = |node: NodeId| (node, state.instance(state.around(row, graph.nodes[node].table)));
        self.1.entry(place(flow.origin)).or_default().left += i128::from(amount);
        self.1.entry(place(flow.target)).or_default().arrived += i128::from(amount);
    }
}

fn for_each_step(check: impl Fn(&Graph, Change)) {
    // Between steps, a `max` that reads `active` does not see what the game has activated.
    let shape = |seed| Shape::varied(seed).without(Features::ACTIVE);
    for_each_seed(200, shape, |case| {
        let (graph, policy) = (&model::compiled(&case.program).graph, POLICIES[(case.seed % 2) as usize]);
        let (mut world, mut witness, mut player) = (case.world(policy), case.world(policy), case.player());
        for _ in 0..20 {
            for action in player.actions(&world) {
                assert_eq!(action.apply(&mut world), action.apply(&mut witness));
            }
            let (before, mut tally) = (holdings(&world), Tally(graph, HashMap::new()));
            reference::step(&mut witness, &mut tally).unwrap();
            engine_step(&mut world);
            for (place, after) in holdings(&world) {
                if let Some(&before) = before.get(&place) {
                    let traffic = tally.1.get(&place).copied().unwrap_or_default();
                    check(graph, Change { id: place.0, before, after: after.amount, traffic });
                }
            }
        }
    });
}

fn holdings(world: &World) -> HashMap<Place, Holding> {
    let (model, state) = (model::compiled(world.program()), reading::state(world));
    let holders = model.graph.nodes.entries().filter(|(_, node)| node.holds());
    let places = holders.flat_map(|(id, node)| state.rows(node.table).map(move |row| (id, row)));
    let holding = |id, row| Holding {
        amount: state.amount(model, id, row),
        max: reading::eval(world, |eval| eval.max(id, row).0),
    };
    places.map(|(id, row)| ((id, state.instance(row)), holding(id, row))).collect()
}

/// Whether it is an instance pool whose instances can end by their `self`.
fn ends_its_own(graph: &Graph, node: NodeId) -> bool {
    graph.nodes[node].instances.is_some_and(|table| graph.tables[table].self_pool.is_some())
}

/// The engine divides by a multiplication while amounts are small, and its limit depends on the divisor.
#[test]
fn rates_and_prices_are_exact_at_every_size() {
    let powers =
        |bits: std::ops::Range<u32>| bits.flat_map(|bit| [(1i64 << bit) - 1, 1 << bit, (1 << bit) + 1]);
    for divisor in powers(1..5).chain(powers(29..34)).chain([10, 1000, 1 << 55]) {
        let text = format!(
            "pool x min -9e18  pool got  auto source s  s -x / {divisor}-> got
            pool purse at 9e18  auto converter c  purse -x / {divisor}-> c"
        );
        let mut world = World::new(&compile(&text), Options::default()).unwrap();
        let near = |size: i64| [size, size / divisor * divisor, size / divisor * divisor - 1, -size];
        for x in powers(0..63).flat_map(near) {
            let [size, got, purse] = ["x", "got", "purse"].map(Node::from_path);
            [(size, x), (got, 0), (purse, i64::MAX)]
                .into_iter()
                .for_each(|(pool, to)| world.set(pool, to).unwrap());
            world.step().unwrap();
            let rate = (x / divisor).max(0);
            let found = (world.get(got).unwrap(), i64::MAX - world.get(purse).unwrap());
            assert_eq!(found, (rate, rate.max((x > 0).into())), "{x} / {divisor}");
        }
    }
}
