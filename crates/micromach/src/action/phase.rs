//! Which actions run, and when: those of a step or wave, and one that is fired.

use super::{ActionMemory, Formulas, Outcome, Runner};
use crate::compile::{ActionFlags, Compiled, Declaration, Flag, TableLayout};
use crate::error::Error;
use crate::eval::Asking;
use crate::graph::{Action, ActionId, Domain, NodeId, TableId};
use crate::handle::{Argument, Node};
use crate::reference::{Mover, by_place};
use crate::state::{Row, Rows, State};

impl ActionMemory {
    /// Takes the requests that ask actions, before those of the next step or wave are made, and notes which
    /// instances are alive.
    #[inline(never)]
    pub fn take_requests(&mut self, model: &Compiled, state: &mut State, asking: Asking) {
        for (table, layout) in model.layout.tables.entries() {
            let rows = &mut state.tables[table];
            self.made[table] = rows.made;
            let is_set = |flags: &[u8]| flags.iter().fold(0, |any, flags| any | flags) != 0;
            let is_any_asked = match table {
                TableId::TOP => is_set(&rows.flags[layout.asking_columns.clone()]),
                _ => layout.asking_columns.clone().any(|column| is_set(rows.flag_column(column))),
            };
            for &(action, flags) in model.agenda.by_table[table].iter().take_while(|_| is_any_asked) {
                self.is_due[action] = make_due(rows, flags, asking);
                self.any_is_due |= self.is_due[action];
            }
        }
    }

    /// Whether the step or wave under way has asked an action, other than by `auto`.
    pub fn any_is_due(&self) -> bool {
        self.any_is_due
    }

    /// The same, as their turn comes.
    #[inline]
    pub fn take_any_is_due(&mut self) -> bool {
        std::mem::take(&mut self.any_is_due)
    }
}

fn due_flag(model: &Compiled, action: &Action) -> Flag {
    model.layout.due[model.wiring.actor_of[action.node]].expect("an action has that flag")
}

/// Tells whether it is due in any row.
#[inline(always)]
fn make_due(rows: &mut Rows, flags: ActionFlags, asking: Asking) -> bool {
    let mut take = |flag: Flag| {
        // The top level has a byte for each flag.
        if rows.depth == 0 {
            let is_due = std::mem::take(&mut rows.flags[flag.column as usize]) != 0;
            rows.flags[flags.due.column as usize] |= u8::from(is_due && !flags.has_parameters);
            return is_due;
        }
        let mut is_due = false;
        for row in 0..rows.len {
            if rows.flag(flag, row) {
                rows.set_flag(flag, row, false);
                // An earlier version of the model may have asked one that has parameters now.
                rows.set_flag(flags.due, row, !flags.has_parameters);
                is_due = true;
            }
        }
        is_due
    };
    match asking {
        Asking::Wave => flags.woken.is_some_and(take),
        _ => take(flags.requested) | flags.activated.is_some_and(take),
    }
}

impl<F: Formulas> Runner<'_, F> {
    pub(super) fn run_due(&mut self) {
        let agenda = &self.model.agenda;
        if self.memory.take_any_is_due() {
            agenda.declarations.iter().for_each(|declaration| self.run_copies(declaration));
        } else if self.asking == Asking::Step {
            agenda.automatic.iter().for_each(|&place| self.run_copies(&agenda.declarations[place]));
        }
        if self.asking == Asking::Step {
            self.state.end_actions(self.model);
        }
    }

    #[inline(always)]
    pub(super) fn run_copies(&mut self, declaration: &Declaration) {
        let step = self.state.step;
        let is_auto = self.asking == Asking::Step
            && declaration.every.is_some_and(|every| every == 1 || step.is_multiple_of(every));
        if declaration.is_mixed {
            self.run_mixed(declaration, is_auto);
        } else {
            for id in declaration.copies.clone().map(ActionId) {
                match std::mem::take(&mut self.memory.is_due[id]) {
                    true => self.run_rows(id, is_auto),
                    false if is_auto && declaration.is_at_top => {
                        if !self.formulas.is_still_refused(id, self.state) {
                            self.run_at_top(id);
                        }
                    }
                    false if is_auto => self.run_hopeful_rows(id),
                    false => {}
                }
                self.tidy(id.0..id.0 + 1);
            }
        }
        self.settle();
    }

    fn rows_of(&self, id: ActionId) -> (TableId, u32) {
        let table = self.model.graph.nodes[self.model.graph.actions[id].node].table;
        (table, self.state.tables[table].len)
    }

    /// These two are for an `auto` action that nothing else has asked. Most of those are refused.
    #[inline(never)]
    fn run_at_top(&mut self, id: ActionId) {
        let is_hopeful = self.short_cut(|formulas, scene| formulas.first_hopeful(id, 0..1, scene)) == 0;
        let has_succeeded = is_hopeful && self.transact(&self.model.graph.actions[id], Row::TOP);
        self.formulas.conclude(id, !has_succeeded);
    }

    #[inline(never)]
    fn run_hopeful_rows(&mut self, id: ActionId) {
        let ((table, len), mut next) = (self.rows_of(id), 0);
        while next < len {
            let index = self.short_cut(|formulas, scene| formulas.first_hopeful(id, next..len, scene));
            if index < len && self.is_old(Row { table, index }) {
                self.run_alone(id, Row { table, index });
                self.tidy(id.0..id.0 + 1);
            }
            next = index + 1;
        }
    }

    #[inline(never)]
    fn run_rows(&mut self, id: ActionId, is_auto: bool) {
        let (table, len) = self.rows_of(id);
        for index in 0..len {
            self.run_if_asked(id, Row { table, index }, is_auto);
            self.tidy(id.0..id.0 + 1);
        }
    }

    #[inline(never)]
    fn run_mixed(&mut self, declaration: &Declaration, is_auto: bool) {
        let (model, mut turns) = (self.model, std::mem::take(&mut self.memory.turns));
        turns.clear();
        for id in declaration.copies.clone().map(ActionId) {
            if std::mem::take(&mut self.memory.is_due[id]) || is_auto {
                let (table, _) = self.rows_of(id);
                let rows = self.state.rows(table);
                if turns.try_reserve(self.state.tables[table].len as usize).is_ok() {
                    turns.extend(rows.map(|row| (id, row)));
                } else {
                    let due = due_flag(model, &model.graph.actions[id]);
                    rows.for_each(|row| self.state.set_flag(row, due, false));
                    self.progress.done.error = Some(Error::OutOfMemory);
                }
            }
        }
        let mover = |&(id, row): &(ActionId, Row)| {
            (Mover::Actor(model.wiring.actor_of[model.graph.actions[id].node]), row)
        };
        turns.sort_unstable_by(|first, second| by_place(model, self.state, mover(first), mover(second)));
        for &(id, row) in &turns {
            self.run_if_asked(id, row, is_auto);
            self.tidy(declaration.copies.clone());
        }
        self.memory.turns = turns;
    }

    #[inline(always)]
    fn run_if_asked(&mut self, id: ActionId, row: Row, is_auto: bool) {
        let due = due_flag(self.model, &self.model.graph.actions[id]);
        if self.state.flag(row, due) || (is_auto && self.is_old(row)) {
            self.state.set_flag(row, due, false);
            self.run_alone(id, row);
        }
    }

    /// Whether its instance was alive when the step began.
    #[inline(always)]
    fn is_old(&self, row: Row) -> bool {
        row == Row::TOP || self.state.cell(row, TableLayout::SERIAL) as u64 <= self.memory.made[row.table]
    }

    #[inline(never)]
    fn run_alone(&mut self, id: ActionId, row: Row) {
        if !self.state.has_ended(row) {
            self.transact(&self.model.graph.actions[id], row);
        }
    }

    /// Runs an outermost action, and tells whether it succeeded. A dry run is undone even so.
    #[inline(always)]
    pub(crate) fn transact(&mut self, action: &Action, row: Row) -> bool {
        let outcome = self.perform(action, row);
        self.conclude(outcome)
    }

    #[inline(always)]
    pub(crate) fn conclude(&mut self, outcome: Outcome) -> bool {
        let outcome = outcome.and_then(|()| self.end_the_spent()).and_then(|()| self.keep_journal());
        if outcome.is_err() || self.progress.is_dry {
            outcome.iter().for_each(|()| self.report_to_observer());
            self.undo((0, 0))
        } else {
            self.commit()
        }
        outcome.is_ok()
    }

    pub(super) fn fire(&mut self, node: NodeId, row: Row, arguments: &[Argument]) {
        let action = self.model.graph.action_of(node);
        self.eval.locals.set_row(action.this, row);
        for (index, (parameter, &argument)) in action.parameters.iter().zip(arguments).enumerate() {
            let is_allowed = match (&parameter.domain, argument) {
                (&Domain::Whole(low, high), Argument::Whole(whole)) => {
                    self.eval.locals.set(parameter.local, whole.into());
                    (low..=high).contains(&whole)
                }
                (&Domain::Instance(pool), Argument::Instance(instance)) => self
                    .state
                    .find(instance)
                    .is_some_and(|instance| self.admit(parameter.local, pool, instance)),
                _ => false,
            };
            if !is_allowed {
                let node = Node(self.model.graph.nodes[node].handle);
                return self.progress.done.error = Some(Error::BadArgument { node, index });
            }
        }
        if self.transact(action, row) {
            self.progress.done.refusal = None;
        }
        self.settle();
    }
}
