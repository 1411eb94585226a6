//! Works out a tree. It is written once for all kinds of number.

use std::ops::Range;

use super::bounds::Bounds;
use super::numbers::Kind;
use crate::action::Scene;
use crate::error::Error;
use crate::eval::{Fraction, Locals};
use crate::exec::native;
use crate::graph::{ActionId, IdVec, LocalId, TableId, place_of_key};
use crate::ir::Interval;
use crate::ir::action::{Cell, Constant, Fold, MAX_KEYS, Memo, Node, Tree, Trees, Type, Within};
use crate::memory::{Boxed, make_room, zeroed};
use crate::number::{Binary, Real, Value};
use crate::state::{Row, State};

/// What a world remembers of its actions. All of it is checked before it is used, so none goes stale.
#[derive(Debug)]
pub(in crate::exec) struct Memos {
    /// The keys of each entry, and its result.
    pub known: Vec<native::Memo>,
    results: Vec<Option<Constant>>,
    /// What native code keeps in place of the bounds below.
    pub lulls: Vec<i64>,
    /// Those of the run under way, and of each action's last.
    pub(super) bounds: Bounds,
    pub(super) refusals: IdVec<ActionId, Option<Boxed<Bounds>>>,
}

impl Memos {
    /// The range of each column within which an action is sure to be refused, if these cells lie in those.
    #[inline(always)]
    pub fn refusal(&self, action: ActionId, cells: &[i64]) -> Option<&[(u32, Interval)]> {
        self.refusals[action].as_deref().filter(|it| it.hold(cells)).map(Bounds::ranges)
    }

    pub fn new(trees: &Trees) -> Result<Self, Error> {
        let (mut known, mut results) = (Vec::new(), Vec::new());
        make_room(&mut known, trees.memo_entries)?;
        make_room(&mut results, trees.memo_entries)?;
        known.resize(trees.memo_entries, native::Memo::EMPTY);
        results.resize_with(trees.memo_entries, || None);
        let kept = |&is_auto: &bool| is_auto.then(|| Boxed::new(Bounds::default())).transpose();
        Ok(Self {
            known,
            results,
            lulls: zeroed(trees.lull_words, 1)?,
            bounds: Bounds::default(),
            refusals: IdVec::try_of(trees.is_auto_at_top.iter().map(kept))?,
        })
    }
}

pub(super) struct Walk<'a> {
    state: &'a State,
    locals: &'a mut Locals,
    memos: &'a mut Memos,
}

impl<'a> Walk<'a> {
    #[inline(always)]
    pub fn new(Scene { state, locals }: Scene<'a>, memos: &'a mut Memos) -> Self {
        Self { state, locals, memos }
    }

    /// The first row in which a guard is not known to be 0.
    #[inline(always)]
    pub fn first_true(&mut self, (this, guard): &(LocalId, Node), mut rows: Range<u32>) -> Option<u32> {
        // Most guards start with a test of the row's own cell, which one loop over its column can make.
        let first = if let Node::And(tests) = guard { &tests[0] } else { guard };
        let &Node::Within(Within { local: None, cell: Cell { table, column, mask: u32::MAX }, bounds }) =
            first
        else {
            return rows.find(|&row| self.may_hold(*this, guard, row));
        };
        let cells = &self.state.tables[table].column(column as usize)[rows.start as usize..rows.end as usize];
        for (&cell, row) in cells.iter().zip(rows) {
            if bounds.has(cell) && (std::ptr::eq(first, guard) || self.may_hold(*this, guard, row)) {
                return Some(row);
            }
        }
        None
    }

    #[inline(always)]
    fn may_hold(&mut self, this: LocalId, guard: &Node, row: u32) -> bool {
        self.locals.set_index(this, row);
        let holds = self.is_true(guard, row);
        self.memos.bounds.are_complete &= holds.is_some();
        holds != Some(false)
    }

    #[inline(always)]
    fn peek(&self, Cell { table, column, mask }: Cell, row: u32) -> i64 {
        self.state.tables[table].cell(column as usize, row & mask)
    }

    #[inline(always)]
    fn cell(&mut self, cell: Cell, row: u32) -> i64 {
        let amount = self.peek(cell, row);
        self.memos.bounds.add(cell, Interval::only(amount));
        amount
    }

    #[inline(always)]
    pub fn subject(&mut self, test: &Within, row: u32) -> i64 {
        self.cell(test.cell, test.local.map_or(row, |local| self.locals.index(local)))
    }

    #[inline(always)]
    pub fn within(&mut self, &Within { local, cell, bounds }: &Within, row: u32) -> bool {
        let holds = bounds.has(self.peek(cell, local.map_or(row, |local| self.locals.index(local))));
        if self.memos.bounds.are_complete {
            self.memos.bounds.add(cell, if holds { bounds } else { bounds.complement() });
        }
        holds
    }

    /// The commonest operands need no call.
    #[inline(always)]
    pub fn operand<N: Kind>(&mut self, node: &Node, row: u32) -> Option<N> {
        match *node {
            Node::Whole(whole) => Some(N::of_whole(whole)),
            Node::Cell(cell) => Some(N::of_whole(self.cell(cell, row))),
            Node::CellOf(local, cell) => Some(N::of_whole(self.cell(cell, self.locals.index(local)))),
            _ => self.eval(node, row),
        }
    }

    /// A tree's number in another kind.
    #[inline(always)]
    pub fn convert<N: Kind>(&mut self, tree: &Tree, row: u32) -> Option<N> {
        match (tree.ty, &tree.node) {
            (Type::Whole, node) => self.eval(node, row).map(N::of_whole),
            (Type::Fraction, node) => N::of_fraction(self.eval(node, row)?),
            (Type::Real, node) => N::of_real(self.eval(node, row)?),
            (Type::Any, Node::Memo(memo)) => N::of_constant(self.recall(memo, row)?),
            (Type::Any, node) => N::of_value(self.eval(node, row)?),
        }
    }

    pub fn eval<N: Kind>(&mut self, node: &Node, row: u32) -> Option<N> {
        let truth = |holds: bool| Some(N::of_whole(holds.into()));
        match node {
            &Node::Whole(whole) => Some(N::of_whole(whole)),
            &Node::Cell(cell) => Some(N::of_whole(self.cell(cell, row))),
            &Node::CellOf(local, cell) => Some(N::of_whole(self.cell(cell, self.locals.index(local)))),
            Node::Within(test) => truth(self.within(test, row)),
            Node::Quotient(dividend, divisor) => {
                Some(N::of_whole(self.operand::<i64>(dividend, row)?.div_euclid(*divisor)))
            }
            &Node::Local(local) => match self.locals.whole(local) {
                Some(whole) => Some(N::of_whole(whole)),
                None => self.other_local(local),
            },
            Node::Constant(constant) => N::of_constant(constant),
            &Node::RealCell(cell) => {
                let scale = self.cell(cell.scale(), row);
                N::of_real(Real::from_bits((self.cell(cell, row) as u64, scale)))
            }
            Node::Now => {
                self.memos.bounds.are_complete = false;
                self.state.step.try_into().ok().map(N::of_whole)
            }
            Node::Row => Some(N::of_whole(row.into())),
            Node::Convert(tree) => self.converted(tree, row),
            Node::Unary(op, operand) => self.eval::<N>(operand, row)?.unary(*op),
            Node::Binary(op, operands) => {
                self.operand::<N>(&operands[0], row)?.binary(*op, self.operand(&operands[1], row)?)
            }
            Node::Compare(op, Type::Whole, operands) => truth(self.compare::<i64>(*op, operands, row)?),
            Node::Compare(op, ty, operands) => truth(self.compare_others(*op, *ty, operands, row)?),
            Node::And(operands) => {
                truth(self.is_true(&operands[0], row)? && self.is_true(&operands[1], row)?)
            }
            Node::Or(operands) => truth(self.is_true(&operands[0], row)? || self.is_true(&operands[1], row)?),
            Node::If(parts) => {
                let chosen = &parts[if self.is_true(&parts[0], row)? { 1 } else { 2 }];
                self.operand(chosen, row)
            }
            Node::Lookup(column, key) => {
                N::of_constant(&column.values[place_of_key(&column.keys, self.operand(key, row)?)?])
            }
            Node::Outer(table, operand) => {
                self.eval(operand, self.state.parent(Row { table: *table, index: row }).index)
            }
            Node::Inside(local, operand) => self.eval(operand, self.locals.index(*local)),
            Node::Bind(local, parts) => {
                self.bind(*local, &parts.0, row)?;
                self.eval(&parts.1, row)
            }
            Node::Fold(fold) => self.fold(fold, row),
            Node::Memo(memo) => N::of_constant(self.recall(memo, row)?),
        }
    }

    // What follows is kept out of `eval`, so that its frame stays small.

    #[inline(never)]
    fn other_local<N: Kind>(&self, local: LocalId) -> Option<N> {
        N::of_value(self.locals.get(local))
    }

    #[inline(never)]
    fn converted<N: Kind>(&mut self, tree: &Tree, row: u32) -> Option<N> {
        self.convert(tree, row)
    }

    #[inline(never)]
    fn bind(&mut self, local: LocalId, tree: &Tree, row: u32) -> Option<()> {
        let value = self.convert(tree, row)?;
        self.locals.set(local, value);
        Some(())
    }

    #[inline(always)]
    pub fn is_true(&mut self, node: &Node, row: u32) -> Option<bool> {
        match node {
            Node::Within(test) => Some(self.within(test, row)),
            // The first test of a filter most often decides it.
            Node::And(tests) if matches!(&tests[0], Node::Within(test) if !self.within(test, row)) => {
                Some(false)
            }
            _ => Some(self.eval::<i64>(node, row)? != 0),
        }
    }

    #[inline(always)]
    fn compare<N: Kind>(&mut self, op: Binary, [left, right]: &[Node; 2], row: u32) -> Option<bool> {
        op.compares(self.operand::<N>(left, row)?.compare(self.operand(right, row)?))
    }

    #[inline(never)]
    fn compare_others(&mut self, op: Binary, ty: Type, operands: &[Node; 2], row: u32) -> Option<bool> {
        match ty {
            Type::Whole | Type::Fraction => self.compare::<Fraction>(op, operands, row),
            Type::Real => {
                let [Node::RealCell(cell), other] = operands else {
                    return self.compare::<Real>(op, operands, row);
                };
                let amount = Real::from_bits((self.peek(*cell, row) as u64, self.peek(cell.scale(), row)));
                let other = self.operand(other, row)?;
                if self.memos.bounds.are_complete {
                    self.memos.bounds.add_side(*cell, amount, other);
                }
                op.compares(amount.compare(other))
            }
            Type::Any => self.compare::<Value>(op, operands, row),
        }
    }

    #[inline(never)]
    fn fold<N: Kind>(&mut self, fold: &Fold, row: u32) -> Option<N> {
        self.memos.bounds.are_complete = false;
        let outer =
            if fold.within == TableId::TOP { Row::TOP } else { Row { table: fold.within, index: row } };
        let (mut members, mut so_far) = (self.state.members(outer, fold.over), None::<N>);
        while let Some(Row { index, .. }) = members.next(self.state) {
            if fold.filter.as_ref().map_or(Some(true), |filter| self.is_true(filter, index))? {
                let term = self.operand(&fold.body, index)?;
                so_far = Some(so_far.map_or(Some(term), |so_far| so_far.binary(fold.op, term))?);
            }
        }
        so_far.or(Some(N::of_whole((fold.op == Binary::Multiply).into())))
    }

    #[inline(never)]
    fn recall(&mut self, memo: &Memo, row: u32) -> Option<&Constant> {
        let (mut keys, mut hash) = ([0; MAX_KEYS], 0usize);
        for (key, node) in keys.iter_mut().zip(&memo.keys) {
            *key = self.operand(node, row)?;
            hash = hash.wrapping_mul(0x9e37_79b9).wrapping_add(*key as usize);
        }
        let entry = memo.first_entry + (hash & memo.mask);
        if self.memos.known[entry].keys != keys || self.memos.results[entry].is_none() {
            let result = Constant::new(self.eval(&memo.body, row)?);
            self.memos.known[entry] = native::Memo::new(keys, &result);
            self.memos.results[entry] = Some(result);
        }
        self.memos.results[entry].as_ref()
    }
}
