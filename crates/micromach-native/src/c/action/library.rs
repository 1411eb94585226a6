//! Asks the library for a command or an expression of the action at hand.

use std::collections::BTreeSet;

use micromach::tooling::graph::{Command, CommandKind, ExprId, LocalId};
use micromach::tooling::ir::action::Type;

use super::Writer;
use crate::c::body::put;
use crate::c::number::{Number, REAL, Whole};

/// What is wanted of an expression.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    /// A number that is 0 only if it is false.
    Truth,
    /// An exact number with its whole part, which is above 0 only if it is.
    Cut,
    Real,
}

impl Writer<'_> {
    /// One of a command's expressions. The library works it out if it has no form here, or if a doubtful part of it fails.
    pub(super) fn formula(&mut self, command: &Command, expr: ExprId, wanted: Wanted) -> Number {
        let kind = match wanted {
            Wanted::Truth => None,
            _ => Some(wanted == Wanted::Real),
        };
        let (mark, row) = (self.body.mark(), self.row());
        self.is_doubtful = false;
        match self.plain_formula(expr, &row, kind) {
            Some(number) if !self.is_doubtful || self.trial.is_some() => return number,
            Some(_) => drop(self.body.cut(mark)),
            None => return self.ask_for(command, expr, wanted),
        }
        let (slow, done) = (self.body.label(), self.body.label());
        let rare = std::mem::replace(&mut self.body.rare, slow);
        let mut number = self.plain_formula(expr, &row, kind).expect("it has just had a form");
        self.body.rare = rare;
        if wanted == Wanted::Truth {
            number = self.body.whole(number.truth()).into();
        }
        let is_whole = wanted == Wanted::Truth
            || self.survey.code.actions.of(expr).is_some_and(|it| it.ty == Type::Whole);
        let result = match &number {
            Number::Real(real) => Number::Real(self.body.keep(REAL, real)),
            Number::Exact(above, Whole::Known(1)) if is_whole => self.body.whole(above).into(),
            Number::Exact(above, below) => Number::Exact(self.body.whole(above), self.body.whole(below)),
        };
        put!(self.body, "goto {done};");
        self.body.place(slow);
        let answer = match (self.ask_for(command, expr, wanted), &result) {
            (Number::Exact(above, _), Number::Exact(_, Whole::Known(1))) => above.into(),
            (answer, _) => answer,
        };
        self.body.assign(&result, &answer);
        self.body.place(done);
        result
    }

    fn ask_for(&mut self, command: &Command, expr: ExprId, wanted: Wanted) -> Number {
        if self.trial.is_some() {
            self.stop_trial();
            return Whole::Known(0).into();
        }
        self.give_locals(self.model.free_locals(expr).iter().copied().collect());
        let (request, failure) = match wanted {
            Wanted::Truth => ("ASK_TRUTH", "below == 0"),
            Wanted::Cut => ("ASK_CUT", "below == 0"),
            Wanted::Real => ("ASK_REAL", "scale != 0"),
        };
        let (number, nth) =
            (self.number_of(command), command.exprs().position(|it| it == expr).unwrap_or_default());
        // Only an undefined result refuses, and that has a fault.
        self.body.give_up_if(format!(
            "ask_at(h, {request}, {number}, {nth}, row, &draws) != DONE || h->number.{failure}"
        ));
        self.number_at("h->number", wanted == Wanted::Real)
    }

    /// Has the library run a command, with its blocks.
    pub(super) fn ask_to_run(&mut self, command: &Command) {
        let mut locals = BTreeSet::new();
        self.add_locals(command, &mut locals);
        self.give_locals(locals);
        self.has_changed = true;
        let status =
            self.body.whole(format!("ask_at(h, ASK_COMMAND, {}, 0, row, &draws)", self.number_of(command)));
        self.body.give_up_if(format!("{status} == RARE"));
        self.refuse_if(format!("{status} != DONE"));
        let is_real =
            || command.paths().flat_map(|it| it.places()).any(|it| self.model.graph.nodes[it.node].is_real());
        let named = match command.kind {
            CommandKind::New { local, .. } => Some(local),
            CommandKind::Flow { label, .. } if !is_real() => label,
            _ => None,
        };
        if let Some(local) = named {
            let whole = self.body.whole(format!("h->locals[{}]", local.0));
            self.locals.insert(local, whole.into());
        }
    }

    fn number_of(&self, command: &Command) -> usize {
        self.survey.numbers[&std::ptr::from_ref(command)]
    }

    fn add_locals(&self, command: &Command, locals: &mut BTreeSet<LocalId>) {
        locals.extend(command.exprs().flat_map(|expr| self.model.free_locals(expr)));
        locals.extend(self.model.mentioned_instances(command, self.action.this));
        command.blocks().into_iter().flatten().for_each(|inner| self.add_locals(inner, locals));
    }

    /// The library sets the name of the action's own row by itself.
    fn give_locals(&mut self, locals: BTreeSet<LocalId>) {
        for local in locals.into_iter().filter(|&local| local != self.action.this) {
            let (request, operands) = match self.locals.get(&local) {
                None => continue,
                Some(Number::Exact(whole, Whole::Known(1))) => {
                    // The library's word for a whole number has no room for the least.
                    self.body.give_up_if(format!("{whole} == INT64_MIN"));
                    put!(self.body, "h->locals[{}] = {whole};", local.0);
                    continue;
                }
                Some(Number::Exact(above, below)) => ("ASK_SET_EXACT", format!("{above}, {below}, 0")),
                Some(Number::Real(real)) => ("ASK_SET_REAL", format!("0, 0, bits_of({real})")),
            };
            self.body.give_up_if(format!("set_local(h, {request}, {}, {operands}) != DONE", local.0));
        }
    }
}
