//! Turns a written expression into one instance's expression in the graph.

use smallvec::SmallVec;

use super::builder::Builder;
use super::cycles::Quantity;
use super::paths::{Reached, Usage};
use super::sections::DefinitionId;
use crate::diagnostic::report;
use crate::graph::{Expr, ExprId, Kind, Named, NodeId, ScopeId, Span, TableId};
use crate::number::Binary;
use crate::syntax::{Expression, Op, Path};

/// Where an expression stands.
pub(super) struct Site {
    pub scope: ScopeId,
    /// The table in whose rows it is evaluated.
    pub table: TableId,
    /// The origin of its edge.
    pub origin: Option<Reached>,
    /// What it defines, if other expressions can read that.
    pub reader: Option<Quantity>,
    pub is_rate: bool,
    pub is_probe: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Lowered {
    pub id: ExprId,
    /// The first operand that is not a constant.
    pub varying: Option<Span>,
    /// The first of those that is not a node or `let` of an enclosing table.
    pub varying_within: Option<Span>,
}

/// The state of one lowering.
struct Lowering<'s> {
    site: &'s Site,
    operands: SmallVec<[ExprId; 8]>,
    /// The table of each sum that is open, unless it has an error.
    sums: Vec<Option<TableId>>,
    varying: Option<Span>,
    varying_within: Option<Span>,
}

impl Lowering<'_> {
    fn pop(&mut self) -> ExprId {
        self.operands.pop().expect("the parser puts operands first")
    }

    fn table(&self) -> Option<TableId> {
        self.sums.last().copied().unwrap_or(Some(self.site.table))
    }

    fn varies(&mut self, span: Span, is_outside: bool) {
        self.varying.get_or_insert(span);
        if !is_outside {
            self.varying_within.get_or_insert(span);
        }
    }

    fn usage(&self) -> Usage {
        if self.site.is_probe { Usage::Probe } else { Usage::Other }
    }
}

impl Builder<'_, '_> {
    pub(super) fn site(&self, scope: ScopeId) -> Site {
        let table = self.graph.scopes[scope].table;
        Site { scope, table, origin: None, reader: None, is_rate: false, is_probe: false }
    }

    /// Gives `None` if the expression, or a `let` that it reads, has an error.
    pub(super) fn lower(&mut self, expression: Expression, site: &Site) -> Option<Lowered> {
        let (operands, sums, varying, varying_within) = Default::default();
        let mut state = Lowering { site, operands, sums, varying, varying_within };
        let (ops, mut is_sound) = (self.tree.ops(expression), true);
        for (index, &(op, span)) in ops.iter().enumerate() {
            if let Op::SumStart { length } = op {
                let over = self.range_of_sum(&ops[index + 1..][..length as usize], span, &state);
                state.sums.push(over);
                continue;
            }
            let id = self.lower_op(op, span, &mut state);
            is_sound &= id.is_some();
            state.operands.push(id.unwrap_or(self.zero));
        }
        let (id, Lowering { varying, varying_within, .. }) = (state.pop(), state);
        is_sound.then_some(Lowered { id, varying, varying_within })
    }

    /// Takes the operation's operands off the stack, even if it fails.
    fn lower_op(&mut self, op: Op, span: Span, state: &mut Lowering<'_>) -> Option<ExprId> {
        let mut pair = || {
            let right = state.pop();
            (state.pop(), right)
        };
        let expr = match op {
            Op::Whole(whole) => Expr::Whole(whole),
            Op::Number(index) => return Some(self.graph.exprs.push_constant(self.tree.number(index))),
            Op::Binary(op) => apply(pair(), |left, right| Expr::Binary(op, left, right)),
            Op::And => apply(pair(), Expr::And),
            Op::Or => apply(pair(), Expr::Or),
            Op::Between => apply(pair(), Expr::Between),
            Op::Roll => apply(pair(), Expr::Roll),
            Op::If => apply(pair(), |then, otherwise| Expr::If(state.pop(), then, otherwise)),
            Op::Unary(op) => Expr::Unary(op, state.pop()),
            Op::Chance => Expr::Chance(state.pop()),
            Op::Percent => return Some(self.hundredth(state.pop())),
            Op::Read(path) => return self.lower_path(path, state),
            Op::Origin => return self.lower_value(state.site.origin?, state),
            Op::Active(path) => {
                let reached = self.reach(state.site.scope, path, state.usage())?;
                self.lower_active(reached, state)?
            }
            Op::OriginActive => self.lower_active(state.site.origin?, state)?,
            Op::All => self.lower_all(span, state.site)?,
            Op::SumStart { .. } | Op::Sum => {
                let (body, over) = (state.pop(), state.sums.pop()??);
                state.varies(span, false);
                let within = self.graph.common_table(state.table()?, self.graph.tables[over].parent);
                Expr::Fold { op: Binary::Add, within, over, filter: self.one, body }
            }
        };
        if expr.draws() && !state.site.is_rate {
            let help = "let a flow with this rate fill a pool, and read the pool";
            report!(self.report, MisplacedOperand, span, "only a flow's rate can be random", help);
            return None;
        }
        Some(self.graph.exprs.push(expr))
    }

    pub(super) fn hundredth(&mut self, value: ExprId) -> ExprId {
        let hundred = self.graph.exprs.push(Expr::Whole(100));
        self.graph.exprs.push(Expr::Binary(Binary::Divide, value, hundred))
    }

    /// The test of the `end` that a probe means by this path.
    fn end_test(&self, path: Path) -> Option<ExprId> {
        let &[name] = self.tree.segments(path) else { return None };
        let test = self.end_tests.get(&name.symbol)?;
        self.outline.member(DefinitionId::TOP, name).is_none().then_some(*test)
    }

    fn lower_path(&mut self, path: Path, state: &mut Lowering<'_>) -> Option<ExprId> {
        if state.site.is_probe
            && let Some(test) = self.end_test(path)
        {
            return Some(test);
        }
        let reached = self.reach(state.site.scope, path, state.usage())?;
        self.lower_value(reached, state)
    }

    fn lower_value(&mut self, reached: Reached, state: &mut Lowering<'_>) -> Option<ExprId> {
        self.check_one_instance(reached, state)?;
        let (quantity, expr) = match reached.named {
            Named::Node(node) => (Quantity::Value(node), Expr::Value(node)),
            Named::Let(id) => match self.formulas[id].lowered? {
                Lowered { id, varying: None, .. } => return Some(id),
                _ => (Quantity::Let(id), Expr::Let(id)),
            },
        };
        state.varies(reached.span, self.graph.table_of(reached.named) != state.site.table);
        match reached.named {
            Named::Node(node) if !self.graph.nodes[node].holds() => {
                let message =
                    format!("`{}` holds nothing, so its value is always 0", self.written(reached.span));
                report!(
                    self.report,
                    AlwaysZero,
                    reached.span,
                    message,
                    "to count what passes, collect it in a pool"
                );
                return Some(self.zero);
            }
            Named::Node(node) if self.declarations[node].options.add.is_none() => {}
            Named::Let(id) if self.graph.exprs.constant(self.graph.lets[id].body).is_some() => {
                return Some(self.graph.lets[id].body);
            }
            _ => self.dependencies.extend(state.site.reader.map(|reader| (reader, quantity, reached.span))),
        }
        Some(self.graph.exprs.push(expr))
    }

    fn lower_active(&mut self, reached: Reached, state: &mut Lowering<'_>) -> Option<Expr> {
        self.check_one_instance(reached, state)?;
        let node = self.node(reached, "only a node can be active")?;
        state.varies(reached.span, false);
        self.dependencies
            .extend(state.site.reader.map(|reader| (reader, Quantity::Active(node), reached.span)));
        Some(Expr::Active(node))
    }

    fn lower_all(&mut self, span: Span, site: &Site) -> Option<Expr> {
        let Some(Reached { named: Named::Node(origin), .. }) = site.origin.filter(|_| site.is_rate) else {
            report!(self.report, MisplacedOperand, span, "`all` is a value only in a flow's rate");
            return None;
        };
        match self.graph.nodes[origin].kind {
            Kind::Pool | Kind::Delay | Kind::Drain => Some(Expr::Takeable(origin)),
            Kind::Gate => Some(Expr::Whole(i64::MAX)),
            Kind::Source | Kind::Converter | Kind::Choice | Kind::Action => {
                let message = format!("`{}` has no amount to take `all` of", self.graph.nodes[origin].name);
                report!(self.report, ShareOfNothing, span, message, "give the flow a number as its rate");
                None
            }
        }
    }

    /// The node that a path must stand for, because of `rule`.
    pub(super) fn node(&mut self, reached: Reached, rule: &str) -> Option<NodeId> {
        let Named::Node(node) = reached.named else {
            let message = format!("`{}` stands for a formula, and {rule}", self.written(reached.span));
            report!(self.report, NotANode, reached.span, message, "to hold an amount, declare a `pool`");
            return None;
        };
        Some(node)
    }

    /// Reports a path into an instance pool where nothing says which instance is meant.
    fn check_one_instance(&mut self, reached: Reached, state: &Lowering<'_>) -> Option<()> {
        if self.encloses(reached.table, state.table()?) {
            return Some(());
        }
        let path = self.written(reached.span);
        report!(
            self.report,
            NeedsSum,
            reached.span,
            format!("`{path}` has a value in each instance of `{}`", self.pool_path(reached.table)),
            format!("write `sum({path})` for their total")
        );
        None
    }

    /// The innermost table that the paths of a sum's body enter.
    fn range_of_sum(&mut self, mut body: &[(Op, Span)], span: Span, state: &Lowering<'_>) -> Option<TableId> {
        let home = self.graph.scopes[state.site.scope].table;
        let mut over = home;
        while let [(op, _), rest @ ..] = body {
            body = rest;
            let table = match *op {
                Op::SumStart { length } => {
                    body = &rest[length as usize..];
                    continue;
                }
                Op::Read(path) if state.site.is_probe && self.end_test(path).is_some() => continue,
                Op::Read(path) | Op::Active(path) => self.reach(state.site.scope, path, state.usage())?.table,
                Op::Origin | Op::OriginActive | Op::All => {
                    state.site.origin.map_or(home, |origin| origin.table)
                }
                _ => continue,
            };
            if !self.encloses(table.min(over), table.max(over)) {
                let (first, second) = (self.pool_path(over), self.pool_path(table));
                let message = format!("a `sum` cannot range over both `{first}` and `{second}`");
                report!(self.report, BadSum, span, message, "write a `sum` for each");
                return None;
            }
            over = over.max(table);
        }
        if over == home {
            let help = "`sum(towers.xp)` adds up a member of every instance; to add values, write `a + b`";
            report!(self.report, BadSum, span, "this `sum` names no member of an instance pool", help);
        }
        (over != home).then_some(over)
    }
}

fn apply((left, right): (ExprId, ExprId), make: impl FnOnce(ExprId, ExprId) -> Expr) -> Expr {
    make(left, right)
}
