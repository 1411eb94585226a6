//! Actions, within bounds. A command that may be refused says so, and goes on as if it were not.

use super::Forecast;
use super::bounds::{Bounds, Truth, endless};
use super::instances::Copies;
use super::pools::{Pool, limit, shortfall, whole_rate};
use super::sheet::Slot;
use crate::graph::{
    Action, Command, CommandKind, Domain, ExprId, LocalId, Named, NodeId, Path, Place, TableId,
};
use crate::memory::push;
use crate::number::{Binary, Shortfall, Value};
use crate::refusal::{Reason, Refusal};
use crate::state::Row;

impl Forecast<'_> {
    /// Runs an outermost action, whose parameters have their values.
    pub(super) fn transact(&mut self, action: &Action, row: Row) {
        self.perform(action, row);
        while let Some(pool @ (_, row)) = self.memory.lowered.pop() {
            let ends = self.holds(Slot::Lowered, row) & self.is_spent(pool) & self.is_alive(row);
            self.set_truth(Slot::Lowered, row, Truth::No);
            self.end(row, ends);
        }
    }

    /// Runs `first`. Where that is refused, it is undone and `second` runs.
    pub(super) fn attempt(&mut self, first: impl FnOnce(&mut Self), second: impl FnOnce(&mut Self)) {
        let (doubt, was_refused, mut fork) = (self.doubt, self.holds(Slot::Refused, Row::TOP), self.fork());
        self.set_truth(Slot::Refused, Row::TOP, Truth::No);
        first(self);
        let is_refused = self.holds(Slot::Refused, Row::TOP);
        self.set_truth(Slot::Refused, Row::TOP, was_refused);
        self.doubt = doubt;
        match is_refused {
            Truth::No => {}
            Truth::Maybe => {
                self.set_aside(&mut fork);
                second(self);
                self.set_aside(&mut fork);
            }
            Truth::Yes => {
                self.rewind(&fork);
                second(self);
            }
        }
        self.join(fork);
    }

    fn perform(&mut self, action: &Action, row: Row) {
        let (model, caller) = (self.model, std::mem::replace(&mut self.running, (action.node, row)));
        self.name_row(action.this, row);
        self.conditions(self.running, |forecast, id, copy, [is_false, is_undefined]| {
            forecast.command = model.graph.conditions[id].span;
            forecast.refuse_command(is_undefined, Reason::Undefined);
            forecast.refuse_by_condition(is_false, id, copy);
        });
        self.block(&action.body);
        for &id in &model.wiring.triggers[action.node] {
            let scope = if model.graph.triggers[id].table == TableId::TOP { Row::TOP } else { row };
            self.trigger(id, scope, Truth::Yes);
        }
        self.running = caller;
    }

    fn block(&mut self, block: &[Command]) {
        for command in block {
            if self.work_on() {
                self.command(command);
            }
        }
    }

    fn command(&mut self, command: &Command) {
        self.command = command.span;
        self.check_mentions(command);
        match command.kind {
            CommandKind::Require { test, message } => self.require(test, message),
            CommandKind::Let { local, value } => {
                let value = self.number(value);
                self.name(local, value);
            }
            CommandKind::If { test, ref then, ref otherwise } => {
                let test = self.number(test).truth();
                self.branch(test, |forecast, holds| forecast.block(if holds { then } else { otherwise }));
            }
            CommandKind::Try { ref first, ref second } => {
                self.attempt(|it| it.block(first), |it| it.block(second))
            }
            CommandKind::Flow { ref origin, ref target, rate, is_any, label } => {
                self.flow([origin.as_ref(), target.as_ref()], rate, is_any, label);
            }
            CommandKind::Set { ref target, value } => {
                self.follow(target, &mut |it, pool| it.set(pool, value))
            }
            CommandKind::Reset { ref nodes } => self.reset_all(nodes),
            CommandKind::New { local, pool } => self.begin_one(local, self.place(pool)),
            CommandKind::Remove { local } => self.end(self.row_named(local), Truth::Yes),
            CommandKind::For { local, pool, filter, ref body } => {
                let mut members = self.members_of(pool);
                while let Some((member, passes)) = self.next_member(command, local, filter, &mut members) {
                    self.when(passes, |forecast| forecast.block_for(local, member, body));
                }
            }
            CommandKind::Pick { local, pool, filter, by, .. } => self.pick(command, local, pool, filter, by),
            CommandKind::Do { ref action, ref arguments } => {
                self.follow(action, &mut |forecast, callee| forecast.call(callee, arguments));
            }
        }
    }

    fn check_mentions(&mut self, command: &Command) {
        let model = self.model;
        for local in model.mentioned_instances(command, model.graph.action_of(self.running.0).this) {
            self.refuse_command(!self.is_alive(self.row_named(local)), Reason::InstanceEnded);
        }
    }

    fn refuse_at(
        &mut self,
        is_refused: Truth,
        reason: Reason,
        place: Pool,
        shortfall: impl FnOnce() -> Shortfall,
    ) {
        self.refuse(is_refused, |forecast| Refusal {
            edge: Some(forecast.command),
            is_in_action: true,
            ..forecast.refusal(reason, Named::Node(place.0), place.1).short_by(shortfall())
        });
    }

    fn refuse_command(&mut self, is_refused: Truth, reason: Reason) {
        self.refuse_at(is_refused, reason, self.running, || Shortfall::NONE);
    }

    fn defined(&mut self, (bounds, is_undefined): (Bounds, Truth)) -> Bounds {
        self.refuse_command(is_undefined, Reason::Undefined);
        bounds
    }

    fn number(&mut self, expr: ExprId) -> Bounds {
        let evaluated = self.evaluate(expr, self.running.1);
        self.defined(evaluated)
    }

    fn defined_max(&mut self, pool: Pool) -> Bounds {
        let max = self.max(pool);
        self.defined(max)
    }

    fn require(&mut self, test: ExprId, message: Option<u32>) {
        let (test, is_first) = (self.number(test), self.doubt.is_none());
        self.refuse_command(!test.truth(), Reason::Required);
        self.doubt.iter_mut().filter(|_| is_first).for_each(|doubt| doubt.message = message);
    }

    fn place(&self, Place { node, within }: Place) -> Pool {
        self.locate(node, self.row_named(within))
    }

    /// Goes on with each place that a path may lead to.
    fn follow(&mut self, path: &Path, go_on: &mut dyn FnMut(&mut Self, Pool)) {
        match path {
            Path::Fixed(place) => go_on(self, self.place(*place)),
            Path::Chosen { index, members } => {
                let index = self.number(*index);
                self.follow_members(members, index, go_on);
            }
        }
    }

    fn follow_members(
        &mut self,
        members: &[Option<Place>],
        index: Bounds,
        go_on: &mut dyn FnMut(&mut Self, Pool),
    ) {
        let [first, last] =
            [index.low, index.high].map(|index| index.cut().0.clamp(-1, members.len() as i64));
        let mut fork = self.fork();
        for index in first..=last {
            match usize::try_from(index).ok().and_then(|index| *members.get(index)?) {
                Some(place) => go_on(self, self.place(place)),
                None => self.refuse_command(Truth::Yes, Reason::NoMember),
            }
            self.set_aside(&mut fork);
        }
        self.join(fork);
    }

    fn follow_end(&mut self, path: Option<&Path>, go_on: &mut dyn FnMut(&mut Self, Option<Pool>)) {
        match path {
            Some(path) => self.follow(path, &mut |forecast, pool| go_on(forecast, Some(pool))),
            None => go_on(self, None),
        }
    }

    fn flow(
        &mut self,
        [origin, target]: [Option<&Path>; 2],
        rate: ExprId,
        is_any: bool,
        label: Option<LocalId>,
    ) {
        let mut moved = None::<Bounds>;
        self.follow_end(origin, &mut |forecast, origin| {
            forecast.follow_end(target, &mut |forecast, target| {
                let amount = forecast.carry(origin, target, rate, is_any);
                moved = Some(moved.map_or(amount, |others| others.either(amount)));
            });
        });
        label.into_iter().for_each(|label| self.name(label, moved.unwrap_or(0.into())));
    }

    fn carry(&mut self, origin: Option<Pool>, target: Option<Pool>, rate: ExprId, is_any: bool) -> Bounds {
        let mut ends = origin.iter().chain(&target).map(|&(node, _)| self.model.graph.nodes[node].is_real());
        let is_real = ends.clone().next().is_some() && ends.all(|is_real| is_real);
        let rate = match self.number(rate) {
            rate if is_real => rate.inexact().at_least_zero(),
            rate => whole_rate(rate, origin.is_some() && !is_any),
        };
        let max = target.map(|target| self.defined_max(target));
        let supply = limit(origin.map(|origin| self.takeable(origin)), is_real);
        let mut amount = if is_any { rate.within(supply) } else { rate };
        if !is_any {
            let (reason, place) = origin.map_or((Reason::NoRoom, target), |it| (Reason::Lacking, Some(it)));
            let place = place.unwrap_or(self.running);
            self.refuse_at(!rate.is_at_most(supply), reason, place, || shortfall(rate, supply));
        }
        if let Some((target, max)) = target.zip(max) {
            let room = self.room(target, max, amount, origin == Some(target), is_real);
            match is_any {
                true => amount = amount.within(room),
                false => {
                    self.refuse_at(!rate.is_at_most(room), Reason::NoRoom, target, || shortfall(rate, room))
                }
            }
        }
        if let Some(origin) = origin {
            self.take(origin, amount, !is_any);
            self.note_lowered(origin, amount.truth());
        }
        target.into_iter().for_each(|target| self.give(target, amount, max.filter(|_| is_any)));
        amount
    }

    /// The room for an amount. One that has just left the same pool fits unless that is above its `max`.
    fn room(&mut self, pool: Pool, max: Bounds, amount: Bounds, has_left: bool, is_real: bool) -> Bounds {
        let below_max = match has_left {
            true => Bounds::from(endless(true)).when(self.amount(pool).is_at_most(max)),
            false => max - self.amount(pool),
        };
        let room = limit(Some(below_max), is_real);
        self.charge_arrivals(pool, amount.within(room));
        room.when(self.is_within_budget(pool.0))
    }

    /// An action is also refused if an `at` of an instance that it begins is undefined.
    fn charge_arrivals(&mut self, (node, row): Pool, amount: Bounds) {
        self.charge(node, amount);
        if let Some(table) = self.model.graph.nodes[node].instances {
            let is_undefined = self.is_first_undefined(table, row);
            self.refuse_command(is_undefined & amount.truth(), Reason::Undefined);
        }
    }

    fn note_lowered(&mut self, pool: Pool, is_lowered: Truth) {
        if self.is_self(pool) && is_lowered.is_possible() {
            self.raise(Slot::Lowered, pool.1, is_lowered);
            let kept = push(&mut self.memory.lowered, pool);
            self.unless_out_of_memory(kept);
        }
    }

    fn set(&mut self, pool @ (node, row): Pool, value: ExprId) {
        let (value, min, max) = (self.number(value), self.min(node), self.defined_max(pool));
        let value = if self.model.graph.nodes[node].is_real() { value.inexact() } else { value.cut() };
        let is_allowed = min.is_at_most(value) & value.is_at_most(max);
        self.refuse_at(!is_allowed, Reason::OutOfBounds, pool, || Shortfall::NONE);
        self.note_lowered(pool, value.compare(Binary::Less, self.amount(pool)));
        self.overwrite(Slot::Amount(node), row, value);
    }

    /// Every subscript is read before anything changes.
    fn reset_all(&mut self, paths: &[Path]) {
        self.memory.subscripts.clear();
        for path in paths.iter().rev() {
            if let Path::Chosen { index, .. } = *path {
                let index = self.number(index);
                let kept = push(&mut self.memory.subscripts, index);
                self.unless_out_of_memory(kept);
            }
        }
        for path in paths {
            match path {
                Path::Fixed(place) => self.reset(self.place(*place)),
                Path::Chosen { members, .. } => {
                    let index = self.memory.subscripts.pop().unwrap_or_else(Bounds::any);
                    self.follow_members(members, index, &mut Self::reset);
                }
            }
        }
    }

    fn reset(&mut self, pool @ (id, row): Pool) {
        let (model, node, first) = (self.model, &self.model.graph.nodes[id], self.first_amount(id));
        let actor = model.wiring.actor_of[id];
        for actor in [Some(actor), model.wiring.actors[actor].delivery].into_iter().flatten() {
            self.set_truth(Slot::Woken(actor), row, Truth::No);
        }
        if model.layout.nodes[id].holds_back {
            self.overwrite(Slot::Unripe(id), row, 0.into());
        }
        self.refuse_command(Truth::perhaps(first.only().is_none()), Reason::Undefined);
        if node.instances.is_some() {
            self.take(pool, self.amount(pool).at_least_zero(), false);
            self.change(Slot::Amount(id), row, |cell| cell.now = cell.now.min(0.into()));
            self.charge_arrivals(pool, first);
            self.refuse_at(!self.is_within_budget(id), Reason::NoRoom, pool, || Shortfall::Whole(1));
            self.give(pool, first.when(self.is_alive(row)), None);
        } else if node.holds() {
            self.overwrite(Slot::Amount(id), row, first);
        }
    }

    fn begin_one(&mut self, local: LocalId, pool @ (node, row): Pool) {
        self.refuse_command(!self.is_alive(row), Reason::InstanceEnded);
        let max = self.defined_max(pool);
        let room = self.room(pool, max, 1.into(), false, false);
        self.refuse_at(!room.truth(), Reason::NoRoom, pool, || Shortfall::Whole(1));
        self.add(Slot::Amount(node), row, 1.into());
        let newborn = self.begin(self.table_of(node), row, Truth::Yes);
        newborn.into_iter().for_each(|newborn| self.name_row(local, newborn));
    }

    fn table_of(&self, pool: NodeId) -> TableId {
        self.model.graph.nodes[pool].instances.expect("the node is an instance pool")
    }

    fn members_of(&mut self, pool: Place) -> Copies {
        let (pool, row) = self.place(pool);
        self.all_copies(row, self.table_of(pool))
    }

    /// The next instance that may be alive and pass the filter, and whether it does.
    fn next_member(
        &mut self,
        command: &Command,
        local: LocalId,
        filter: ExprId,
        members: &mut Copies,
    ) -> Option<(Row, Truth)> {
        self.command = command.span;
        while let Some((member, is_alive)) = self.next_copy(members) {
            self.name_row(local, member);
            let (test, is_undefined) = self.evaluate(filter, self.running.1);
            self.refuse_command(is_undefined & is_alive, Reason::Undefined);
            if (test.truth() & is_alive).is_possible() {
                return Some((member, test.truth() & is_alive));
            }
        }
        None
    }

    fn block_for(&mut self, local: LocalId, member: Row, block: &[Command]) {
        self.name_row(local, member);
        self.assume_alive(member);
        self.block(block);
    }

    /// Goes on with each instance that no other is sure to come before.
    fn pick(&mut self, command: &Command, local: LocalId, pool: Place, filter: ExprId, by: Option<ExprId>) {
        let (mut members, start) = (self.members_of(pool), self.memory.candidates.len());
        // The rank that some instance so far is sure to reach.
        let mut best = None::<Value>;
        while (by.is_some() || best.is_none())
            && let Some((member, passes)) = self.next_member(command, local, filter, &mut members)
        {
            let (rank, is_undefined) =
                by.map_or((0.into(), Truth::No), |by| self.evaluate(by, self.running.1));
            self.refuse_command(is_undefined & passes, Reason::Undefined);
            if best.is_none_or(|best| rank.low.compare(best).is_lt()) {
                let kept = push(&mut self.memory.candidates, (member, rank.low));
                self.unless_out_of_memory(kept);
            }
            if passes == Truth::Yes && best.is_none_or(|best| rank.high.compare(best).is_lt()) {
                best = Some(rank.high);
            }
        }
        let ([then, otherwise], mut fork) = (command.blocks(), self.fork());
        for place in start..self.memory.candidates.len() {
            let (member, rank) = self.memory.candidates[place];
            if best.is_none_or(|best| rank.compare(best).is_le()) {
                self.block_for(local, member, then);
                self.set_aside(&mut fork);
            }
        }
        if best.is_none() {
            self.block(otherwise);
            self.set_aside(&mut fork);
        }
        self.memory.candidates.truncate(start);
        self.join(fork);
    }

    fn call(&mut self, callee @ (node, row): Pool, arguments: &[ExprId]) {
        let (graph, action) = (&self.model.graph, self.model.graph.action_of(node));
        self.name_row(action.this, row);
        for (parameter, &argument) in action.parameters.iter().zip(arguments) {
            let is_allowed = match (&parameter.domain, graph.instance_named(argument)) {
                (&Domain::Whole(low, high), None) => {
                    let number = self.number(argument);
                    let is_whole = match number.only() {
                        Some(number) => number.nearly_whole().is_some().into(),
                        None => Truth::Maybe | graph.exprs[argument].draws().into(),
                    };
                    self.name(parameter.local, number.cut());
                    is_whole & Bounds::from(low).is_at_most(number) & number.is_at_most(high.into())
                }
                (&Domain::Instance(pool), Some(local)) => {
                    self.admit(parameter.local, pool, self.row_named(local)).into()
                }
                _ => Truth::No,
            };
            self.refuse_at(!is_allowed, Reason::BadArgument, callee, || Shortfall::NONE);
            if !is_allowed.is_possible() {
                return;
            }
        }
        self.perform(action, row);
    }

    /// Has a parameter name an instance, if that is one of this pool.
    pub(super) fn admit(&mut self, parameter: LocalId, pool: Place, instance: Row) -> bool {
        let (pool, row) = self.place(pool);
        self.name_row(parameter, instance);
        instance.table == self.table_of(pool) && self.parent(instance) == row
    }
}
