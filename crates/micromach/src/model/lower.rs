//! Turns a written expression into one instance's expression in the graph.

use smallvec::{SmallVec, smallvec};

use super::builder::Builder;
use super::chosen::Targets;
use super::cycles::Quantity;
use super::paths::{Reached, Usage};
use super::rows::Frame;
use super::words::SeriesId;
use crate::diagnostic::{Flaw, report};
use crate::graph::{Expr, ExprId, LocalId, ScopeId, Span, TableId};
use crate::number::{Binary, Unary};
use crate::syntax::{Cell, Expression, Op, Symbol};

/// Where an expression stands.
pub(super) struct Site {
    pub scope: ScopeId,
    /// The table in whose rows it is evaluated.
    pub table: TableId,
    /// The origin of its edge. It has no ends if it has an error.
    pub origin: Option<Targets<Reached>>,
    /// What it defines, if other expressions can read that.
    pub reader: Option<Quantity>,
    /// Names the row of the action that it is in.
    pub this: Option<LocalId>,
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
    pub draws: bool,
}

/// An operand.
#[derive(Clone, Copy)]
pub(super) enum Term {
    Number(ExprId),
    Word(Symbol),
    Cell(Cell),
    /// By its first cell.
    Row(Cell),
    /// The row or cell that a key chooses.
    Chosen(ExprId, SeriesId),
    /// A named instance, by the index of its row.
    Instance(ExprId, TableId),
    /// It has an error.
    Unknown,
}

/// The state of one lowering.
pub(super) struct Lowering<'s> {
    pub site: &'s Site,
    pub operands: SmallVec<[(Term, Span); 8]>,
    /// Its own row, and then each fold that is open.
    pub frames: SmallVec<[Frame; 2]>,
    /// The arguments of each call that is open.
    calls: Vec<Vec<Argument>>,
    varying: Option<Span>,
    varying_within: Option<Span>,
    pub draws: bool,
    is_sound: bool,
}

struct Argument {
    value: ExprId,
    /// What the function's body reads for it.
    leaf: ExprId,
    binding: Option<LocalId>,
}

impl Lowering<'_> {
    pub fn pop(&mut self) -> (Term, Span) {
        self.operands.pop().expect("the parser puts operands first")
    }

    pub fn varies(&mut self, span: Span, is_outside: bool) {
        self.varying.get_or_insert(span);
        if !is_outside {
            self.varying_within.get_or_insert(span);
        }
    }

    pub fn usage(&self) -> Usage {
        if self.site.is_probe { Usage::Probe } else { Usage::Other }
    }

    /// Whether no fold or call is open.
    pub fn is_outermost(&self) -> bool {
        self.frames.len() == 1 && self.calls.is_empty()
    }
}

impl Builder<'_, '_> {
    pub(super) fn site(&self, scope: ScopeId) -> Site {
        let table = self.graph.scopes[scope].table;
        Site { scope, table, origin: None, reader: None, this: None, is_rate: false, is_probe: false }
    }

    /// Gives `None` if the expression, or a `let` that it reads, has an error.
    pub(super) fn lower(&mut self, expression: Expression, site: &Site) -> Option<Lowered> {
        self.lower_as(self.tree.ops(expression), site, Self::as_number)
    }

    /// The same for a whole condition, in which a word is true and an empty cell false.
    pub(super) fn lower_test(&mut self, expression: Expression, site: &Site) -> Option<Lowered> {
        self.lower_as(self.tree.ops(expression), site, Self::as_truth)
    }

    pub(super) fn lower_as(
        &mut self,
        ops: &[(Op, Span)],
        site: &Site,
        convert: impl FnOnce(&mut Self, Term, Span) -> Result<ExprId, Flaw>,
    ) -> Option<Lowered> {
        let mut state = self.run(ops, site);
        let mut id = self.pop_as(&mut state, convert);
        if site.this.is_none() {
            id = self.name_row(&mut state.frames[0], id);
        }
        let Lowering { varying, varying_within, draws, is_sound, .. } = state;
        is_sound.then_some(Lowered { id, varying, varying_within, draws })
    }

    /// Lowers operations, and leaves what they give on the stack.
    pub(super) fn run<'s>(&mut self, ops: &[(Op, Span)], site: &'s Site) -> Lowering<'s> {
        let (operands, calls, varying, varying_within) = Default::default();
        let frames = smallvec![Frame::own(site.table, site.this)];
        let mut state =
            Lowering { site, operands, frames, calls, varying, varying_within, draws: false, is_sound: true };
        for (index, &(op, span)) in ops.iter().enumerate() {
            match op {
                Op::FoldStart { length } => {
                    self.open_fold(&ops[index + 1..][..length as usize], span, &mut state)
                }
                Op::Each { .. } => {}
                Op::Filter => {
                    let filter = self.pop_as(&mut state, Self::as_truth);
                    self.end_filter(filter, &mut state);
                }
                Op::Enter { arguments, has_folds } => {
                    self.enter_call(arguments as usize, has_folds, &mut state)
                }
                _ => {
                    let term = self.lower_op(op, span, &mut state);
                    state.is_sound &= term.is_some();
                    state.operands.push((term.unwrap_or(Term::Unknown), span));
                }
            }
        }
        state
    }

    /// Reports the error, if it is one.
    pub(super) fn accept<T>(&mut self, result: Result<T, Flaw>) -> Option<T> {
        result.map_err(|flaw| self.report.add(&flaw)).ok()
    }

    pub(super) fn number(&mut self, term: Term, span: Span) -> Option<ExprId> {
        let number = self.as_number(term, span);
        self.accept(number)
    }

    fn pop_as(
        &mut self,
        state: &mut Lowering<'_>,
        convert: impl FnOnce(&mut Self, Term, Span) -> Result<ExprId, Flaw>,
    ) -> ExprId {
        let (term, span) = state.pop();
        let converted = convert(self, term, span);
        state.is_sound &= converted.is_ok();
        self.accept(converted).unwrap_or(self.zero)
    }

    fn pop_numbers<const N: usize>(&mut self, state: &mut Lowering<'_>) -> [ExprId; N] {
        let mut numbers = [self.zero; N];
        numbers.iter_mut().rev().for_each(|number| *number = self.pop_as(state, Self::as_number));
        numbers
    }

    fn pop_many(&mut self, count: usize, state: &mut Lowering<'_>) -> Vec<ExprId> {
        let mut numbers: Vec<_> = (0..count).map(|_| self.pop_as(state, Self::as_number)).collect();
        numbers.reverse();
        numbers
    }

    /// Takes the operation's operands off the stack, even if it fails.
    fn lower_op(&mut self, op: Op, span: Span, state: &mut Lowering<'_>) -> Option<Term> {
        let term = match op {
            Op::Read(path) => return self.lower_path(path, state),
            Op::Active(path) => return self.lower_active_path(path, state),
            Op::Origin | Op::OriginActive | Op::All => return self.lower_origin(op, span, state),
            Op::Word(word) => Ok(Term::Word(word)),
            Op::Cell(cell) => Ok(Term::Cell(cell)),
            Op::Row(table) => apply(state.pop(), |key, span| self.row(table, key, span)),
            Op::Column(name) => self.column(state.pop().0, name, span),
            Op::Index => self.index_of(state.pop().0, span).map(Term::Number),
            Op::Binary(op @ (Binary::Equal | Binary::NotEqual)) => {
                apply((state.pop(), state.pop()), |right, left| self.compare(op, left, right))
                    .map(Term::Number)
            }
            Op::Flaw(flaw) => Err(self.tree.flaws[flaw? as usize].clone()),
            _ => return self.lower_arithmetic(op, span, state).map(Term::Number),
        };
        self.accept(term)
    }

    fn lower_arithmetic(&mut self, op: Op, span: Span, state: &mut Lowering<'_>) -> Option<ExprId> {
        let mut pair = |make: &dyn Fn(ExprId, ExprId) -> Expr| {
            let [left, right] = self.pop_numbers(state);
            make(left, right)
        };
        let expr = match op {
            Op::Whole(whole) => Expr::Whole(whole),
            Op::Number(index) => return Some(self.graph.exprs.push_constant(self.tree.number(index))),
            Op::Binary(op) => pair(&|left, right| Expr::Binary(op, left, right)),
            Op::Between => pair(&Expr::Between),
            Op::Roll => pair(&Expr::Roll),
            Op::And | Op::Or => {
                let (right, left) = (self.pop_as(state, Self::as_truth), self.pop_as(state, Self::as_truth));
                if let Op::And = op { Expr::And(left, right) } else { Expr::Or(left, right) }
            }
            Op::If => {
                let [then, otherwise] = self.pop_numbers(state);
                Expr::If(self.pop_as(state, Self::as_truth), then, otherwise)
            }
            Op::Unary(Unary::Not) => Expr::Unary(Unary::Not, self.pop_as(state, Self::as_truth)),
            Op::Unary(op) => Expr::Unary(op, self.pop_as(state, Self::as_number)),
            Op::Chance => Expr::Chance(self.pop_as(state, Self::as_number)),
            Op::Log => {
                let [value, base] =
                    self.pop_numbers(state).map(|it| self.graph.exprs.push(Expr::Unary(Unary::Ln, it)));
                Expr::Binary(Binary::Divide, value, base)
            }
            Op::Clamp => {
                let [value, low, high] = self.pop_numbers(state);
                Expr::Binary(Binary::Min, self.graph.exprs.push(Expr::Binary(Binary::Max, value, low)), high)
            }
            Op::Now => {
                state.varies(span, false);
                Expr::Now
            }
            _ => return self.lower_compound(op, span, state),
        };
        state.draws |= expr.draws();
        if expr.draws() && !state.site.is_rate && state.site.this.is_none() {
            let help = "let a flow with this rate fill a pool, and read the pool";
            report!(
                self.report,
                MisplacedOperand,
                span,
                "only a flow's rate or an action can be random",
                help
            );
            return None;
        }
        let id = self.graph.exprs.push(expr);
        self.dice_of_rules.extend((expr.draws() && state.site.is_probe).then_some((id, span)));
        Some(id)
    }

    /// An operation that is more than one expression of the graph, or none.
    fn lower_compound(&mut self, op: Op, span: Span, state: &mut Lowering<'_>) -> Option<ExprId> {
        if let Op::Argument(place) = op {
            return Some(state.calls.last()?[place as usize].leaf);
        }
        let last = self.pop_as(state, Self::as_number);
        match op {
            Op::Percent => Some(self.hundredth(last)),
            Op::List(count) => {
                let items = self.pop_many(count as usize, state);
                Some(self.list(&items, last))
            }
            Op::Fold(op) => {
                state.varies(span, false);
                self.close_fold(op, last, state)
            }
            Op::Leave => Some(state.calls.pop()?.iter().rev().fold(last, |body, argument| {
                argument
                    .binding
                    .map_or(body, |local| self.graph.exprs.push(Expr::Bind(local, argument.value, body)))
            })),
            _ => unreachable!("calls and loops have been written out"),
        }
    }

    fn enter_call(&mut self, count: usize, has_folds: bool, state: &mut Lowering<'_>) {
        let arguments = self.pop_many(count, state).into_iter().map(|value| {
            let (leaf, binding) = self.share(value, has_folds, "argument");
            Argument { value, leaf, binding }
        });
        state.calls.push(arguments.collect());
    }

    /// What to read in place of a value that is used more than once, and the name that must be bound to it for that.
    pub(super) fn share(
        &mut self,
        value: ExprId,
        is_read_in_folds: bool,
        name: &str,
    ) -> (ExprId, Option<LocalId>) {
        let table = match self.graph.exprs[value] {
            Expr::Whole(_) | Expr::Constant(_) | Expr::Now => TableId::TOP,
            Expr::Local(local) if self.graph.locals[local].table.is_none() => TableId::TOP,
            Expr::Value(node) => self.graph.nodes[node].table,
            _ => return self.fresh_local(name),
        };
        // In a fold, another instance may be the current one.
        if table == TableId::TOP || !is_read_in_folds { (value, None) } else { self.fresh_local(name) }
    }

    pub(super) fn fresh_local(&mut self, name: &str) -> (ExprId, Option<LocalId>) {
        let local = self.add_local(name, None);
        (self.graph.exprs.push(Expr::Local(local)), Some(local))
    }

    pub(super) fn hundredth(&mut self, value: ExprId) -> ExprId {
        let hundred = self.graph.exprs.push(Expr::Whole(100));
        self.graph.exprs.push(Expr::Binary(Binary::Divide, value, hundred))
    }
}

fn apply<A, B, R>((first, second): (A, B), make: impl FnOnce(A, B) -> R) -> R {
    make(first, second)
}
