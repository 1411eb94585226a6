//! Makes the trees of a model's actions. An expression that has no tree is left to the evaluator.

use std::sync::Arc;

use smallvec::SmallVec;

use super::guard::guard;
use super::plan::Planner;
use super::tree::{Cell, Column, Constant, Fold, MAX_KEYS, Memo, Node, Tree, Trees, Type, Within};
use crate::compile::Compiled;
use crate::eval::Fraction;
use crate::graph::{CommandKind, Expr, ExprId, Id, IdVec, LocalId, LookupId, NodeId, Path, TableId, When};
use crate::hash::Map;
use crate::ir::Interval;
use crate::number::{Binary, Number, Unary, Value};

/// A tree is no deeper than this, as making it and working it out recurse.
const MAX_DEPTH: u32 = 64;
/// `let`s are written out in each tree, so one has at most so many parts, and all have so many for each expression.
const MAX_PARTS: usize = 1024;
const PARTS_PER_EXPR: usize = 16;
/// Past this many entries for all memos, further ones are small.
const MEMO_ALLOWANCE: usize = 1 << 12;
/// Native code may keep so many words for each `auto` action of the top level.
const LULL_WORDS: usize = 16;

/// A whole number that a part reads.
#[derive(Clone, Copy, PartialEq)]
enum Key {
    Cell(Option<LocalId>, Cell),
    Local(LocalId),
}

/// A tree under way.
pub(super) struct Part {
    pub tree: Tree,
    /// All that it reads, if that is a few whole numbers.
    keys: Option<SmallVec<[Key; MAX_KEYS]>>,
    is_costly: bool,
}

pub(super) struct Builder<'a> {
    pub model: &'a Compiled,
    local_types: IdVec<LocalId, Type>,
    columns: Map<LookupId, Option<Arc<Column>>>,
    memo_entries: usize,
    /// How many more parts the tree at hand may have, and all trees.
    allowance: (usize, usize),
    depth: u32,
}

impl Trees {
    pub(crate) fn new(model: &Compiled) -> Self {
        let graph = &model.graph;
        if graph.actions.is_empty() {
            return Self::default();
        }
        let (local_types, parts) =
            (graph.locals.map(|_| Type::Whole), PARTS_PER_EXPR * (graph.exprs.all().len() + MAX_PARTS));
        let mut builder = Builder {
            model,
            local_types,
            columns: Map::default(),
            memo_entries: 0,
            allowance: (0, parts),
            depth: 0,
        };
        let mut roots: Vec<_> = graph.exprs.all().iter().map(|_| None).collect();
        // A tree is right for one table, so an expression that two tables share has none.
        let mut tables = Map::default();
        let mut add = |builder: &mut Builder<'_>, expr: ExprId, table: TableId| {
            let root: &mut Option<Box<Tree>> = &mut roots[expr.index()];
            match tables.insert(expr, table) {
                None => *root = builder.root(expr, table).map(Box::new),
                Some(other) if other != table && graph.exprs.constant(expr).is_none() => *root = None,
                Some(_) => {}
            }
            root.as_ref().map_or(Type::Any, |tree| tree.ty)
        };
        for action in &graph.actions {
            let table = graph.nodes[action.node].table;
            for condition in model.wiring.conditions[action.node].iter().map(|&id| &graph.conditions[id]) {
                add(&mut builder, condition.test, condition.table);
            }
            for command in action.commands() {
                let types: SmallVec<[_; 2]> =
                    command.exprs().map(|expr| add(&mut builder, expr, table)).collect();
                let ends = || {
                    command
                        .paths()
                        .flat_map(Path::places)
                        .chain(command.pool())
                        .map(|place| &graph.nodes[place.node])
                };
                ends().for_each(|node| _ = node.max.map(|max| add(&mut builder, max, node.table)));
                match command.kind {
                    CommandKind::Let { local, .. } => builder.local_types[local] = types[0],
                    CommandKind::Flow { label: Some(label), .. } if ends().any(|node| node.is_real()) => {
                        builder.local_types[label] = Type::Any;
                    }
                    _ => {}
                }
            }
        }
        let guards = graph.actions.map(|action| Some((action.this, guard(&mut builder, action)?)));
        let is_auto_at_top = graph
            .actions
            .map(|it| (graph.nodes[it.node].when, graph.nodes[it.node].table) == (When::Auto, TableId::TOP));
        let bodies = graph.actions.map(|action| Planner { model, roots: &roots, action }.block(&action.body));
        let lull_words = LULL_WORDS * is_auto_at_top.iter().filter(|&&it| it).count();
        Self { is_auto_at_top, lull_words, bodies, roots, guards, memo_entries: builder.memo_entries }
    }
}

impl Part {
    pub fn new(ty: Type, node: Node) -> Self {
        Self { tree: Tree { ty, node }, keys: None, is_costly: false }
    }

    fn reading(keys: &[Key], ty: Type, node: Node) -> Self {
        Self { keys: Some(keys.into()), ..Self::new(ty, node) }
    }

    pub fn constant(value: Value) -> Option<Self> {
        let node =
            value.as_whole().map_or_else(|| Node::Constant(Box::new(Constant::new(value))), Node::Whole);
        value.faults.is_empty().then(|| Self::reading(&[], type_of(value), node))
    }
}

fn type_of(value: Value) -> Type {
    match (value.number, Fraction::of(value)) {
        (Number::Real(_), _) => Type::Real,
        (_, Some(Fraction(_, 1))) => Type::Whole,
        (_, Some(_)) => Type::Fraction,
        _ => Type::Any,
    }
}

/// The type of a number that is one of two.
fn either(first: Type, second: Type) -> Type {
    match (first, second) {
        _ if first == second => first,
        (Type::Whole | Type::Fraction, Type::Whole | Type::Fraction) => Type::Fraction,
        _ => Type::Any,
    }
}

/// The type in which an operator takes two numbers.
fn both(first: Type, second: Type) -> Type {
    if first == Type::Real || second == Type::Real { Type::Real } else { either(first, second) }
}

impl Builder<'_> {
    /// Starts on a new tree.
    pub fn start(&mut self) {
        self.allowance.0 = MAX_PARTS;
    }

    fn root(&mut self, expr: ExprId, table: TableId) -> Option<Tree> {
        self.start();
        let part = self.part(expr, table)?;
        Some(self.remembered(part))
    }

    pub fn part(&mut self, expr: ExprId, table: TableId) -> Option<Part> {
        self.allowance = (self.allowance.0.checked_sub(1)?, self.allowance.1.checked_sub(1)?);
        self.depth += 1;
        let part = if self.depth > MAX_DEPTH { None } else { self.operation(expr, table) };
        self.depth -= 1;
        part
    }

    fn operation(&mut self, id: ExprId, table: TableId) -> Option<Part> {
        let graph = &self.model.graph;
        Some(match graph.exprs[id] {
            Expr::Whole(_) | Expr::Constant(_) => Part::constant(graph.exprs.constant(id)?)?,
            Expr::Value(node) if graph.nodes[node].add.is_none() => self.amount(node, table)?,
            Expr::Let(named) => self.outside(table, graph.lets[named].table, |it, table| {
                it.part(graph.lets[named].body, table)
            })?,
            Expr::Now => Part::new(Type::Whole, Node::Now),
            Expr::Row(of) => self.outside(table, of, |_, _| Some(Part::new(Type::Whole, Node::Row)))?,
            Expr::Local(local) => match self.local_types[local] {
                Type::Whole => Part::reading(&[Key::Local(local)], Type::Whole, Node::Local(local)),
                ty => Part::new(ty, Node::Local(local)),
            },
            Expr::Inside(local, body) => {
                let body = self.part(body, graph.locals[local].table?)?;
                self.inside(local, body)
            }
            Expr::Bind(local, value, body) => {
                let value = self.part(value, table)?;
                self.local_types[local] = value.tree.ty;
                let mut body = self.part(body, table)?;
                let own_keys = body.keys.clone();
                body.keys.iter_mut().for_each(|keys| keys.retain(|key| *key != Key::Local(local)));
                let mut part = joined(&[&value, &body]);
                body.keys = own_keys;
                let (value, body) = (self.operand_of(&part, value), self.operand_of(&part, body));
                part.tree = Tree { ty: body.ty, node: Node::Bind(local, Box::new((value, body.node))) };
                part
            }
            Expr::Unary(op, operand) => {
                let operand = self.part(operand, table)?;
                self.unary(op, operand)
            }
            Expr::Binary(op, left, right) => {
                let (left, right) = (self.part(left, table)?, self.part(right, table)?);
                self.binary(op, left, right)
            }
            Expr::And(left, right) | Expr::Or(left, right) => {
                let operands = [self.truth(left, table)?, self.truth(right, table)?];
                let make = if matches!(graph.exprs[id], Expr::And(..)) { Node::And } else { Node::Or };
                self.combine(Type::Whole, [Type::Whole; 2], operands, |operands| {
                    leaning_right(make(Box::new(operands)))
                })
            }
            Expr::If(test, then, otherwise) => {
                let parts = [self.truth(test, table)?, self.part(then, table)?, self.part(otherwise, table)?];
                let ty = either(parts[1].tree.ty, parts[2].tree.ty);
                self.combine(ty, [Type::Whole, ty, ty], parts, |parts| Node::If(Box::new(parts)))
            }
            Expr::Lookup(lookup, key) => {
                let (column, key) = (self.column(lookup)?, self.part(key, table)?);
                let key = self.unary(Unary::Floor, key);
                self.combine(column.ty, [Type::Whole], [key], |[key]| Node::Lookup(column, Box::new(key)))
            }
            Expr::Fold { op, within, over, filter, body } => {
                self.outside(table, within, |it, _| it.fold(op, within, over, filter, body))?
            }
            _ => return None,
        })
    }

    pub fn amount(&mut self, node: NodeId, table: TableId) -> Option<Part> {
        let (node, columns) = (&self.model.graph.nodes[node], self.model.layout.nodes[node]);
        let cell = Cell::new(node.table, columns.amount);
        self.outside(table, node.table, |_, _| match node.is_real() {
            true => Some(Part::new(Type::Real, Node::RealCell(cell))),
            false => Some(Part::reading(&[Key::Cell(None, cell)], Type::Whole, Node::Cell(cell))),
        })
    }

    /// What `make` gives for the table `outer`, read from `table` inside that.
    fn outside(
        &mut self,
        table: TableId,
        outer: TableId,
        make: impl FnOnce(&mut Self, TableId) -> Option<Part>,
    ) -> Option<Part> {
        let (graph, mut part) = (&self.model.graph, make(self, outer)?);
        // The top level's cells are read alike from any row.
        if outer == table || (outer == TableId::TOP && !matches!(part.tree.node, Node::Row)) {
            return Some(part);
        }
        let inner = std::iter::successors(Some(table), |&it| Some(graph.tables[it].parent))
            .take_while(|&it| it > outer);
        for table in inner.collect::<Vec<_>>().into_iter().rev() {
            let Tree { ty, node } = self.remembered(part);
            part = Part::new(ty, Node::Outer(table, Box::new(node)));
        }
        Some(part)
    }

    pub fn inside(&mut self, local: LocalId, mut body: Part) -> Part {
        for key in body.keys.iter_mut().flatten() {
            if let Key::Cell(of @ None, _) = key {
                *of = Some(local);
            }
        }
        body.tree.node = match body.tree.node {
            Node::Cell(cell) => Node::CellOf(local, cell),
            Node::Within(it @ Within { local: None, .. }) => {
                Node::Within(Within { local: Some(local), ..it })
            }
            node => Node::Inside(local, Box::new(node)),
        };
        body
    }

    pub fn truth(&mut self, expr: ExprId, table: TableId) -> Option<Part> {
        let part = self.part(expr, table)?;
        Some(if part.tree.ty == Type::Whole {
            part
        } else {
            self.binary(Binary::NotEqual, part, Part::constant(0.into())?)
        })
    }

    fn unary(&mut self, op: Unary, operand: Part) -> Part {
        let rounds = matches!(op, Unary::Floor | Unary::Ceil | Unary::Round);
        let ty = match (op, operand.tree.ty) {
            (Unary::Not, _) => {
                return self.binary(Binary::Equal, operand, Part::reading(&[], Type::Whole, Node::Whole(0)));
            }
            (Unary::Sqrt | Unary::Ln, _) => Type::Real,
            (_, Type::Whole) if rounds => return operand,
            (_, Type::Real) if rounds => Type::Any,
            (_, ty) => ty,
        };
        let mut part = self.combine(ty, [ty], [operand], |[operand]| Node::Unary(op, Box::new(operand)));
        if rounds && ty == Type::Fraction {
            part.tree = Tree { ty: Type::Whole, node: rounded(part.tree) };
        }
        part
    }

    pub fn binary(&mut self, op: Binary, left: Part, right: Part) -> Part {
        let (first, second) = (left.tree.ty, right.tree.ty);
        if op.compares(std::cmp::Ordering::Equal).is_some() {
            let ty = both(first, second);
            return self.combine(Type::Whole, [ty; 2], [left, right], |operands| {
                within(op, &operands)
                    .filter(|_| ty == Type::Whole)
                    .unwrap_or_else(|| Node::Compare(op, ty, Box::new(operands)))
            });
        }
        let ty = match (op, both(first, second)) {
            (Binary::Min | Binary::Max, _) => either(first, second),
            (Binary::Power, ty) if ty != Type::Real && !matches!(right.tree.node, Node::Whole(0..=3)) => {
                Type::Any
            }
            (Binary::Mod, Type::Real) => Type::Any,
            (Binary::Divide, Type::Whole) => Type::Fraction,
            (_, ty) => ty,
        };
        self.combine(ty, [ty; 2], [left, right], |operands| Node::Binary(op, Box::new(operands)))
    }

    fn fold(
        &mut self,
        op: Binary,
        within: TableId,
        over: TableId,
        filter: ExprId,
        body: ExprId,
    ) -> Option<Part> {
        let filter = match self.model.graph.exprs.whole(filter) {
            Some(1) => None,
            _ => Some(self.truth(filter, over).map(|filter| self.remembered(filter).node)?),
        };
        let body = self.part(body, over).map(|body| self.remembered(body))?;
        // Without rows it gives an exact number.
        let ty = either(body.ty, Type::Whole);
        Some(Part::new(ty, Node::Fold(Box::new(Fold { op, within, over, filter, body: as_type(body, ty) }))))
    }

    /// A part of type `ty`, made of operands that it takes in the types given.
    pub fn combine<const COUNT: usize>(
        &mut self,
        ty: Type,
        types: [Type; COUNT],
        operands: [Part; COUNT],
        make: impl FnOnce([Node; COUNT]) -> Node,
    ) -> Part {
        let (mut part, mut types) = (joined(&operands.each_ref()), types.into_iter());
        // Only a number of any kind is remembered, so any other must take its operands from their memos.
        part.is_costly = ty == Type::Any;
        let nodes =
            operands.map(|operand| as_type(self.operand_of(&part, operand), types.next().unwrap_or(ty)));
        part.tree = Tree { ty, node: make(nodes) };
        part
    }

    /// An operand is remembered by itself, unless the whole that it belongs to will be.
    fn operand_of(&mut self, whole: &Part, operand: Part) -> Tree {
        if whole.is_costly && whole.keys.is_some() { operand.tree } else { self.remembered(operand) }
    }

    fn remembered(&mut self, part: Part) -> Tree {
        let (Some(keys), true, Type::Any) = (part.keys, part.is_costly, part.tree.ty) else {
            return part.tree;
        };
        let is_in_crowd =
            keys.iter().any(|key| matches!(key, Key::Cell(_, cell) if cell.table != TableId::TOP));
        let entries = if is_in_crowd && self.memo_entries < MEMO_ALLOWANCE { 256 } else { 1 << keys.len() };
        let keys = keys.into_iter().map(|key| match key {
            Key::Cell(None, cell) => Node::Cell(cell),
            Key::Cell(Some(local), cell) => Node::CellOf(local, cell),
            Key::Local(local) => Node::Local(local),
        });
        let memo = Memo {
            keys: keys.collect(),
            body: part.tree.node,
            first_entry: self.memo_entries,
            mask: entries - 1,
        };
        self.memo_entries += entries;
        Tree { ty: Type::Any, node: Node::Memo(Box::new(memo)) }
    }

    fn column(&mut self, id: LookupId) -> Option<Arc<Column>> {
        let lookup = &self.model.graph.exprs.lookups[id];
        let make = || {
            let ty = lookup.values.iter().map(|&value| type_of(value)).reduce(either)?;
            let values =
                lookup.values.iter().map(|&value| value.faults.is_empty().then(|| Constant::new(value)));
            Some(Arc::new(Column { ty, keys: lookup.keys.clone(), values: values.collect::<Option<_>>()? }))
        };
        self.columns.entry(id).or_insert_with(make).clone()
    }
}

/// What some operands read together, with a tree that is yet to be filled in.
fn joined(operands: &[&Part]) -> Part {
    let keys = operands.iter().try_fold(SmallVec::<[Key; MAX_KEYS]>::new(), |mut all, operand| {
        for key in operand.keys.as_ref()? {
            all.extend((!all.contains(key)).then_some(*key));
        }
        (all.len() <= MAX_KEYS).then_some(all)
    });
    let is_costly = operands.last().is_some_and(|last| last.is_costly);
    Part { keys, is_costly, ..Part::new(Type::Whole, Node::Whole(0)) }
}

/// A leaf can be read in any kind that holds it.
fn as_type(tree: Tree, ty: Type) -> Node {
    let is_leaf = matches!(
        tree.node,
        Node::Whole(_)
            | Node::Cell(_)
            | Node::CellOf(..)
            | Node::Constant(_)
            | Node::Local(_)
            | Node::Lookup(..)
            | Node::Memo(_)
    );
    if tree.ty == ty || is_leaf { tree.node } else { Node::Convert(Box::new(tree)) }
}

/// `(a && b) && c` as `a && (b && c)`, so that the first test is at hand.
pub(super) fn leaning_right(node: Node) -> Node {
    let Node::And(operands) = node else { return node };
    Node::And(Box::new(match *operands {
        [Node::And(inner), last] => {
            let [first, second] = *inner;
            [first, leaning_right(Node::And(Box::new([second, last])))]
        }
        others => others,
    }))
}

/// A rounded fraction as a whole number. That of a whole number over a constant needs no fraction.
fn rounded(mut tree: Tree) -> Node {
    if let Node::Unary(Unary::Floor, operand) = &mut tree.node
        && let Node::Binary(Binary::Divide, operands) = &mut **operand
        && let [Node::Convert(dividend), Node::Whole(divisor @ 1..)] = &mut **operands
        && dividend.ty == Type::Whole
    {
        return Node::Quotient(Box::new(std::mem::replace(&mut dividend.node, Node::Now)), *divisor);
    }
    Node::Convert(Box::new(tree))
}

/// A comparison of a cell with a constant.
fn within(op: Binary, operands: &[Node; 2]) -> Option<Node> {
    let (local, cell, constant) = match *operands {
        [Node::Cell(cell), Node::Whole(constant)] => (None, cell, constant),
        [Node::CellOf(local, cell), Node::Whole(constant)] => (Some(local), cell, constant),
        _ => return None,
    };
    let (lowest, highest) = match op {
        Binary::Less => (i64::MIN, constant.checked_sub(1)?),
        Binary::LessOrEqual => (i64::MIN, constant),
        Binary::Greater => (constant.checked_add(1)?, i64::MAX),
        Binary::GreaterOrEqual => (constant, i64::MAX),
        Binary::Equal => (constant, constant),
        _ => (constant.wrapping_add(1), constant.wrapping_sub(1)),
    };
    Some(Node::Within(Within { local, cell, bounds: Interval::between(lowest, highest) }))
}
