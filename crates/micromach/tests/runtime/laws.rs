//! What holds in every model: nothing appears or vanishes on the way, bounds hold, and `advance` is stepping.

use std::collections::{HashMap, HashSet};

use micromach::tooling::graph::{CommandKind, FlowId, Graph, NodeId, TableId};
use micromach::tooling::model;
use micromach::tooling::number::{Real, Value};
use micromach::tooling::reading::{self, Row, State};
use micromach::tooling::reference::{self, Mover, Observer};
use micromach::{EventKind, Firing, Instance, Kind, Node, Options, World};
use micromach_testkit::{Action, Case, Features, Shape, assert_same_state, compile, for_each_seed};

use crate::support::{POLICIES, engine_step, events, reference_step};

#[test]
fn amounts_change_only_by_what_flows() {
    for_each_step(|graph, change| {
        let Change { id, before, after, traffic, .. } = change;
        let (node, path) = (&graph.nodes[id], graph.node_path(id));
        let expected = i128::from(before.amount) + traffic.arrived - traffic.left;
        if node.kind == Kind::Gate && graph.flows.iter().all(|flow| flow.origin != id) {
            assert_eq!(after, 0, "`{path}` discards");
        } else if node.is_real() {
            let Change { reals: [had, has], .. } = change;
            let (gained, lost) =
                (traffic.arrived as f64 + traffic.real_arrived, traffic.left as f64 + traffic.real_left);
            let (error, size) = ((had + gained - lost - has).abs(), had.abs() + gained + lost);
            assert!(
                error <= 1e-12 * size || size > 1e300,
                "`{path}` had {had}, saw {traffic:?} and has {has}"
            );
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
        let Change { id, before, after, traffic, .. } = change;
        let (node, path) = (&graph.nodes[id], graph.node_path(id));
        // An action reads a `max` again before each command, and can take what has just arrived.
        if traffic.by_action && node.max.is_some_and(|max| graph.exprs.constant(max).is_none()) {
            return;
        }
        if let (Some(min), [had, has]) = (node.real_min, change.reals) {
            let (least, most) = (min.to_f64().min(had), before.real_max.max(had));
            let slack = 1e-12 * (had.abs() + has.abs() + traffic.real_arrived + traffic.real_left);
            return assert!(
                has >= least - slack && has <= most + slack,
                "`{path}` went from {before:?} to {has}"
            );
        }
        assert!(after <= before.max.max(before.amount), "`{path}` rose to {after} from {before:?}");
        let least = if ends_its_own(graph, id) { 0 } else { node.min.min(before.amount) };
        assert!(after >= least, "`{path}` fell to {after} from {before:?}");
        if node.kind != Kind::Gate && !traffic.by_action {
            let spare = (i128::from(before.amount) - i128::from(node.min)).max(0);
            assert!(traffic.left <= spare, "`{path}` had {before:?} and saw {traffic:?}");
        }
    });
}

#[test]
fn a_refused_firing_and_a_question_leave_no_trace() {
    let mut refused = 0;
    for_each_seed(
        150,
        |seed| Shape::game(seed).with(Features::ACTIONS),
        |case| {
            let (mut world, mut player) = (case.world(POLICIES[case.seed as usize % 2]), case.player());
            case.program.nodes().for_each(|node| world.watch(node.handle()).unwrap());
            for _ in 0..20 {
                for action in player.actions(&world) {
                    let before = world.save();
                    events(&mut world);
                    if let Action::Fire(target, arguments, _) = action {
                        _ = world.can_fire_with(target, &arguments);
                        assert_eq!(world.save(), before, "asking about {action:?}");
                    }
                    if matches!(action.apply(&mut world), Ok(Some(Firing { count: 0, .. }))) {
                        assert_eq!(world.save(), before, "{action:?}");
                        let told = events(&mut world);
                        assert!(
                            told.iter().all(|event| matches!(event.kind, EventKind::Fault(_))),
                            "{told:?}"
                        );
                        refused += 1;
                    }
                }
                engine_step(&mut world);
            }
        },
    );
    assert!(refused > 0);
}

#[test]
fn advance_is_stepping_in_games() {
    for_each_seed(120, Shape::game, |case| advance_agrees(case, &[0, 1, 7, 60], u64::MAX));
    let plain =
        Shape { features: Features::INTERVALS | Features::LINEAR, nodes: 7, members: 3, instances: 3 };
    for_each_seed(
        60,
        |seed| plain.with_some(Features::GAMES, seed),
        |case| advance_agrees(case, &[400, 900], u64::MAX),
    );
}

#[test]
fn advance_is_stepping() {
    for_each_seed(120, Shape::varied, |case| advance_agrees(case, &[0, 1, 7, 60], u64::MAX));
}

#[test]
fn advance_is_stepping_on_long_absences() {
    let idle = Features::INTERVALS | Features::CARRY | Features::LINEAR | Features::CONDITIONS;
    let more = Features::CORE - Features::DICE - Features::RANDOM_GATES - Features::NESTED;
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
    real: f64,
    real_max: f64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Traffic {
    arrived: i128,
    left: i128,
    real_arrived: f64,
    real_left: f64,
    by_action: bool,
}

/// What the engine made of a node that outlived it, beside the moves that the reference announced.
#[derive(Clone, Copy)]
struct Change {
    id: NodeId,
    before: Holding,
    after: i64,
    /// Before and after, for a real pool.
    reals: [f64; 2],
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

    fn moved_real(&mut self, state: &State, _: Mover, flow: FlowId, row: Row, amount: Real) {
        let (graph, flow) = (self.0, &self.0.flows[flow]);
        let place = |node: NodeId| (node, state.instance(state.around(row, graph.nodes[node].table)));
        self.1.entry(place(flow.origin)).or_default().real_left += amount.to_f64();
        self.1.entry(place(flow.target)).or_default().real_arrived += amount.to_f64();
    }

    fn action_moved(
        &mut self,
        _: &State,
        _: NodeId,
        origin: Option<(NodeId, Row)>,
        target: Option<(NodeId, Row)>,
        amount: Value,
    ) {
        for (end, leaves) in [(origin, true), (target, false)] {
            let Some((node, _)) = end else { continue };
            let traffic = self.1.entry((node, None)).or_default();
            traffic.by_action = true;
            match (self.0.nodes[node].is_real(), leaves) {
                (true, true) => traffic.real_left += amount.as_real(),
                (true, false) => traffic.real_arrived += amount.as_real(),
                (false, true) => traffic.left += amount.cut_wide(),
                (false, false) => traffic.arrived += amount.cut_wide(),
            }
        }
    }
}

/// The nodes that actions change in ways that the tally does not follow: by other commands than flows, or
/// inside instances, whose rows move meanwhile.
fn unaccounted(graph: &Graph) -> HashSet<NodeId> {
    let mut nodes = HashSet::new();
    for command in graph.actions.iter().flat_map(|action| action.commands()) {
        let named = command.paths().flat_map(|path| path.places()).map(|place| place.node);
        match command.kind {
            CommandKind::Flow { .. } => {
                nodes.extend(named.filter(|&node| graph.nodes[node].table != TableId::TOP))
            }
            CommandKind::New { pool, .. } => nodes.extend([pool.node]),
            CommandKind::Remove { local } => {
                nodes.extend(graph.locals[local].table.and_then(|it| graph.tables[it].pool))
            }
            _ => nodes.extend(named),
        }
    }
    nodes
}

fn for_each_step(check: impl Fn(&Graph, Change)) {
    // Between steps, a `max` that reads `active` does not see what the game has activated.
    // One that reads `now` sees the step before.
    for shape in [Shape::varied, Shape::game] {
        for_each_seed(
            200,
            |seed| shape(seed).without(Features::ACTIVE | Features::NOW),
            |case| check_steps(case, &check),
        );
    }
}

fn check_steps(case: &Case, check: &impl Fn(&Graph, Change)) {
    let (graph, policy) = (&model::compiled(&case.program).graph, POLICIES[(case.seed % 2) as usize]);
    let (mut world, mut witness, mut player) = (case.world(policy), case.world(policy), case.player());
    let unaccounted = unaccounted(graph);
    for _ in 0..20 {
        for action in player.actions(&world) {
            assert_eq!(action.apply(&mut world), action.apply(&mut witness));
        }
        let (before, mut tally) = (holdings(&world), Tally(graph, HashMap::new()));
        reference::step(&mut witness, &mut tally).unwrap();
        engine_step(&mut world);
        for (place, after) in holdings(&world) {
            if let Some(&before) = before.get(&place).filter(|_| !unaccounted.contains(&place.0)) {
                let traffic = tally.1.get(&place).copied().unwrap_or_default();
                check(
                    graph,
                    Change {
                        id: place.0,
                        before,
                        after: after.amount,
                        reals: [before.real, after.real],
                        traffic,
                    },
                );
            }
        }
    }
}

fn holdings(world: &World) -> HashMap<Place, Holding> {
    let (model, state) = (model::compiled(world.program()), reading::state(world));
    let holders = model.graph.nodes.entries().filter(|(_, node)| node.holds());
    let places = holders.flat_map(|(id, node)| state.rows(node.table).map(move |row| (id, row)));
    let holding = |id: NodeId, row| {
        let amount = state.number_in(model, id, row);
        let max = model.graph.nodes[id].max.map(|max| reading::eval(world, |eval| eval.bound(id, max, row)));
        Holding {
            amount: amount.cut().0,
            max: max.map_or(i64::MAX, |max| max.cut().0),
            real: amount.as_real(),
            real_max: max.map_or(f64::MAX, Value::as_real),
        }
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
