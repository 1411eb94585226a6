//! Puts a function's body in the place of its call.

use super::budget::Cost;
use super::names::Meaning;
use super::tasks::Declaration;
use super::terms::{Failure, Known, Need, Stack, Term, first_open};
use super::{Context, Expander};
use crate::diagnostic::{Flaw, flaw, report};
use crate::graph::Span;
use crate::hash::Set;
use crate::syntax::{Builtin, Expression, Function, MAX_NESTING, MemberKind, Name, Op, Symbol};

/// A function is checked by itself, in case nothing calls it, if its calls come to no more terms than this.
const MAX_CHECKED: u64 = 10_000;

impl<'t> Expander<'t, '_> {
    /// Takes the arguments off the stack. An error is in the term that it gives.
    pub(super) fn call(
        &mut self,
        symbol: Symbol,
        count: usize,
        span: Span,
        stack: &mut Stack,
    ) -> Result<Term, Failure> {
        let (first, name) = (stack.len() - count, Name::new(symbol, span));
        let start = stack[first].start;
        let called = match self.declared_meaning(name) {
            Meaning::Function(declaration) => self.inline(declaration, &mut stack[first..], span),
            Meaning::Unknown => Err(None),
            _ => self.call_builtin(name, count, stack),
        };
        stack.truncate(first);
        Ok(called.unwrap_or_else(|failure| self.put_failure(start, failure, span)))
    }

    /// For a name that only some other definition gives to a function.
    fn call_builtin(&mut self, name: Name, count: usize, stack: &mut Stack) -> Result<Term, Failure> {
        let word = self.written.word(name);
        let Some(builtin) = Builtin::named(word) else {
            let help = "a function is seen in its own definition, and everywhere if it is at the top level";
            let flaw = flaw!(BadCall, name.span, format!("there is no function `{word}` here"), help);
            return Err((!self.written.doubts(name.symbol)).then(|| self.failure(flaw)).flatten());
        };
        for _ in 0..builtin.applications(count, name.span).map_err(|flaw| self.failure(flaw))? {
            let term = self.operation(builtin.op, name.span, stack);
            stack.push(term);
        }
        stack.pop().ok_or(None)
    }

    fn function(&self, declaration: Declaration) -> &'t Function {
        let MemberKind::Function(function) = &self.member(declaration).kind else {
            unreachable!("it is a function")
        };
        function
    }

    fn inline(
        &mut self,
        declaration: Declaration,
        arguments: &mut [Term],
        span: Span,
    ) -> Result<Term, Failure> {
        let function = self.function(declaration);
        self.check_call(declaration, arguments.len(), span).map_err(|flaw| self.failure(flaw))?;
        let (body, size) = (function.body.ok_or(None)?, self.size_of_call(declaration, 0));
        self.affords(Cost::terms(size), span).then_some(()).ok_or(None)?;

        let (caller, callee, enter) = (self.here, self.context(declaration), self.ops.len());
        for ((argument, parameter), place) in arguments.iter_mut().zip(&function.parameters).zip(0..) {
            *argument = self.convert(*argument, Need::Number);
            self.bindings.push(parameter.symbol, Meaning::Parameter(place, argument.known));
        }
        self.ops.push((Op::Leave, span));
        let is_lent = caller.is_lent || callee.owner != caller.owner;
        self.here = Context { is_lent, in_action: caller.in_action, ..callee };
        self.calls.push((declaration.statement, span));
        let result = self.inner_term(body, Need::Number);
        self.calls.pop();
        self.here = caller;
        self.bindings.truncate(callee.first_binding);
        Ok(self.finish_call(arguments, enter, result, span))
    }

    fn finish_call(&mut self, arguments: &[Term], enter: usize, result: Term, span: Span) -> Term {
        let start = arguments[0].start;
        let known = match (first_open(arguments), result.known) {
            (None, Known::Number(value)) => return self.put_number(start, value, span),
            (_, Known::Unknown) => Known::Unknown,
            (open, _) => open.unwrap_or(Known::Varying(span)),
        };
        let has_folds = self.ops[enter..].iter().any(|(op, _)| matches!(op, Op::Fold(_)));
        self.ops[enter].0 = Op::Enter { arguments: arguments.len() as u32, has_folds };
        self.ops.push((Op::Leave, span));
        Term { known, start, is_delicate: result.is_delicate || arguments.iter().any(|it| it.is_delicate) }
    }

    fn check_call(&self, declaration: Declaration, count: usize, span: Span) -> Result<(), Flaw> {
        let (word, parameters) =
            (self.written.word(self.member(declaration).name), &self.function(declaration).parameters);
        if count != parameters.len() {
            let usage: Vec<_> = parameters.iter().take(40).map(|&name| &**self.written.word(name)).collect();
            let message = format!(
                "`{word}` has too {} arguments",
                if count < parameters.len() { "few" } else { "many" }
            );
            return Err(flaw!(BadCall, span, message, format!("write `{word}({})`", usage.join(", "))));
        }
        if self.calls.iter().any(|&(statement, _)| statement == declaration.statement) {
            let help = "to repeat something, write `sum` or `product` over a loop";
            return Err(flaw!(CallsItself, span, format!("the function `{word}` calls itself"), help));
        }
        Ok(())
    }

    /// The error of a top-level function that reads something at `span` that no definition can see.
    pub(super) fn not_lent(&mut self, span: Span) -> Failure {
        let texts = self.report.texts;
        let owner_of = |statement: usize| self.directory.positions[statement].owner;
        let lent =
            self.calls.iter().rev().take_while(|&&(statement, _)| owner_of(statement) == self.here.owner);
        let call = lent.last().map_or(span, |&(_, call)| call);
        let message = format!("this function reads `{}`, so a definition cannot call it", texts.slice(span));
        self.failure(flaw!(
            UnknownName,
            call,
            message,
            "pass that as an argument, which the definition reads from a `ref`"
        ))
    }

    /// The terms of a function's body and of those that it calls, leaving out any in its folds and subscripts.
    fn size_of_call(&mut self, declaration: Declaration, depth: usize) -> u64 {
        if let Some(&size) =
            self.budget.calls.get(&declaration.statement).or((depth == MAX_NESTING).then_some(&0))
        {
            return size;
        }
        let ops = self.function(declaration).body.map_or(&[][..], |body| self.written.ops(body));
        let (caller, mut size) = (self.here, ops.len() as u64);
        self.budget.calls.insert(declaration.statement, size);
        self.here = self.context(declaration);
        for &(op, span) in ops {
            if let Op::Call { name, .. } = op
                && let Meaning::Function(callee) = self.declared_meaning(Name::new(name, span))
            {
                size = size.saturating_add(self.size_of_call(callee, depth + 1));
            }
        }
        self.here = caller;
        self.budget.calls.insert(declaration.statement, size);
        size
    }

    /// A function's body with nothing known of its arguments, for its errors alone.
    pub(super) fn body_on_trial(&mut self, declaration: Declaration) -> Option<Expression> {
        let (function, bindings) = (self.function(declaration), self.bindings.len());
        let has_calls = |body| self.written.ops(body).iter().any(|(op, _)| matches!(op, Op::Call { .. }));
        let body = function.body?;
        self.check_parameters(function.parameters.iter().copied());
        if has_calls(body) && self.size_of_call(declaration, 0) > MAX_CHECKED {
            return None;
        }
        for (parameter, place) in function.parameters.iter().zip(0..) {
            self.bindings.push(parameter.symbol, Meaning::Parameter(place, Known::Unknown));
        }
        self.here.in_action = true;
        self.calls.push((declaration.statement, body.span));
        let body = self.expression(body, Need::Number);
        self.calls.pop();
        self.bindings.truncate(bindings);
        Some(body)
    }

    pub(super) fn check_parameters(&mut self, names: impl Iterator<Item = Name>) {
        let mut seen = Set::default();
        for name in names.filter(|name| !seen.insert(name.symbol)) {
            let message = format!("two parameters are called `{}`", self.written.word(name));
            report!(self.report, DeclaredTwice, name.span, message, "rename one of them");
        }
    }
}
