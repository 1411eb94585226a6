//! The commands that decide which others run.

use std::collections::HashSet;

use micromach::tooling::graph::{Command, CommandKind, Domain, ExprId, Path, Place};
use micromach::tooling::ir::action::{Node, Type, Within};

use super::library::Wanted;
use super::{Writer, table_of};
use crate::c::body::put;
use crate::c::number::{Number, Whole};

/// A command inside more blocks is left to the library. C promises 127 levels, and an expression may take 64.
const MAX_DEPTH: usize = 48;

impl Writer<'_> {
    pub(super) fn block(&mut self, block: &[Command]) {
        let subject = |it: &Self, command: &Command| it.case(command).map(|test| (test.local, test.cell));
        let runs = block.chunk_by(|first, next| {
            subject(self, first).is_some() && subject(self, first) == subject(self, next)
        });
        for run in runs.collect::<Vec<_>>() {
            let is_switch = run.len() >= 3 && self.can_try(&run[0]) && self.switch(run).is_some();
            if !is_switch && !run.iter().all(|command| self.command(command)) {
                return;
            }
        }
    }

    /// Tells whether the rest of its block can be reached.
    fn command(&mut self, command: &Command) -> bool {
        let (mark, had_changed) = (self.body.mark(), self.has_changed);
        self.check_mentions(command);
        if self.body.depth() <= MAX_DEPTH && self.can_try(command) && self.plain_command(command).is_some() {
            return self.trial.is_none() || !matches!(command.kind, CommandKind::Do { .. });
        }
        self.body.cut(mark);
        self.has_changed = had_changed;
        if self.trial.is_some() {
            self.stop_trial()
        } else {
            self.ask_to_run(command)
        }
        self.trial.is_none()
    }

    /// Refuses a command that names an instance that has ended.
    fn check_mentions(&mut self, command: &Command) {
        let mut seen = HashSet::new();
        for local in self.model.mentioned_instances(command, self.action.this).filter(|&it| seen.insert(it)) {
            if let Some(table) =
                self.model.graph.locals[local].table.filter(|&it| self.model.agenda.churns[it])
            {
                self.refuse_if(format!(
                    "RARELY(has_ended(h->tables + {}, {}))",
                    table.0,
                    self.row_named(local)
                ));
            }
        }
    }

    /// `None` if it has no form here. Only a command that has not started on its blocks may give that.
    fn plain_command(&mut self, command: &Command) -> Option<()> {
        match command.kind {
            CommandKind::Require { test, .. } => {
                let test = self.formula(command, test, Wanted::Truth).truth();
                self.refuse_if(format!("!({test})"));
            }
            CommandKind::If { test, ref then, ref otherwise } => {
                let test = self.formula(command, test, Wanted::Truth).truth();
                self.branch(&test, then, otherwise);
            }
            CommandKind::Let { local, value } => {
                self.is_doubtful = false;
                let number = self.plain_formula(value, &self.row(), None).filter(|_| !self.is_doubtful)?;
                self.locals.insert(local, number);
            }
            CommandKind::Flow { ref origin, ref target, rate, is_any, label } => {
                self.flow(command, [origin.as_ref(), target.as_ref()], rate, is_any, label)?;
            }
            CommandKind::Set { ref target, value } => self.set(command, target, value)?,
            CommandKind::Try { ref first, ref second } => self.attempt(first, second),
            CommandKind::For { local, pool, filter, ref body } => {
                // A later round is refused after an earlier one has changed the state.
                self.has_changed = true;
                self.open_filtered_loop(command, local, pool, filter);
                self.block(body);
                self.body.line("}");
            }
            CommandKind::Pick { local, pool, filter, by, ref then, ref otherwise } => {
                let picked = self.pick(command, local, pool, filter, by)?;
                self.locals.insert(local, picked.clone().into());
                self.branch(&format!("{picked} >= 0"), then, otherwise);
            }
            CommandKind::Do { action: Path::Fixed(callee), ref arguments } => {
                self.call(command, callee, arguments)?
            }
            _ => return None,
        }
        Some(())
    }

    fn branch(&mut self, test: &str, then: &[Command], otherwise: &[Command]) {
        put!(self.body, "if ({test}) {{");
        self.alternatives(2, |it, nth| match nth {
            0 => it.block(then),
            _ if otherwise.is_empty() => {}
            _ => {
                it.body.line("} else {");
                it.block(otherwise);
            }
        });
        self.body.line("}");
    }

    /// The test of an `if` without `else` that compares a cell with a constant, as a loop over a table writes them out.
    fn case(&self, command: &Command) -> Option<Within> {
        let CommandKind::If { test, ref otherwise, .. } = command.kind else { return None };
        let Node::Within(test) = self.survey.code.actions.of(test)?.node else { return None };
        (otherwise.is_empty() && test.bounds.span == 0).then_some(test)
    }

    /// At most one of a run of cases holds if their constants differ, and their blocks change nothing that they read.
    fn switch(&mut self, run: &[Command]) -> Option<()> {
        let tests = run.iter().map(|command| self.case(command)).collect::<Option<Vec<_>>>()?;
        let constants: HashSet<_> = tests.iter().map(|test| test.bounds.lowest).collect();
        let is_harmless = |command: &Command| {
            let is_subject = |place: Place| {
                let node = &self.model.graph.nodes[place.node];
                let column = self.model.layout.nodes[place.node].amount as u32;
                node.instances.is_some()
                    || (node.table, column) == (tests[0].cell.table, tests[0].cell.column)
            };
            matches!(
                command.kind,
                CommandKind::Flow { .. }
                    | CommandKind::Set { .. }
                    | CommandKind::Require { .. }
                    | CommandKind::Let { .. }
            ) && !command.paths().flat_map(Path::places).any(is_subject)
        };
        if constants.len() < run.len() || !run.iter().flat_map(|command| command.blocks()[0]).all(is_harmless)
        {
            return None;
        }
        self.check_mentions(&run[0]);
        let row = tests[0].local.map_or_else(|| self.row(), |local| self.row_named(local));
        put!(self.body, "switch ({}) {{", self.read(tests[0].cell, &row));
        // The last alternative is that no case holds.
        self.alternatives(run.len() + 1, |it, nth| {
            if let Some((command, test)) = run.get(nth).zip(tests.get(nth)) {
                put!(it.body, "case {}: {{", Whole::Known(test.bounds.lowest));
                it.block(command.blocks()[0]);
                it.body.line("break;");
                it.body.line("}");
            }
        });
        self.body.line("}");
        Some(())
    }

    fn attempt(&mut self, first: &[Command], second: &[Command]) {
        let (mark, refused, done) = (self.body.whole("mark_of(h)"), self.body.label(), self.body.label());
        let outer = self.on_refusal.replace(refused);
        self.block(first);
        self.on_refusal = outer;
        put!(self.body, "goto {done};");
        self.body.place(refused);
        put!(self.body, "undo(h, {mark});");
        self.block(second);
        self.body.place(done);
    }

    fn call(&mut self, command: &Command, place: Place, arguments: &[ExprId]) -> Option<()> {
        let graph = &self.model.graph;
        let id = graph.nodes[place.node].action.filter(|&id| self.survey.is_native[id])?;
        let (callee, row) = (&graph.actions[id], self.row_of(place));
        let mut passed = vec![(callee.this, row)];
        for (parameter, &argument) in callee.parameters.iter().zip(arguments) {
            let named = graph.instance_named(argument);
            let value = match parameter.domain {
                Domain::Whole(low, high) if named.is_none() => {
                    let whole = self.whole_argument(command, argument)?;
                    self.refuse_if(format!(
                        "{whole} < {} || {whole} > {}",
                        Whole::Known(low),
                        Whole::Known(high)
                    ));
                    whole
                }
                Domain::Whole(..) => return None,
                Domain::Instance(pool) => {
                    let table = table_of(self.model, &parameter.domain)?;
                    let instance = self.row_named(named.filter(|&it| graph.locals[it].table == Some(table))?);
                    let (outer, (_, within)) =
                        (graph.tables[table].parent, passed.iter().find(|it| it.0 == pool.within)?);
                    let own = self.around(&instance, table, outer);
                    let wanted = self.around(within, graph.locals[pool.within].table?, outer);
                    if own != wanted {
                        self.refuse_if(format!("{own} != {wanted}"));
                    }
                    instance
                }
            };
            passed.push((parameter.local, value));
        }
        let passed: Vec<_> = passed.iter().map(|(_, value)| value.to_string()).collect();
        if self.trial.is_some() {
            self.try_call(id, &passed.join(", "));
            return Some(());
        }
        let status = self.body.whole(format!("action{}(h, {})", id.0, passed.join(", ")));
        self.refuse_if(format!("{status} == UNTOUCHED"));
        self.has_changed = true;
        self.body.give_up_if(format!("{status} == RARE"));
        self.refuse_if(format!("{status} != DONE"));
        Some(())
    }

    /// It refuses an argument that is not whole.
    fn whole_argument(&mut self, command: &Command, argument: ExprId) -> Option<Whole> {
        let number = match self.survey.code.actions.of(argument)?.ty {
            Type::Whole => self.formula(command, argument, Wanted::Cut),
            _ => self.plain_formula(argument, &self.row(), Some(false))?,
        };
        let Number::Exact(above, below) = number else { return None };
        if below != Whole::Known(1) {
            self.refuse_if(format!("{above} % {below} != 0"));
        }
        Some(self.body.cut_fraction(above, &below))
    }
}
