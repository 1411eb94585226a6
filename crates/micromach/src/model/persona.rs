//! A persona's rules, and milestones.

use super::builder::Builder;
use super::lower::Site;
use super::paths::Usage;
use super::rows::{Anchor, LocalName};
use crate::diagnostic::report;
use crate::graph::{
    Clause, Domain, Expr, ExprId, Id, Kind, Naming, NodeId, Rule, ScopeId, Span, TableId, When,
};
use crate::syntax::{self, Expression, Given};

/// A rule may choose among so many lists of numbers for one node.
const MOST_NUMBERS: u64 = 10_000;

/// What a parameter takes.
#[derive(Clone, Copy)]
enum Takes {
    Whole(i64, i64),
    Instance(TableId),
}

impl Builder<'_, '_> {
    pub(super) fn add_milestones(&mut self) {
        for &milestone in &self.tree.milestones {
            let test = self.lower_test(milestone, &Site { is_probe: true, ..self.site(ScopeId::TOP) });
            self.graph.milestones.push((test.map_or(self.zero, |test| test.id), milestone.span));
        }
    }

    pub(super) fn add_rules(&mut self) {
        let mut last_when = None;
        for written in &self.tree.persona.rules {
            let &syntax::Rule { is_activation, is_max, best, span, .. } = written;
            let mut rule =
                Rule { when: None, is_activation, is_max, best, draws: false, clauses: Vec::new(), span };
            let (first_expr, mut is_when_shared) = (self.graph.exprs.all().len(), true);
            let first_die = self.dice_of_rules.len();
            for clause in &written.clauses {
                let Some(clause) = self.clause(clause, is_activation, &mut is_when_shared) else { break };
                rule.clauses.push(clause);
            }
            rule.draws = self.graph.exprs.all().iter().skip(first_expr).any(|expr| expr.draws());
            if is_when_shared {
                rule.clauses.iter_mut().for_each(|clause| rule.when = clause.when.take());
            }
            // A die that is written twice is two dice. One in a `let` is the same for all who read it.
            let dice = &self.dice_of_rules[first_die..];
            let span = written.clauses.first().and_then(|clause| Some(clause.when?.span));
            let span =
                span.filter(|span| dice.iter().all(|(_, die)| !(span.start..span.end).contains(&die.start)));
            let when = span.map(|span| self.report.texts.slice(span)).zip(rule.when);
            match (when, last_when) {
                (Some((text, _)), Some((last_text, same))) if text == last_text => rule.when = Some(same),
                _ => last_when = when,
            }
            self.graph.rules.push(rule);
        }
        let mut places: Vec<_> = self.dice_of_rules.iter().map(|&(_, span)| span).collect();
        places.sort_unstable();
        places.dedup();
        let rank = |&(id, span): &(ExprId, Span)| (id, places.partition_point(|&it| it < span) as u64);
        self.graph.dice_of_rules = self.dice_of_rules.iter().map(rank).collect();
    }

    fn clause(
        &mut self,
        written: &syntax::Clause,
        is_activation: bool,
        is_when_shared: &mut bool,
    ) -> Option<Clause> {
        let reached = self.reach(ScopeId::TOP, written.node, Usage::Probe)?;
        let node = self.node(reached, "a persona presses a `user` node")?;
        let parameters = self.parameters_of(node, is_activation, reached.span)?;
        let given = written.arguments.clone().unwrap_or_else(|| vec![Given::Open(None); parameters.len()]);
        self.check_given(node, &parameters, &given, reached.span)?;

        let this = self.own_row(node, &parameters);
        let mut names = vec![this];
        for label in &written.labels {
            let innermost = match label.parameter.map(|place| parameters[place]) {
                None => Some(self.graph.nodes[node].table),
                Some(Takes::Instance(table)) => Some(table),
                Some(Takes::Whole(..)) => None,
            };
            let mut around = std::iter::successors(innermost, |&it| {
                (it != TableId::TOP).then(|| self.graph.tables[it].parent)
            });
            let table =
                around.find(|&it| label.depth.is_none_or(|depth| self.graph.tables[it].depth == depth));
            let local = self.add_local("chosen", table);
            let meaning = table.map_or(LocalName::Number { local, is_drawn: false }, |table| {
                LocalName::Instance(Anchor::Named(local), table)
            });
            self.locals.extend(label.name.map(|name| (name.symbol, meaning)));
            names.push(Naming { local, parameter: label.parameter, number: label.number });
        }

        let table = self.graph.locals[this.local].table?;
        let site = Site { table, this: Some(this.local), is_probe: true, ..self.site(ScopeId::TOP) };
        let first_expr = self.graph.exprs.all().len();
        let when = written.when.and_then(|when| Some(self.lower_test(when, &site)?.id));
        *is_when_shared &= !written.when_reads_subscript && self.reads_top_level_since(first_expr, &names);
        let filters = written.filters.iter().filter_map(|&it| Some(self.lower_test(it, &site)?.id)).collect();
        let [times, key] = [written.times, written.key].map(|it| Some(self.lower(it?, &site)?.id));
        let argument = |(given, &takes): (&Given, _)| match (*given, takes) {
            (Given::Value(value), Takes::Whole(low, high)) => self.given_number(value, low..=high, &site),
            _ => None,
        };
        let arguments = given.iter().zip(&parameters).map(argument).collect();
        self.guards.clear();
        Some(Clause { node, this: this.local, names, arguments, when, filters, times, key })
    }

    fn parameters_of(&mut self, id: NodeId, is_activation: bool, span: Span) -> Option<Vec<Takes>> {
        let (graph, node) = (&self.graph, &self.graph.nodes[id]);
        if node.when != When::User {
            let users = graph.nodes.ids().filter(|&it| graph.nodes[it].when == When::User);
            let users: Vec<_> = users.take(9).map(|it| format!("`{}`", graph.node_path(it))).collect();
            let help = match users.len() {
                0 => "the model has none".into(),
                1..9 => format!("the model has {}", users.join(", ")),
                _ => format!("the model has {} and more", users[..8].join(", ")),
            };
            report!(
                self.report,
                WrongKind,
                span,
                format!("`{}` is not a `user` node", graph.node_path(id)),
                help
            );
            return None;
        }
        let parameters =
            if node.kind == Kind::Action { &graph.actions[node.action?].parameters[..] } else { &[] };
        if is_activation && !parameters.is_empty() {
            let message = format!("`{}` has parameters, so it cannot be activated", graph.node_path(id));
            report!(self.report, BadArguments, span, message, "write `fire`");
            return None;
        }
        let takes = parameters.iter().map(|parameter| match parameter.domain {
            Domain::Whole(low, high) => Some(Takes::Whole(low, high)),
            Domain::Instance(pool) => graph.nodes[pool.node].instances.map(Takes::Instance),
        });
        // An action that has lost a parameter to an error has been reported.
        let written = self.declarations[id].options.action.as_ref().map_or(0, |it| it.parameters.len());
        takes.collect::<Option<Vec<_>>>().filter(|all| all.len() == written)
    }

    fn check_given(&mut self, node: NodeId, parameters: &[Takes], given: &[Given], span: Span) -> Option<()> {
        let (path, count) = (self.graph.node_path(node), parameters.len());
        if given.len() != count {
            let message = format!("`{path}` takes {count} argument{}", if count == 1 { "" } else { "s" });
            let help = (count == 0).then(|| format!("to fire it three times, write `fire {path} 3`"));
            report!(self.report, BadArguments, span, message, help);
            return None;
        }
        let mut lists = 1_u64;
        for (&given, &takes) in given.iter().zip(parameters) {
            let wrong = match (given, takes) {
                (Given::Open(_), Takes::Whole(low, high)) => {
                    lists = lists.saturating_mul(high.max(low).abs_diff(low).saturating_add(1));
                    None
                }
                (Given::Open(Some(pool)), Takes::Instance(table)) => {
                    let reached = self.reach(ScopeId::TOP, pool, Usage::Probe)?;
                    (self.instances_at(reached)? != table).then_some((reached.span, table))
                }
                (Given::Value(value), Takes::Instance(table)) => Some((value.span, table)),
                _ => None,
            };
            if let Some((span, table)) = wrong {
                let message = format!("`{path}` takes an instance of `{}` here", self.pool_path(table));
                report!(self.report, BadArguments, span, message);
                return None;
            }
        }
        if lists > MOST_NUMBERS {
            let message =
                format!("`{path}` takes more than 10,000 numbers, which are too many to choose among");
            report!(
                self.report,
                BadArguments,
                span,
                message,
                "give the number as an argument; any expression will do"
            );
            return None;
        }
        Some(())
    }

    /// The row in which expressions are read: the node's, or that of the only argument from a pool within it.
    fn own_row(&mut self, node: NodeId, parameters: &[Takes]) -> Naming {
        let (mut own, mut parameter) = (self.graph.nodes[node].table, None);
        for (place, &takes) in parameters.iter().enumerate() {
            let Takes::Instance(table) = takes else { continue };
            let rivals =
                parameters.iter().filter(|it| matches!(it, Takes::Instance(other) if *other == table));
            if table != own && self.encloses(own, table) && rivals.count() == 1 {
                (own, parameter) = (table, Some(place));
            }
        }
        Naming { local: self.add_local("this", Some(own)), parameter, number: None }
    }

    fn given_number(
        &mut self,
        written: Expression,
        range: std::ops::RangeInclusive<i64>,
        site: &Site,
    ) -> Option<ExprId> {
        let id = self.lower(written, site)?.id;
        if self.graph.exprs.constant(id).is_some_and(|value| !range.contains(&value.cut().0)) {
            let message = format!("this argument must be from {} to {}", range.start(), range.end());
            report!(self.report, BadArguments, written.span, message);
        }
        Some(id)
    }

    /// Whether the expressions from this index on are sure to read no instance and no argument.
    fn reads_top_level_since(&self, first: usize, names: &[Naming]) -> bool {
        let graph = &self.graph;
        (first..graph.exprs.all().len()).all(|index| match graph.exprs[ExprId::new(index)] {
            Expr::Value(node) | Expr::Active(node) => graph.nodes[node].table == TableId::TOP,
            Expr::Let(id) => graph.lets[id].table == TableId::TOP,
            Expr::Fold { within, .. } => within == TableId::TOP,
            Expr::Local(local) => names.iter().all(|name| name.local != local),
            Expr::Inside(..) | Expr::Row(_) => false,
            _ => true,
        })
    }
}
