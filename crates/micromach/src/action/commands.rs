//! An action, and each of its commands but for those that move amounts.

use super::journal::{Entry, Told};
use super::{Formulas, Outcome, Runner, Stop};
use crate::eval::Asking;
use crate::graph::{Action, Command, CommandKind, Domain, ExprId, LocalId, NodeId, Path, Place, TableId};
use crate::number::{Shortfall, Value};
use crate::reference::Change;
use crate::refusal::{Reason, Refusal};
use crate::state::{Members, Row};

impl<F: Formulas> Runner<'_, F> {
    /// Runs an action whose parameters have their values. If it stops, the caller undoes it.
    pub(crate) fn perform(&mut self, action: &Action, row: Row) -> Outcome {
        if let Some(outcome) = F::perform(self, action, row) {
            return outcome;
        }
        let (model, node) = (self.model, action.node);
        self.resume(action, row, 0);
        for &id in &model.wiring.conditions[node] {
            let condition = &model.graph.conditions[id];
            let mut copies = self.state.members(row, condition.table);
            self.progress.command = condition.span;
            if condition.table != row.table {
                self.formulas.lose_track();
            }
            while let Some(copy) = copies.next(self.state) {
                if !self.truth(condition.test, copy)? {
                    let refusal = Refusal::at(
                        Reason::Condition,
                        condition.origin,
                        &model.graph,
                        self.state,
                        self.heard_of(copy),
                    );
                    self.progress.done.refusal = Some(Refusal { edge: Some(condition.span), ..refusal });
                    return Err(Stop);
                }
            }
        }
        F::run_body(self, action, row)?;
        self.finish(node, row)
    }

    /// Makes an action the one under way, which has drawn so often.
    #[inline(always)]
    pub(crate) fn resume(&mut self, action: &Action, row: Row, draws: u64) {
        let successes = self.state.cell(row, self.model.layout.nodes[action.node].successes());
        (self.progress.action, self.progress.draws) = ((action.node, row), (draws, successes));
        self.eval.locals.set_row(action.this, row);
    }

    /// What follows the commands of an action, if none was refused.
    #[inline(always)]
    pub(crate) fn finish(&mut self, node: NodeId, row: Row) -> Outcome {
        self.formulas.lose_track();
        self.add(row, self.model.layout.nodes[node].successes(), 1)?;
        self.tell(Told::Succeeded(row));
        if self.watched.is_some() {
            self.note(Entry::Succeeded(node, row))?;
        }
        self.fire_triggers(node, row)
    }

    #[inline(always)]
    fn fire_triggers(&mut self, node: NodeId, row: Row) -> Outcome {
        let model = self.model;
        for &id in &model.wiring.triggers[node] {
            let (trigger, target) =
                (&model.graph.triggers[id], model.wiring.actor_of[model.graph.triggers[id].target]);
            let flag = match self.asking {
                Asking::Step => model.layout.requested[target],
                _ => model.layout.woken[target].expect("a firing asks only what it can reach"),
            };
            if trigger.table == TableId::TOP {
                self.write_flag(Row::TOP, flag, true)?;
                self.tell(Told::Triggered(id, Row::TOP));
                continue;
            }
            // An instance that has ended has no members, and is not among its own.
            let mut copies = self.state.members(row, trigger.table);
            while let Some(copy) = copies.next(self.state) {
                self.write_flag(self.state.around(copy, model.wiring.actors[target].table), flag, true)?;
                self.tell(Told::Triggered(id, copy));
            }
        }
        Ok(())
    }

    pub(crate) fn block(&mut self, block: &[Command], row: Row) -> Outcome {
        block.iter().try_for_each(|command| self.command(command, row))
    }

    #[inline(never)]
    pub(crate) fn command(&mut self, command: &Command, row: Row) -> Outcome {
        self.progress.command = command.span;
        if self.progress.has_endings {
            self.check_mentions(command)?;
        }
        match command.kind {
            CommandKind::Require { test, message } => self.require(test, message, row),
            CommandKind::If { test, ref then, ref otherwise } => {
                let chosen = if self.truth(test, row)? { then } else { otherwise };
                self.block(chosen, row)
            }
            CommandKind::Let { local, value } => {
                self.value(value, row).map(|value| self.eval.locals.set(local, value))
            }
            CommandKind::Flow { ref origin, ref target, rate, is_any, label } => {
                self.flow([origin.as_ref(), target.as_ref()], rate, is_any, label)
            }
            CommandKind::Do { ref action, ref arguments } => self.call(action, arguments, row),
            _ => self.other_command(command, row),
        }
    }

    /// The commands that always change or read more than their expressions do.
    #[inline(never)]
    fn other_command(&mut self, command: &Command, row: Row) -> Outcome {
        self.formulas.lose_track();
        match command.kind {
            CommandKind::Set { ref target, value } => self.set(target, value)?,
            CommandKind::Try { ref first, ref second } => self.attempt(first, second, row)?,
            CommandKind::Reset { ref nodes } => self.reset(nodes)?,
            CommandKind::New { local, pool } => {
                let newborn = self.begin_one(self.place(pool))?;
                self.eval.locals.set_row(local, newborn);
                self.tell(Told::Changed(Change::New(newborn)));
            }
            CommandKind::Remove { local } => {
                let removed = self.eval.locals.row(local, &self.model.graph);
                self.end(removed)?;
                self.tell(Told::Changed(Change::Remove(removed)));
            }
            CommandKind::For { local, pool, filter, ref body } => {
                let mut members = self.members_of(pool);
                while self.next_that_passes(command, local, filter, &mut members)?.is_some() {
                    self.block(body, row)?;
                }
            }
            CommandKind::Pick { local, pool, filter, by, ref then, ref otherwise } => {
                let picked = self.pick(command, local, pool, filter, by)?;
                picked.inspect(|&picked| self.eval.locals.set_row(local, picked));
                self.block(if picked.is_some() { then } else { otherwise }, row)?;
            }
            _ => unreachable!("`command` has run it"),
        }
        Ok(())
    }

    /// Refuses a command that names an instance that has ended, whether or not it would read it.
    #[inline(never)]
    pub(crate) fn check_mentions(&mut self, command: &Command) -> Outcome {
        let model = self.model;
        let mut mentioned = model.mentioned_instances(command, self.running().this);
        match mentioned.any(|local| self.state.has_ended(self.eval.locals.row(local, &model.graph))) {
            true => Err(self.refuse(Reason::InstanceEnded)),
            false => Ok(()),
        }
    }

    fn running(&self) -> &Action {
        self.model.graph.action_of(self.progress.action.0)
    }

    #[inline(always)]
    fn require(&mut self, test: ExprId, message: Option<u32>, row: Row) -> Outcome {
        if self.truth(test, row)? {
            return Ok(());
        }
        let stop = self.refuse(Reason::Required);
        self.progress.done.refusal.iter_mut().for_each(|refusal| refusal.message = message);
        Err(stop)
    }

    fn attempt(&mut self, first: &[Command], second: &[Command], row: Row) -> Outcome {
        let mark = self.mark();
        match self.block(first, row) {
            Err(Stop) if self.progress.done.error.is_none() => {
                self.undo(mark);
                self.formulas.takes_back();
                self.block(second, row)
            }
            outcome => outcome,
        }
    }

    #[inline(always)]
    pub(crate) fn members_of(&self, pool: Place) -> Members {
        let (pool, row) = self.place(pool);
        self.state.members(row, self.table_of(pool))
    }

    /// Has `local` name the next instance for which the filter is true.
    #[inline(always)]
    fn next_that_passes(
        &mut self,
        command: &Command,
        local: LocalId,
        filter: ExprId,
        members: &mut Members,
    ) -> Outcome<Option<Row>> {
        self.progress.command = command.span;
        while let Some(member) = members.next(self.state) {
            self.eval.locals.set_row(local, member);
            if self.truth(filter, self.progress.action.1)? {
                return Ok(Some(member));
            }
        }
        Ok(None)
    }

    fn pick(
        &mut self,
        command: &Command,
        local: LocalId,
        pool: Place,
        filter: ExprId,
        by: Option<ExprId>,
    ) -> Outcome<Option<Row>> {
        let (mut members, mut best) = (self.members_of(pool), None::<(Row, Value)>);
        while let Some(member) = self.next_that_passes(command, local, filter, &mut members)? {
            let Some(by) = by else { return Ok(Some(member)) };
            let rank = self.value(by, self.progress.action.1)?;
            if best.is_none_or(|(_, least)| rank.compare(least).is_lt()) {
                best = Some((member, rank));
            }
        }
        Ok(best.map(|(member, _)| member))
    }

    #[inline(never)]
    fn call(&mut self, path: &Path, arguments: &[ExprId], row: Row) -> Outcome {
        let (graph, (node, own_row)) = (&self.model.graph, self.follow(path)?);
        let callee = graph.action_of(node);
        self.eval.locals.set_row(callee.this, own_row);
        for (parameter, &argument) in callee.parameters.iter().zip(arguments) {
            let is_allowed = match parameter.domain {
                Domain::Whole(..) if graph.instance_named(argument).is_some() => false,
                Domain::Whole(low, high) => {
                    let whole = self.argument(argument, row)?.filter(|it| (low..=high).contains(it));
                    whole.map(|whole| self.eval.locals.set_whole(parameter.local, whole)).is_some()
                }
                Domain::Instance(pool) => graph.instance_named(argument).is_some_and(|local| {
                    self.admit(parameter.local, pool, self.eval.locals.row(local, graph))
                }),
            };
            if !is_allowed {
                return Err(self.refuse_at(Reason::BadArgument, (node, own_row), Shortfall::NONE));
            }
        }
        let caller = (self.progress.action, self.progress.draws);
        let outcome = self.perform(callee, own_row);
        (self.progress.action, self.progress.draws) = caller;
        outcome
    }

    /// Has a parameter name an instance, if that is one of this pool.
    pub(super) fn admit(&mut self, parameter: LocalId, pool: Place, instance: Row) -> bool {
        let (pool, row) = self.place(pool);
        self.eval.locals.set_row(parameter, instance);
        instance.table == self.table_of(pool) && self.state.parent(instance) == row
    }
}
