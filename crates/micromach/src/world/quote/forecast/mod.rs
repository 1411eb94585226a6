//! Bounds on what firings can do, however the dice fall.
//!
//! A forecast follows the rules with a least and a greatest value for each number, and takes both ways where it cannot
//! tell which is right. It draws nothing and changes no state. It may be too wide, but never too narrow.

mod bounds;
mod commands;
mod instances;
mod leaps;
mod pools;
mod sheet;
mod turns;
mod values;
mod waves;

use super::tally::Tally;
use super::{Order, Range};
use crate::compile::{ActorId, Compiled};
use crate::error::Error;
use crate::graph::{ConditionId, Domain, ExprId, FlowId, Named, NodeId, Span, TableId};
use crate::handle::Argument;
use crate::hash::Map;
use crate::memory::{filled, make_room, push, refused};
use crate::number::{Amount, Binary, Value};
use crate::refusal::{Firing, Reason, Refusal};
use crate::state::{Row, State};
use crate::world::MOST_SINGLE_FIRINGS;
use bounds::{Bounds, Truth, is_endless};
use pools::Pool;
use sheet::{Cell, Entry, Slot};
use turns::{Account, Part, Passage};

/// Work counts commands, operands and rows. A forecast is lost if one firing takes more than this.
const MOST_WORK_IN_FIRING: u64 = 1 << 22;
/// After so much work on firings that may be refused, one rough leap takes the rest.
const MOST_WORK_ON_CREDIT: u64 = 1 << 17;
/// A leap costs two firings or more.
const SHORTEST_LEAP: u32 = 4;
/// The first quote makes room for so many items in each list.
const RESERVED: usize = 64;

/// The memory of forecasts.
#[derive(Debug, Default)]
pub(super) struct Memory {
    entries: Vec<Entry>,
    places: Map<(Slot, Row), usize>,
    /// What entries held before each change since the outermost fork, and at the end of each branch.
    trail: Vec<(usize, Cell)>,
    outcomes: Vec<(usize, Cell)>,
    /// One for each entry, in a leap.
    paces: Vec<leaps::Pace>,
    /// The table and the parent of each newborn.
    births: Vec<(TableId, Row)>,
    /// What each local name stands for.
    numbers: Vec<Bounds>,
    rows: Vec<Row>,
    /// The stacks of expressions, `reset` and `pick`.
    operators: Vec<(Binary, ExprId)>,
    subscripts: Vec<Bounds>,
    candidates: Vec<(Row, Value)>,
    /// Those for which [`Slot::Lowered`] or [`Slot::Woken`] may hold.
    lowered: Vec<Pool>,
    woken: Vec<(ActorId, Row)>,
    /// The rest are of the wave under way.
    parts: Vec<Part>,
    passages: Vec<Passage>,
    accounts: Vec<Account>,
    account_of: Map<Pool, usize>,
    met: Map<(FlowId, Row), Truth>,
}

impl Memory {
    pub fn new(model: &Compiled) -> Result<Self, Error> {
        let locals = model.graph.locals.len();
        let mut memory =
            Self { numbers: filled(0.into(), locals)?, rows: filled(Row::TOP, locals)?, ..Self::default() };
        make_room(&mut memory.entries, RESERVED)?;
        make_room(&mut memory.trail, 4 * RESERVED)?;
        make_room(&mut memory.outcomes, RESERVED)?;
        make_room(&mut memory.paces, RESERVED)?;
        make_room(&mut memory.births, RESERVED)?;
        make_room(&mut memory.operators, RESERVED)?;
        make_room(&mut memory.subscripts, RESERVED)?;
        make_room(&mut memory.candidates, RESERVED)?;
        make_room(&mut memory.lowered, RESERVED)?;
        make_room(&mut memory.woken, RESERVED)?;
        make_room(&mut memory.parts, RESERVED)?;
        make_room(&mut memory.passages, RESERVED)?;
        make_room(&mut memory.accounts, RESERVED)?;
        memory.places.try_reserve(RESERVED).map_err(refused)?;
        memory.account_of.try_reserve(RESERVED).map_err(refused)?;
        memory.met.try_reserve(RESERVED).map_err(refused)?;
        Ok(memory)
    }
}

/// What a forecast says of the count.
pub(super) struct Outlook {
    /// The firings that are sure to succeed, and what may stop the next.
    pub sure: Firing,
    /// Whether a draw or a lot may bear on the firings, up to the first that is sure to be refused.
    pub has_drawn: bool,
}

pub(super) struct Forecast<'a> {
    model: &'a Compiled,
    state: &'a State,
    order: Order<'a>,
    memory: &'a mut Memory,
    /// The first thing that may refuse a firing.
    doubt: Option<Refusal>,
    has_drawn: bool,
    /// Whether it has given up, so that anything may happen from then on.
    is_lost: bool,
    /// Whether it has followed the last firing as far as that could be refused.
    is_decided: bool,
    /// Whether a gate may hold something.
    may_be_jammed: bool,
    error: Option<Error>,
    work: u64,
    most_work: u64,
    left_to_follow: i64,
    visits: u32,
    /// How many forks are open, and how many branches have been set aside.
    forks: u32,
    branches: u64,
    /// The action and the command under way.
    running: (NodeId, Row),
    command: Span,
    /// Of the expression under way.
    depth: u32,
    is_undefined: Truth,
}

/// Whether a gate holds something.
pub(super) fn is_jammed(model: &Compiled, state: &State) -> bool {
    let holds = |gate: NodeId| {
        state.rows(model.graph.nodes[gate].table).any(|row| state.amount(model, gate, row) > 0)
    };
    model.wiring.gates.iter().copied().any(holds)
}

impl<'a> Forecast<'a> {
    /// `ended` is the refusal of a world that has ended.
    pub fn new(
        model: &'a Compiled,
        state: &'a State,
        order: Order<'a>,
        ended: Option<Refusal>,
        memory: &'a mut Memory,
    ) -> Self {
        memory.entries.clear();
        memory.places.clear();
        memory.births.clear();
        memory.woken.clear();
        Self {
            model,
            state,
            order,
            memory,
            doubt: ended.filter(|_| order.times > 0),
            has_drawn: false,
            is_lost: false,
            is_decided: false,
            may_be_jammed: is_jammed(model, state),
            error: None,
            work: 0,
            most_work: 0,
            left_to_follow: 0,
            visits: 0,
            forks: 0,
            branches: 0,
            running: Default::default(),
            command: Span::default(),
            depth: 0,
            is_undefined: Truth::No,
        }
    }

    /// Goes only as far as the count needs.
    pub fn count(mut self) -> Result<Outlook, Error> {
        self.run(false)
    }

    /// Adds all the firings to a tally.
    pub fn tally(mut self, tally: &mut Tally) -> Result<Outlook, Error> {
        let outlook = self.run(true)?;
        for &Entry { slot, row, cell, .. } in &self.memory.entries {
            if let Slot::Amount(node) = slot
                && !self.is_newborn(row)
            {
                tally.add(self.state, (node, row), self.ranges((node, row), cell));
            }
        }
        for (node, declared) in self.model.graph.nodes.entries().take_while(|_| self.is_lost) {
            let anything = [Range { least: Amount::Whole(0), most: None }; 2];
            self.state.rows(declared.table).for_each(|row| tally.add(self.state, (node, row), anything));
        }
        Ok(outlook)
    }

    fn ranges(&self, (node, row): Pool, Cell { now, mut taken, mut given }: Cell) -> [Range; 2] {
        let is_real = self.model.graph.nodes[node].is_real();
        if !is_real && taken.only().and(given.only()).is_none() {
            // What stays bounds what leaves, where a pool may run dry or fill up.
            let change = now - self.first(Slot::Amount(node), row);
            taken.high = taken.min((given - change).max(taken.low.into())).high;
            given.high = given.min((taken + change).max(given.low.into())).high;
        }
        [taken, given].map(|it| {
            let is_unknown = if is_real { is_endless(it.high) } else { it.high.cut().0 == i64::MAX };
            let most = (!is_unknown || it.only().is_some()).then(|| Amount::of(it.high));
            Range { least: Amount::of(if self.is_lost { 0.into() } else { it.low }), most }
        })
    }

    fn run(&mut self, wants_lines: bool) -> Result<Outlook, Error> {
        self.name_arguments()?;
        let (times, mut outlook) =
            (self.order.times, Outlook { sure: Firing { count: 0, refusal: None }, has_drawn: false });
        let (mut done, mut stride, mut pause, mut next_leap) = (0, times, 1u32, 0);
        let (mut is_over, mut sure_work, mut singles) = (self.doubt.is_some(), 0, 0);
        while done < times
            && !self.is_lost
            && (wants_lines || !(is_over || self.doubt.is_some() && self.has_drawn))
        {
            stride = stride.min(times - done);
            if !wants_lines && singles == MOST_SINGLE_FIRINGS {
                break;
            }
            if self.work - sure_work > MOST_WORK_ON_CREDIT {
                self.leap_roughly(times - done);
                done = times;
            } else if done >= next_leap && stride >= SHORTEST_LEAP {
                match self.leap(stride) {
                    true => done += stride,
                    // Shorter leaps might each run out of work too.
                    false if self.work > self.most_work => stride = 0,
                    false => stride /= 2,
                }
            } else {
                if done >= next_leap {
                    // Leaps that fail come ever more seldom.
                    (next_leap, pause, stride) = (done.saturating_add(pause), pause.saturating_mul(4), times);
                }
                self.fire();
                outlook.has_drawn |= !is_over && self.has_drawn;
                is_over |= self.holds(Slot::Refused, Row::TOP) == Truth::Yes;
                (done, singles) = (done + 1, singles + 1);
            }
            outlook.has_drawn |= !is_over && (self.has_drawn || self.is_lost);
            if self.doubt.is_none() && (self.is_decided || !self.is_lost) {
                (outlook.sure.count, sure_work) = (done, self.work);
            }
        }
        let unsure = || self.refusal(Reason::Unsure, self.fired(), self.order.row);
        outlook.sure.refusal =
            self.doubt.or_else(|| (self.is_lost && outlook.sure.count < times).then(unsure));
        self.error.map_or(Ok(outlook), Err)
    }

    fn fired(&self) -> Named {
        Named::Node(self.model.wiring.actors[self.order.actor].node)
    }

    fn name_arguments(&mut self) -> Result<(), Error> {
        let (graph, order) = (&self.model.graph, self.order);
        let Some(action) = graph.nodes[self.model.wiring.actors[order.actor].node].action else {
            return Ok(());
        };
        self.name_row(graph.actions[action].this, order.row);
        for (index, (parameter, &argument)) in
            graph.actions[action].parameters.iter().zip(order.arguments).enumerate()
        {
            let is_allowed = match (&parameter.domain, argument) {
                (&Domain::Whole(low, high), Argument::Whole(whole)) => {
                    self.name(parameter.local, whole.into());
                    (low..=high).contains(&whole)
                }
                (&Domain::Instance(pool), Argument::Instance(instance)) => {
                    self.state.find(instance).is_some_and(|row| self.admit(parameter.local, pool, row))
                }
                _ => false,
            };
            if !is_allowed {
                return Err(Error::BadArgument { node: order.target.node, index });
            }
        }
        Ok(())
    }

    /// One firing with its waves.
    fn fire(&mut self) {
        let (model, Order { actor, row, .. }) = (self.model, self.order);
        let node = model.wiring.actors[actor].node;
        (self.most_work, self.left_to_follow) = (self.work + MOST_WORK_IN_FIRING, instances::MOST_FOLLOWED);
        (self.is_decided, self.visits) = (false, 0);
        self.set_truth(Slot::Refused, Row::TOP, Truth::No);
        let can_go_on = self.has_its_instances();
        // Until something has changed, the world knows whether it has ended.
        let ends = if self.memory.entries.is_empty() { &[][..] } else { &model.graph.ends };
        for end in ends {
            let has_ended = self.evaluate(end.test, Row::TOP).0.truth();
            self.refuse(has_ended, |_| Refusal::new(Reason::Ended, end.handle, None));
        }
        self.when(can_go_on, |forecast| {
            forecast.assume_alive(row);
            if model.wiring.actors[actor].is_action {
                forecast.transact(model.graph.action_of(node), row);
                forecast.is_decided = !forecast.is_lost;
            } else {
                forecast.memory.parts.clear();
                let kept = push(
                    &mut forecast.memory.parts,
                    Part { actor, row, active: Truth::Yes, stirred: Truth::No },
                );
                forecast.unless_out_of_memory(kept);
                forecast.take_turns(true);
                forecast.is_decided = !forecast.is_lost;
                forecast.finish_wave();
            }
            forecast.later_waves();
        });
    }

    /// Refuses a firing whose own instance, or an argument, an earlier one has ended. Gives whether none has.
    fn has_its_instances(&mut self) -> Truth {
        let (graph, Order { target, row, arguments, .. }) = (&self.model.graph, self.order);
        let mut all_live = Truth::Yes;
        let mut check = |forecast: &mut Self, row: Row, reason| {
            all_live = all_live & forecast.is_alive(row);
            forecast
                .refuse(!forecast.is_alive(row), |_| Refusal::new(reason, target.node.0, target.instance));
        };
        if !arguments.is_empty() {
            for parameter in &graph.action_of(self.model.wiring.actors[self.order.actor].node).parameters {
                if let Domain::Instance(_) = parameter.domain {
                    check(self, self.row_named(parameter.local), Reason::InstanceEnded);
                }
            }
        }
        check(self, row, Reason::NothingToMove);
        all_live
    }

    /// Notes the cases in which the firing or the `try` under way is refused.
    fn refuse(&mut self, is_refused: Truth, why: impl FnOnce(&Self) -> Refusal) {
        if is_refused.is_possible() {
            self.raise(Slot::Refused, Row::TOP, is_refused);
            if self.doubt.is_none() && !self.is_lost {
                let mut doubt = why(self);
                // What is not worked out counts as perhaps undefined, which is no fault of the model.
                if (doubt.reason, is_refused) == (Reason::Undefined, Truth::Maybe) {
                    doubt.reason = Reason::Unsure;
                }
                self.doubt = Some(doubt);
            }
        }
    }

    fn refuse_by_condition(&mut self, is_false: Truth, id: ConditionId, row: Row) {
        let condition = &self.model.graph.conditions[id];
        self.refuse(is_false, |it| Refusal {
            edge: Some(condition.span),
            ..it.refusal(Reason::Condition, condition.origin, row)
        });
    }

    /// It names an instance only if the state has that.
    fn refusal(&self, reason: Reason, named: Named, row: Row) -> Refusal {
        let row = self.around(row, self.model.graph.table_of(named));
        Refusal::at(
            reason,
            named,
            &self.model.graph,
            self.state,
            if self.is_newborn(row) { Row::TOP } else { row },
        )
    }

    /// Counts some work, and tells whether to go on.
    fn work_on(&mut self) -> bool {
        self.work += 1;
        self.is_lost |= self.work > self.most_work;
        !self.is_lost
    }

    fn unless_out_of_memory<T>(&mut self, result: Result<T, Error>) -> Option<T> {
        result.map_err(|error| (self.error, self.is_lost) = (Some(error), true)).ok()
    }
}
