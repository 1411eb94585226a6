//! The commands of one instance's copy of an action.

use super::actions::{Body, Call};
use super::builder::Builder;
use super::chosen::Targets;
use super::lower::{Site, Term};
use super::paths::{Reached, Usage, Walk};
use super::rows::{Anchor, LocalName};
use crate::diagnostic::{flaw, report};
use crate::graph::{
    Command, CommandKind, Expr, ExprId, Kind, LocalId, Named, Node, NodeId, Path, Place, Span, TableId,
};
use crate::number::Binary;
use crate::syntax::{self, CommandKind as Written, Expression, Loop, Op, Range};

impl<'b> Builder<'b, '_> {
    pub(super) fn block(&mut self, commands: &[syntax::Command], body: &mut Body) -> Vec<Command> {
        let mut block = Vec::new();
        body.depth += 1;
        body.deepest = body.deepest.max(body.depth);
        self.extend_block(commands, body, &mut block);
        body.depth -= 1;
        block
    }

    fn extend_block(&mut self, commands: &[syntax::Command], body: &mut Body, block: &mut Vec<Command>) {
        for &syntax::Command { ref kind, span } in commands {
            self.guards.clear();
            let kind = match kind {
                Written::If { test, then, otherwise } => {
                    self.branch(*test, [then, otherwise], span, body, block)
                }
                Written::Try { first, second } => Some(self.attempt(first, second, body)),
                Written::For { each, body: commands } => self.each(each, commands, body),
                Written::Pick { each, by, then, otherwise } => self.pick(each, *by, [then, otherwise], body),
                _ => self.simple_command(kind, span, body, block),
            };
            block.extend(kind.map(|kind| Command { kind, span }));
        }
    }

    /// Refuses the command that comes next if a family lacks a member that it reads.
    fn add_guards(&mut self, span: Span, block: &mut Vec<Command>) {
        block.extend(
            self.guards
                .drain(..)
                .map(|test| Command { kind: CommandKind::Require { test, message: None }, span }),
        );
    }

    fn attempt(
        &mut self,
        first: &[syntax::Command],
        second: &[syntax::Command],
        body: &mut Body,
    ) -> CommandKind {
        CommandKind::Try { first: self.block(first, body), second: self.block(second, body) }
    }

    /// An `if`, unless a `ref` makes its test constant: then the block that it chooses goes into `block`.
    fn branch(
        &mut self,
        test: Expression,
        [then, otherwise]: [&[syntax::Command]; 2],
        span: Span,
        body: &mut Body,
        block: &mut Vec<Command>,
    ) -> Option<CommandKind> {
        let test = self.lower_test(test, &body.site)?.id;
        self.add_guards(span, block);
        if let Some(value) = self.graph.exprs.constant(test).filter(|value| value.faults.is_empty()) {
            self.extend_block(if value.is_true() { then } else { otherwise }, body, block);
            return None;
        }
        Some(CommandKind::If { test, then: self.block(then, body), otherwise: self.block(otherwise, body) })
    }

    fn over_instances(&mut self, each: &Loop, site: &Site) -> Option<(LocalId, Place, ExprId)> {
        let Range::Over(pool) = each.range else { unreachable!("other loops have been written out") };
        let named = self.name_instance(each.name, pool, site);
        let filter = each.filter.map_or(Some(self.one), |filter| Some(self.lower_test(filter, site)?.id));
        named.zip(filter).map(|((local, pool), filter)| (local, pool, filter))
    }

    fn each(&mut self, each: &Loop, commands: &[syntax::Command], body: &mut Body) -> Option<CommandKind> {
        let (heading, commands) = (self.over_instances(each, &body.site), self.block(commands, body));
        heading.map(|(local, pool, filter)| CommandKind::For { local, pool, filter, body: commands })
    }

    fn pick(
        &mut self,
        each: &Loop,
        by: Option<Expression>,
        blocks: [&[syntax::Command]; 2],
        body: &mut Body,
    ) -> Option<CommandKind> {
        let heading = self.over_instances(each, &body.site);
        let by = by.and_then(|by| Some(self.lower(by, &body.site)?.id));
        let (then, otherwise) = (self.block(blocks[0], body), self.block(blocks[1], body));
        heading.map(|(local, pool, filter)| CommandKind::Pick { local, pool, filter, by, then, otherwise })
    }

    /// A command without blocks.
    fn simple_command(
        &mut self,
        written: &Written,
        span: Span,
        body: &mut Body,
        block: &mut Vec<Command>,
    ) -> Option<CommandKind> {
        let site = &body.site;
        let kind = match *written {
            Written::Require { test, ref message } => {
                let message = message.as_ref().map(|text| {
                    *self.message_ids.entry(span).or_insert_with(|| {
                        self.graph.messages.push((text.clone(), span));
                        self.graph.messages.len() as u32 - 1
                    })
                });
                CommandKind::Require { test: self.requirement(test, site)?, message }
            }
            Written::Let { name, value } => {
                let value = self.lower(value, site);
                CommandKind::Let {
                    local: self.name_number(name, value.is_some_and(|it| it.draws)),
                    value: value?.id,
                }
            }
            Written::Flow { .. } => self.flow_command(written, site)?,
            Written::Set { target, value } => self.set(target, value, site)?,
            Written::Reset { ref nodes } => return self.reset(nodes, span, body, block),
            Written::New { name, pool } => {
                let (local, pool) = self.name_instance(name, pool, site)?;
                CommandKind::New { local, pool }
            }
            Written::Remove { instance } => CommandKind::Remove { local: self.instance(instance, site)? },
            Written::Do { action, ref arguments } => self.call(action, arguments, span, body)?,
            _ => unreachable!("it has no blocks"),
        };
        self.add_guards(span, block);
        Some(kind)
    }

    fn requirement(&mut self, written: Expression, site: &Site) -> Option<ExprId> {
        let test = self.lower_test(written, site)?;
        if test.draws {
            let message =
                "a refused action draws the same again, so once this `require` fails it may fail for ever";
            report!(
                self.report,
                RequiredDraw,
                written.span,
                message,
                "write `if … { … }`, so that bad luck is a success too"
            );
        }
        Some(test.id)
    }

    /// Where the path leads that a command has as this expression.
    pub(super) fn command_walks(
        &mut self,
        path: Expression,
        usage: Usage,
        site: &Site,
    ) -> Option<Targets<Walk<'b>>> {
        let ops = self.tree.ops(path);
        let Some(last) = self.tree.last_path(path) else {
            let message = format!("`{}` is a constant or a cell, and no node", self.written(path.span));
            self.lower_as(ops, site, |builder, term, _| {
                if let Term::Unknown = term {
                    Ok(builder.zero)
                } else {
                    Err(flaw!(NotANode, path.span, message))
                }
            });
            return None;
        };
        let mut state = self.run(&ops[..ops.len() - 1], site);
        self.targets(last, usage, &mut state)
    }

    pub(super) fn command_targets(
        &mut self,
        path: Expression,
        usage: Usage,
        site: &Site,
    ) -> Option<Targets<Reached>> {
        self.command_walks(path, usage, site)?.try_map(|walk| self.arrive(walk))
    }

    /// What names the row that a command's path starts from, if the path enters no pool from there.
    pub(super) fn row_of(
        &mut self,
        from: Anchor,
        table: TableId,
        span: Span,
        site: &Site,
    ) -> Option<LocalId> {
        let within = if let Anchor::Named(local) = from { local } else { site.this? };
        if self.encloses(table, self.graph.locals[within].table?) {
            return Some(within);
        }
        let pool = self.pool_path(table);
        let message = format!("`{}` does not say which instance of `{pool}` it means", self.written(span));
        report!(self.report, NeedsSum, span, message, "name one with a parameter, `for`, `pick` or `new`");
        None
    }

    pub(super) fn place(&mut self, reached: Reached, site: &Site) -> Option<Place> {
        let node = self.node(reached, "a command needs a node here")?;
        Some(Place { node, within: self.row_of(reached.from, reached.table, reached.span, site)? })
    }

    /// A path whose every node passes a check, or else `objection` is reported.
    fn checked_path(
        &mut self,
        targets: &Targets<Reached>,
        site: &Site,
        objection: &str,
        fits: fn(&Node) -> bool,
    ) -> Option<Path> {
        let places = targets.try_map(|reached| {
            let place = self.place(reached, site)?;
            if !fits(&self.graph.nodes[place.node]) {
                self.report_kind(reached, place.node, objection);
                return None;
            }
            Some(place)
        })?;
        path_of(&places)
    }

    /// An end of a flow, which is `Some(None)` for a source or drain.
    fn flow_end(&mut self, targets: &Targets<Reached>, nameless: Kind, site: &Site) -> Option<Option<Path>> {
        if let (None, &[Some(Reached { named: Named::Node(node), .. })]) = (targets.index, &targets.ends[..])
            && self.graph.nodes[node].kind == nameless
        {
            return self.place(targets.ends[0]?, site).map(|_| None);
        }
        let objection = match nameless {
            Kind::Source => "but a flow in an action starts at a pool, a delay or a source",
            _ => "but a flow in an action ends at a pool, a delay or a drain",
        };
        self.checked_path(targets, site, objection, |node| matches!(node.kind, Kind::Pool | Kind::Delay))
            .map(Some)
    }

    fn flow_command(&mut self, written: &Written, site: &Site) -> Option<CommandKind> {
        let &Written::Flow { label, is_any, origin, target, rate, is_share } = written else { return None };
        let from = origin.map(|origin| self.command_targets(origin, Usage::FlowOrigin, site));
        let to = target.map(|target| self.command_targets(target, Usage::FlowTarget, site));
        let origin =
            from.as_ref().map_or(Some(None), |from| self.flow_end(from.as_ref()?, Kind::Source, site));
        let target = to.map_or(Some(None), |to| self.flow_end(&to?, Kind::Drain, site));

        let from = from.map(|from| {
            from.filter(|_| origin.is_some()).unwrap_or(Targets { index: None, ends: Default::default() })
        });
        let site = Site { origin: from, is_rate: true, ..*site };
        let lowered = rate.map(|rate| self.lower(rate, &site));
        let label = label.map(|label| self.name_number(label, lowered.flatten().is_some_and(|it| it.draws)));
        let (origin, mut id) = (origin?, lowered.map_or(Some(self.one), |lowered| Some(lowered?.id))?);
        if let Some(Expression { span, .. }) = rate.filter(|_| is_share) {
            if origin.is_none() {
                self.report_share_of_nothing("source", span);
                return None;
            }
            let value = self.lower_as(&[(Op::Origin, span)], &site, Self::as_number)?.id;
            let product = self.graph.exprs.push(Expr::Binary(Binary::Multiply, value, id));
            id = self.hundredth(product);
        }
        Some(CommandKind::Flow { origin, target: target?, rate: id, is_any, label })
    }

    fn set(&mut self, target: Expression, value: Expression, site: &Site) -> Option<CommandKind> {
        let targets = self.command_targets(target, Usage::Other, site)?;
        let objection = "but `set` takes a choice or a pool without instances";
        let path = self.checked_path(&targets, site, objection, |node| {
            node.is_plain_pool() || node.kind == Kind::Choice
        })?;
        let tables: Vec<_> =
            path.places().map(|it| self.table_of_choice(Named::Node(it.node))).collect::<Option<_>>()?;
        if tables.iter().any(|&table| table != tables[0]) {
            report!(
                self.report,
                WrongKind,
                target.span,
                "these must be all pools, or all choices of one table"
            );
            return None;
        }
        let value = self.lower_as(self.tree.ops(value), site, |builder, term, span| match tables.first() {
            Some(&Some(table)) => builder.as_place(term, table, span),
            Some(None) => builder.as_number(term, span),
            None => Ok(builder.zero),
        });
        Some(CommandKind::Set { target: path, value: value?.id })
    }

    /// The instance that an expression must be the name of.
    fn instance(&mut self, written: Expression, site: &Site) -> Option<LocalId> {
        if let Some(LocalName::Instance(Anchor::Named(local), _)) =
            self.tree.last_path(written).and_then(|it| self.local_name(it))
        {
            return Some(local);
        }
        let message = format!("`{}` is not the name of an instance", self.written(written.span));
        let flaw =
            flaw!(WrongValue, written.span, message, "name one with a parameter, `for`, `pick` or `new`");
        self.lower_as(self.tree.ops(written), site, |builder, term, _| {
            if let Term::Unknown = term { Ok(builder.zero) } else { Err(flaw) }
        });
        None
    }

    fn call(
        &mut self,
        action: Expression,
        arguments: &[Expression],
        span: Span,
        body: &mut Body,
    ) -> Option<CommandKind> {
        let targets = self.command_targets(action, Usage::Other, &body.site)?;
        let action = self.checked_path(&targets, &body.site, "but `do` runs an action", |node| {
            node.kind == Kind::Action
        })?;
        let is_instance =
            |argument: &Expression| match self.tree.last_path(*argument).and_then(|it| self.local_name(it)) {
                Some(LocalName::Unknown) => None,
                local => Some(matches!(local, Some(LocalName::Instance(..)))),
            };
        let are_instances: Vec<_> = arguments.iter().map(is_instance).collect::<Option<_>>()?;
        let lowered = arguments.iter().map(|&argument| {
            self.lower_as(self.tree.ops(argument), &body.site, |builder, term, span| match term {
                Term::Instance(id, _) => Ok(id),
                _ => builder.as_number(term, span),
            })
        });
        let lowered: Vec<_> = lowered.collect();
        for place in action.places() {
            self.check_arguments(place.node, &are_instances, span)?;
            body.calls.push(Call { caller: body.node, callee: place.node, depth: body.depth, span });
        }
        Some(CommandKind::Do {
            action,
            arguments: lowered.into_iter().map(|it| Some(it?.id)).collect::<Option<_>>()?,
        })
    }

    fn check_arguments(&mut self, action: NodeId, are_instances: &[bool], span: Span) -> Option<()> {
        let written = self.declarations[action].options.action.as_ref().filter(|action| !action.is_broken)?;
        let (name, count) = (&self.graph.nodes[action].name, written.parameters.len());
        if count != are_instances.len() {
            let message = format!("`{name}` takes {count} argument{}", if count == 1 { "" } else { "s" });
            report!(self.report, BadArguments, span, message);
            return None;
        }
        let mut pairs = written.parameters.iter().zip(are_instances);
        if let Some((parameter, &is_instance)) =
            pairs.find(|&(parameter, &is_instance)| matches!(parameter.range, Range::Over(_)) != is_instance)
        {
            let wanted = if is_instance { "a number" } else { "the name of an instance" };
            let word = self.tree.word(parameter.name);
            let message = format!("`{name}` takes {wanted} as `{word}`, so it always refuses this `do`");
            report!(self.report, AlwaysRefused, span, message);
        }
        Some(())
    }
}

pub(super) fn path_of(places: &Targets<Place>) -> Option<Path> {
    Some(match places.index {
        Some(index) => Path::Chosen { index, members: places.ends[..].into() },
        None => Path::Fixed(places.ends[0]?),
    })
}
