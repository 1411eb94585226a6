//! How a player finds arguments that an action takes. There may be billions, so it tries only some.

use micromach::tooling::graph::{ActionId, Domain, TableId};
use micromach::tooling::model;
use micromach::tooling::reading::{self, Row};
use micromach::tooling::reference::Draws;
use micromach::{Argument, Target, World};

use crate::Call;

/// How many arguments are tried in one pass in order, and how many lists of them are drawn.
const MOST_IN_ORDER: u32 = 1000;
const MOST_DRAWN: u32 = 8;

/// A search for the arguments of one copy of an action.
pub(super) struct Arguments<'a> {
    world: &'a mut World,
    action: ActionId,
    /// It has the arguments that are chosen so far.
    call: Call,
}

/// What one argument may be: the numbers from `first` to `last`, or the rows of a table with those indices.
#[derive(Clone, Copy)]
struct Candidates {
    table: Option<TableId>,
    first: i64,
    last: i64,
}

impl<'a> Arguments<'a> {
    pub(super) fn new(world: &'a mut World, action: ActionId, target: Target) -> Self {
        Self { world, action, call: Call { target, arguments: Vec::new() } }
    }

    /// The first that the action takes, with instances from the oldest. Every instance is tried with the least
    /// numbers before any is with a greater one, as an amount that is refused seldom passes once it is raised.
    pub(super) fn first(mut self) -> Option<Call> {
        let parameters = &model::compiled(self.world.program()).graph.actions[self.action].parameters;
        let has_instances = parameters.iter().any(|it| matches!(it.domain, Domain::Instance(_)));
        let mut pass = |only_least| self.complete(only_least, &mut { MOST_IN_ORDER });
        let is_found = has_instances && pass(true) || pass(false);
        is_found.then_some(self.call)
    }

    fn complete(&mut self, only_least: bool, tries: &mut u32) -> bool {
        if self.call.arguments.len() == self.count() {
            return self.is_taken();
        }
        let Some(candidates @ Candidates { table, first, last }) = self.candidates() else { return false };
        for place in first..=if only_least && table.is_none() { first } else { last } {
            let Some(left) = tries.checked_sub(1) else { break };
            *tries = left;
            if self.push(candidates, place).is_some() {
                if self.complete(only_least, tries) {
                    return true;
                }
                self.call.arguments.pop();
            }
        }
        false
    }

    /// Some that the action takes. Small amounts are taken more often than great ones, so each try after the
    /// first draws its numbers from nearer the least, and the last try takes the least.
    pub(super) fn drawn(mut self, dice: &mut impl Draws) -> Option<Call> {
        let is_found = (0..MOST_DRAWN).any(|tries| self.draw(dice, tries).is_some() && self.is_taken());
        is_found.then_some(self.call)
    }

    fn draw(&mut self, dice: &mut impl Draws, tries: u32) -> Option<()> {
        self.call.arguments.clear();
        for _ in 0..self.count() {
            let candidates = self.candidates()?;
            let mut reach = candidates.last.abs_diff(candidates.first);
            if candidates.table.is_none() {
                let bits = u64::BITS - reach.leading_zeros();
                reach = reach.unbounded_shr(bits * tries / (MOST_DRAWN - 1));
            }
            self.push(candidates, candidates.first.wrapping_add_unsigned(dice.up_to(reach)))?;
        }
        Some(())
    }

    fn count(&self) -> usize {
        model::compiled(self.world.program()).graph.actions[self.action].parameters.len()
    }

    /// Those of the next argument, unless there is none.
    fn candidates(&self) -> Option<Candidates> {
        let (graph, state) = (&model::compiled(self.world.program()).graph, reading::state(self.world));
        let parameters = &graph.actions[self.action].parameters;
        let candidates = match parameters[self.call.arguments.len()].domain {
            Domain::Whole(first, last) => Candidates { table: None, first, last },
            Domain::Instance(pool) => {
                let mut earlier = parameters.iter().zip(&self.call.arguments);
                let holder = match earlier.find(|(parameter, _)| parameter.local == pool.within) {
                    Some((_, &Argument::Instance(instance))) => Some(instance),
                    _ => self.call.target.instance,
                };
                let row = holder.map_or(Some(Row::TOP), |instance| state.find(instance))?;
                let node = &graph.nodes[pool.node];
                let rows = state.span(state.around(row, node.table), node.instances?);
                Candidates { table: node.instances, first: rows.start.into(), last: i64::from(rows.end) - 1 }
            }
        };
        (candidates.first <= candidates.last).then_some(candidates)
    }

    fn push(&mut self, candidates: Candidates, place: i64) -> Option<()> {
        self.call.arguments.push(match candidates.table {
            Some(table) => reading::state(self.world).instance(Row { table, index: place as u32 })?.into(),
            None => place.into(),
        });
        Some(())
    }

    fn is_taken(&mut self) -> bool {
        self.call.refusal(self.world) == Ok(None)
    }
}
