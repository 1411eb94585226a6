//! Random models, against what the reference sees move in the same model without totals.

use std::collections::HashMap;

use micromach::tooling::graph::{FlowId, Graph, NodeId};
use micromach::tooling::number::{Binary, Real, Unary, Value};
use micromach::tooling::reading::{self, Row, State};
use micromach::tooling::reference::{self, Change, Mover, Observer};
use micromach::tooling::{model, skipping};
use micromach::{Faults, Total};
use micromach_testkit::{Action, Case, Features, Shape, first_difference, for_each_seed};

use super::*;
use crate::support::{POLICIES, events};

/// What the reference has moved, by pool, cause, and whether it has arrived.
struct Seen<'a> {
    graph: &'a Graph,
    moved: HashMap<(NodeId, Node, bool), Value>,
    /// The pools and actions for which that is not all.
    overwritten: Vec<(NodeId, Node)>,
}

impl Seen<'_> {
    fn handle(&self, node: NodeId) -> Node {
        Node::from_bits(self.graph.nodes[node].handle)
    }

    fn add(&mut self, pool: NodeId, cause: Node, has_arrived: bool, amount: Value) {
        let total = self.moved.entry((pool, cause, has_arrived)).or_insert(0.into());
        *total = total.binary(Binary::Add, amount);
    }

    fn add_flow(&mut self, id: FlowId, amount: Value) {
        let flow = &self.graph.flows[id];
        for (pool, other, has_arrived) in
            [(flow.origin, flow.target, false), (flow.target, flow.origin, true)]
        {
            let cause = match &flow.label {
                Some(label) => node(&self.graph.path(flow.scope, label)),
                None => self.handle(if self.graph.nodes[other].name.is_empty() { pool } else { other }),
            };
            self.add(pool, cause, has_arrived, amount);
        }
    }

    fn add_instance(&mut self, action: NodeId, row: Row, has_arrived: bool) {
        self.add(self.graph.tables[row.table].pool.unwrap(), self.handle(action), has_arrived, 1.into());
    }

    /// Holds a world's totals to what it has seen, and gives how many are above 0.
    #[track_caller]
    fn check(mut self, world: &World, period: Period) -> usize {
        let mut count = 0;
        for id in model::compiled(world.program()).graph.meters.accounts.iter().map(|it| it.pool) {
            let (pool, path) = (&self.graph.nodes[id], self.graph.node_path(id));
            for total in world.totals(node(&path), period).unwrap() {
                let Some(cause) = total.cause else { continue };
                // The reference does not tell of instances that come and go by themselves. The balance covers those.
                let is_own = cause == node(&path) && (pool.instances.is_some() || pool.table.0 > 0);
                for (has_arrived, found) in [(true, total.earned), (false, total.spent)] {
                    let expected = self.moved.remove(&(id, cause, has_arrived)).unwrap_or(0.into());
                    let is_right = match found {
                        Amount::Whole(whole) => whole == expected.cut().0,
                        _ => is_near(found.into(), expected, expected),
                    };
                    let is_unseen = is_own || self.overwritten.contains(&(id, cause));
                    assert!(is_right || is_unseen, "{period:?} of {path}: {total:?}, not {expected:?}");
                    count += usize::from(expected.is_true());
                }
            }
            let missed = self.moved.iter().find(|(key, amount)| key.0 == id && amount.is_true());
            assert!(missed.is_none(), "{path} lacks {missed:?}");
        }
        count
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
        for (end, has_arrived) in [(origin, false), (target, true)] {
            end.inspect(|&(pool, _)| self.add(pool, self.handle(action), has_arrived, amount));
        }
    }

    fn action_changed(&mut self, _: &State, action: NodeId, change: Change) {
        match change {
            Change::Set(pool, ..) | Change::Reset(pool, _) => {
                self.overwritten.push((pool, self.handle(action)))
            }
            Change::New(row) => self.add_instance(action, row, true),
            Change::Remove(row) => self.add_instance(action, row, false),
        }
    }
}

/// Whether two numbers differ by no more than sums of that size round.
fn is_near(left: Value, right: Value, size: Value) -> bool {
    let gap = left.binary(Binary::Subtract, right).unary(Unary::Abs);
    gap.compare(size.unary(Unary::Abs).binary(Binary::Multiply, 1e-9.into())).is_le()
}

fn sum(values: impl IntoIterator<Item = Value>) -> Value {
    values.into_iter().fold(0.into(), |sum, it| sum.binary(Binary::Add, it))
}

/// What each pool with totals holds, in all its instances.
fn amounts(world: &World) -> Vec<(NodeId, Value)> {
    let (model, state) = (model::compiled(world.program()), reading::state(world));
    let amount = |id| sum(state.rows(model.graph.nodes[id].table).map(|row| state.number_in(model, id, row)));
    model.graph.meters.accounts.iter().map(|it| (it.pool, amount(it.pool))).collect()
}

/// Whether a cause may have moved more in one step than it counts.
fn is_vast(world: &World, pool: NodeId) -> bool {
    let graph = &model::compiled(world.program()).graph;
    let is_full = |it: Total| [it.earned, it.spent, it.lost].iter().any(|side| side.whole() == i64::MAX);
    !graph.nodes[pool].is_real()
        && world.totals(node(&graph.node_path(pool)), Period::Running).unwrap().any(is_full)
}

/// Each pool holds what it began with, and what it has earned less what it has spent.
#[track_caller]
fn assert_balanced(world: &World, opening: &[(NodeId, Value)]) {
    let graph = &model::compiled(world.program()).graph;
    for ((id, now), &(_, first)) in amounts(world).into_iter().zip(opening) {
        let pool = node(&graph.node_path(id));
        if is_vast(world, id) && world.faults().contains(Faults::OVERFLOW) {
            continue;
        }
        let total = world.total(pool, Period::Running).unwrap();
        let (had, has) = (sum([first, total.earned.into()]), sum([now, total.spent.into()]));
        let is_balanced = match (total.earned, total.spent) {
            (Amount::Whole(_), Amount::Whole(_)) => had.compare(has).is_eq(),
            _ => is_near(had, has, sum([first.unary(Unary::Abs), total.earned.into(), total.spent.into()])),
        };
        assert!(is_balanced, "{} went from {first:?} to {now:?}: {total:?}", graph.node_path(id));
    }
}

/// Totals of all pools for most seeds, and of every other pool for the rest.
fn world_of(case: &Case) -> World {
    let pools: Vec<_> =
        pools(&case.program).into_iter().step_by(1 + usize::from(case.seed % 3 == 2)).collect();
    let program = case.program.with_totals(&pools).unwrap();
    assert_eq!(program.fingerprint(), case.program.fingerprint());
    World::new(&program, case.options.policy(POLICIES[case.seed as usize % 2])).unwrap()
}

/// Gives how many totals were above 0.
fn counts_what_the_reference_sees(case: &Case) -> usize {
    let (mut world, mut player, mut count) = (world_of(case), case.player(), 0);
    let (mut plain, mut engine) = (case.world(world.options().policy), case.world(world.options().policy));
    let (graph, opening) = (&model::compiled(&case.program).graph, amounts(&world));
    let unseen = || Seen { graph, moved: HashMap::new(), overwritten: Vec::new() };
    for _ in 0..20 {
        for action in player.actions(&plain) {
            let mut seen = unseen();
            let expected = match action {
                Action::Fire(node, arguments, times) => {
                    reference::fire(&mut plain, node, &arguments, times, &mut seen).map(Some)
                }
                _ => action.apply(&mut plain),
            };
            assert_eq!([action.apply(&mut world), action.apply(&mut engine)], [expected; 2]);
            if expected.is_ok_and(|firing| firing.is_some_and(|it| it.count > 0)) {
                count += seen.check(&world, Period::LastFiring);
            }
            assert_balanced(&world, &opening);
        }
        let (mut seen, has_ended) = (unseen(), plain.ended().is_some());
        assert_eq!([world.step(), engine.step()], [reference::step(&mut plain, &mut seen); 2]);
        count += if has_ended { 0 } else { seen.check(&world, Period::LastStep) };
        assert_balanced(&world, &opening);
        let may_overflow = opening.iter().any(|it| is_vast(&world, it.0));
        let excused = if may_overflow { Faults::OVERFLOW } else { Faults::empty() };
        assert_eq!(
            (world.state_hash(), world.faults() | excused),
            (plain.state_hash(), plain.faults() | excused)
        );
        // A fault's event may be repeated more or less often.
        let [ours, theirs] = [&mut world, &mut engine].map(|world| {
            let mut events = events(world);
            events.retain(|it| !matches!(it.kind, micromach::EventKind::Fault(_)));
            events
        });
        assert_eq!(ours, theirs);
    }
    assert_eq!(world.save(), engine.save());
    count
}

#[test]
fn they_count_what_the_reference_sees_and_change_nothing() {
    let crowd =
        |seed| Shape { instances: 70, ..Shape::CROWD }.with_some(Features::all() - Features::NESTED, seed);
    let shapes: [(&dyn Fn(u64) -> Shape, u64); 3] = [(&Shape::varied, 80), (&Shape::game, 80), (&crowd, 8)];
    let (mut cases, mut counted) = (0, 0);
    for (shape, count) in shapes {
        for_each_seed(count, shape, |case| {
            (cases, counted) = (cases + 1, counted + counts_what_the_reference_sees(case))
        });
    }
    assert!(cases < 100 || counted > 10 * cases, "only {counted} totals in {cases} models");
}

#[test]
fn skipping_and_undoing_leave_them_as_stepping_does() {
    let calm = |shape: Shape| shape.without(Features::DICE | Features::RANDOM_GATES | Features::TURNOVER);
    let shapes: [&dyn Fn(u64) -> Shape; 3] =
        [&Shape::game, &|seed| calm(Shape::varied(seed)), &|seed| calm(Shape::game(seed))];
    for shape in shapes {
        for_each_seed(20, shape, |case| {
            let (mut advanced, mut stepped, mut player) = (world_of(case), world_of(case), case.player());
            let opening = amounts(&advanced);
            skipping::insist(&mut advanced);
            for count in [1, 40, 2, 150] {
                advanced.begin().unwrap();
                player.actions(&advanced).into_iter().for_each(|action| _ = action.apply(&mut advanced));
                advanced.undo().unwrap();
                for action in player.actions(&stepped) {
                    assert_eq!(action.apply(&mut advanced), action.apply(&mut stepped));
                }
                steps(&mut stepped, advanced.advance(count, u64::MAX).unwrap());
                assert_eq!(first_difference(&advanced, &stepped), None);
                assert_balanced(&advanced, &opening);
            }
        });
    }
}
