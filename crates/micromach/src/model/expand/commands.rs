//! Writes out an action: its loops over tables and numbers, and the blocks that constants choose.

use super::Expander;
use super::budget::Cost;
use super::loops::Domain;
use super::terms::{Failure, Known, Need};
use crate::diagnostic::flaw;
use crate::model::measure::ITEM;
use crate::syntax::{Action, Command, CommandKind, Expression, Loop, Op, Range};

impl Expander<'_, '_> {
    pub(super) fn action(&mut self, action: &Action) -> Action {
        let (every, bindings) = (self.number(action.every), self.bindings.len());
        self.check_parameters(action.parameters.iter().map(|parameter| parameter.name));
        self.here.in_action = true;
        let parameters = action.parameters.iter().map(|parameter| self.parameter(parameter)).collect();
        let body = self.block(&action.body);
        self.bindings.truncate(bindings);
        Action { parameters, every, body, is_broken: action.is_broken }
    }

    fn parameter(&mut self, parameter: &Loop) -> Loop {
        let range = match parameter.range {
            Range::Between(first, last) => {
                Range::Between(self.expression(first, Need::Number), self.expression(last, Need::Number))
            }
            Range::Over(path) => Range::Over(self.pool(
                parameter,
                path,
                "a row is no parameter",
                "write a family of actions, in a `for`",
            )),
        };
        Loop { name: self.bind_local(parameter.name), range, filter: None }
    }

    /// The path of a loop that must be over an instance pool.
    fn pool(&mut self, each: &Loop, path: Expression, message: &str, help: &str) -> Expression {
        let failure = match self.domain(each) {
            Ok(Domain::Pool(path)) => return self.expression(path, Need::Anything),
            Ok(Domain::Steps(_)) => self.failure(flaw!(WrongKind, path.span, message, help)),
            Err(failure) => failure,
        };
        self.tree.expression_of(Op::Flaw(failure), path.span)
    }

    fn block(&mut self, commands: &[Command]) -> Vec<Command> {
        let mut block = Vec::new();
        self.extend_block(commands, &mut block);
        block
    }

    fn extend_block(&mut self, commands: &[Command], block: &mut Vec<Command>) {
        let bindings = self.bindings.len();
        self.depth += 1;
        for command in commands {
            if !self.spend(Cost::terms(ITEM), command.span) {
                break;
            }
            let kind = match &command.kind {
                CommandKind::If { test, then, otherwise } => self.branch(*test, [then, otherwise], block),
                CommandKind::For { each, body } => self.each(each, body, block),
                CommandKind::Try { first, second } => Some(self.attempt_block(first, second)),
                CommandKind::Pick { each, by, then, otherwise } => {
                    Some(self.pick(each, *by, [then, otherwise]))
                }
                kind => Some(self.simple_command(kind)),
            };
            block.extend(kind.map(|kind| Command { kind, span: command.span }));
        }
        self.depth -= 1;
        self.bindings.truncate(bindings);
    }

    fn attempt_block(&mut self, first: &[Command], second: &[Command]) -> CommandKind {
        CommandKind::Try { first: self.block(first), second: self.block(second) }
    }

    /// An `if`, unless its test is constant: then the block that it chooses goes into `block`.
    fn branch(
        &mut self,
        test: Expression,
        [then, otherwise]: [&[Command]; 2],
        block: &mut Vec<Command>,
    ) -> Option<CommandKind> {
        let term = self.term(test, Need::Truth);
        self.perhaps(|this| match term.known {
            Known::Number(value) if value.faults.is_empty() => {
                this.ops.truncate(term.start);
                this.extend_block(if value.is_true() { then } else { otherwise }, block);
                None
            }
            Known::Unknown => {
                Some(CommandKind::Require { test: this.finish(term, test.span), message: None })
            }
            _ => Some(CommandKind::If {
                test: this.finish(term, test.span),
                then: this.block(then),
                otherwise: this.block(otherwise),
            }),
        })
    }

    /// A `for` over instances. The commands of any other go into `block`.
    fn each(&mut self, each: &Loop, body: &[Command], block: &mut Vec<Command>) -> Option<CommandKind> {
        let failure: Failure = match self.domain(each) {
            Ok(Domain::Steps(steps)) => {
                self.repeat(each, steps, &mut |this, _| this.extend_block(body, block)).err()?
            }
            Ok(Domain::Pool(path)) => {
                let (pool, bindings) = (self.expression(path, Need::Anything), self.bindings.len());
                let kind = CommandKind::For { each: self.over_instances(each, pool), body: self.block(body) };
                self.bindings.truncate(bindings);
                return Some(kind);
            }
            Err(failure) => failure,
        };
        Some(CommandKind::Require {
            test: self.tree.expression_of(Op::Flaw(failure), each.name.span),
            message: None,
        })
    }

    fn over_instances(&mut self, each: &Loop, pool: Expression) -> Loop {
        let name = self.bind_local(each.name);
        Loop {
            name,
            range: Range::Over(pool),
            filter: each.filter.map(|filter| self.expression(filter, Need::Truth)),
        }
    }

    fn pick(
        &mut self,
        each: &Loop,
        by: Option<Expression>,
        [then, otherwise]: [&[Command]; 2],
    ) -> CommandKind {
        let Range::Over(path) = each.range else { unreachable!("`pick` takes a path") };
        let (pool, bindings) = (
            self.pool(each, path, "`pick` chooses an instance, not a row", "write `for` and `if`"),
            self.bindings.len(),
        );
        let (each, by, then) = (self.over_instances(each, pool), self.number(by), self.block(then));
        self.bindings.truncate(bindings);
        CommandKind::Pick { each, by, then, otherwise: self.block(otherwise) }
    }

    /// A command without blocks.
    fn simple_command(&mut self, kind: &CommandKind) -> CommandKind {
        if let Some(notes) = &mut self.notes {
            notes.command(kind, self.written);
        }
        let mut kind = kind.clone();
        let mut write_out =
            |expression: &mut Expression, need| *expression = self.expression(*expression, need);
        let mut named = None;
        match &mut kind {
            CommandKind::Require { test, .. } => write_out(test, Need::Truth),
            CommandKind::Let { name, value } => {
                write_out(value, Need::Number);
                named = Some(name);
            }
            CommandKind::Flow { label, origin, target, rate, .. } => {
                origin.iter_mut().chain(target).for_each(|end| write_out(end, Need::Anything));
                rate.iter_mut().for_each(|rate| write_out(rate, Need::Number));
                named = label.as_mut();
            }
            CommandKind::Set { target, value } => {
                [target, value].into_iter().for_each(|it| write_out(it, Need::Anything))
            }
            CommandKind::Reset { nodes } => nodes.iter_mut().for_each(|node| write_out(node, Need::Anything)),
            CommandKind::New { name, pool } => {
                write_out(pool, Need::Anything);
                named = Some(name);
            }
            CommandKind::Remove { instance } => write_out(instance, Need::Anything),
            CommandKind::Do { action, arguments } => {
                write_out(action, Need::Anything);
                arguments.iter_mut().for_each(|argument| write_out(argument, Need::Number));
            }
            CommandKind::If { .. }
            | CommandKind::Try { .. }
            | CommandKind::For { .. }
            | CommandKind::Pick { .. } => {}
        }
        if let Some(name) = named {
            *name = self.bind_local(*name);
        }
        kind
    }
}
