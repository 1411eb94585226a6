//! The values of expressions.

use micromach::tooling::graph::{Expr, ExprId, Id, Kind, LookupId, NodeId, TableId};
use micromach::tooling::number::Binary;

use super::Reader;
use super::arithmetic::{Arithmetic, Term, bound_multiple, common_grain, range_of_value};
use super::rounding::Cut;
use super::scene::{RowKey, Scene, TOTAL};
use crate::linear::{Form, Number, Range, to_f64, with_grain_of};

/// What lies deeper counts as any value, so that the stack stays small.
pub(super) const MOST_DEPTH: u32 = 100;

impl Reader<'_> {
    pub(super) fn arithmetic<'s>(&self, scene: &'s mut Scene) -> Arithmetic<'s> {
        Arithmetic { case: &mut scene.case, is_strict: self.is_rate }
    }

    /// The value of an expression that stops its move if it is undefined.
    pub(super) fn strict_value(&mut self, scene: &mut Scene, expr: ExprId, row: RowKey) -> Term {
        let outer = std::mem::replace(&mut self.is_rate, true);
        let value = self.value(scene, expr, row);
        self.is_rate = outer;
        value
    }

    /// What a flow asks for.
    pub(super) fn rate(&mut self, scene: &mut Scene, expr: ExprId, row: RowKey, cut: Cut) -> Form {
        let value = self.strict_value(scene, expr, row);
        let key = (value.form.clone(), value.is_exact, cut);
        if let Some(known) = scene.rates.get(&key) {
            return known.clone();
        }
        let rate = self.arithmetic(scene).rate(&value, cut);
        // Each flow has a remainder of its own.
        if cut != Cut::Carry && value.form.as_number().is_none() && rate != value.form {
            scene.rates.insert(key, rate.clone());
        }
        rate
    }

    /// A node's `max`, if it has one.
    pub(super) fn max(&mut self, scene: &mut Scene, node: NodeId, row: RowKey) -> Option<Form> {
        let node = &self.survey.graph.nodes[node];
        let max = self.value(scene, node.max?, row);
        let mut arithmetic = self.arithmetic(scene);
        Some(if node.is_real() {
            arithmetic.inexact(&arithmetic.range(&max)).form
        } else {
            arithmetic.amount(&max)
        })
    }

    pub(super) fn value(&mut self, scene: &mut Scene, expr: ExprId, row: RowKey) -> Term {
        if self.depth >= MOST_DEPTH || !self.spend(1) {
            self.notes.is_erratic = true;
            return self.arithmetic(scene).inexact(&Range::ALL);
        }
        self.depth += 1;
        let value = self.operate(scene, expr, row);
        self.depth -= 1;
        value
    }

    fn operate(&mut self, scene: &mut Scene, id: ExprId, row: RowKey) -> Term {
        let graph = self.survey.graph;
        self.notes.draws |= graph.exprs[id].draws();
        match graph.exprs[id] {
            Expr::Whole(whole) => Term::exact(Form::number(whole)),
            Expr::Constant(_) => {
                self.arithmetic(scene).constant(graph.exprs.constant(id).expect("it is one"))
            }
            Expr::Value(node) => self.node_value(scene, node, row),
            Expr::Takeable(node) => self.takeable(scene, node, row),
            Expr::Let(named) => {
                let row = if graph.lets[named].table == TableId::TOP { TOTAL } else { row };
                let known = scene.lets.get(&(named, row, self.is_rate)).cloned();
                let value = known.unwrap_or_else(|| self.value(scene, graph.lets[named].body, row));
                scene.lets.insert((named, row, self.is_rate), value.clone());
                value
            }
            Expr::Active(_) => {
                self.notes.is_erratic = true;
                self.arithmetic(scene).truth(None)
            }
            Expr::Unary(op, a) => {
                let a = self.value(scene, a, row);
                self.arithmetic(scene).unary(op, &a)
            }
            Expr::Binary(..) => self.chain(scene, id, row),
            Expr::And(..) | Expr::Or(..) => self.junction(scene, id, row),
            Expr::If(test, a, b) => {
                let test = self.value(scene, test, row);
                if let Some(truth) = self.arithmetic(scene).is_true(&test) {
                    return self.value(scene, if truth { a } else { b }, row);
                }
                let [a, b] = [a, b].map(|it| self.value(scene, it, row));
                self.arithmetic(scene).either(&a, &b)
            }
            Expr::Fold { op, within, over, filter, body } => {
                self.for_all_instances(|reader| reader.fold(scene, op, [within, over], filter, body))
            }
            Expr::Now | Expr::Row(_) => self.arithmetic(scene).whole(Range::new(0, u64::MAX)),
            Expr::Lookup(lookup, key) => {
                let key = self.value(scene, key, row);
                self.lookup(scene, lookup, &key)
            }
            Expr::Local(local) => match scene.locals.get(&local) {
                _ if graph.locals[local].table.is_some() => {
                    self.arithmetic(scene).whole(Range::new(0, u32::MAX))
                }
                Some(value) => value.clone(),
                None => self.arithmetic(scene).inexact(&Range::ALL),
            },
            Expr::Bind(local, value, body) => {
                if graph.locals[local].table.is_some() {
                    let named =
                        if let Expr::Row(_) = graph.exprs[value] { row } else { self.row_of(scene, value) };
                    scene.rows.insert(local, named);
                } else {
                    let value = self.value(scene, value, row);
                    scene.locals.insert(local, value);
                }
                self.value(scene, body, row)
            }
            Expr::Inside(local, body) => {
                let row = self.row(scene, local);
                self.value(scene, body, row)
            }
            Expr::Between(a, b) => {
                let [a, b] = [a, b].map(|it| self.value(scene, it, row));
                self.arithmetic(scene).either(&a, &b)
            }
            Expr::Chance(p) => {
                let p = self.value(scene, p, row);
                self.arithmetic(scene).chance(&p)
            }
            Expr::Roll(dice, sides) => {
                let [dice, sides] = [dice, sides].map(|it| self.value(scene, it, row));
                self.arithmetic(scene).roll(&dice, &sides)
            }
        }
    }

    /// A loop over a table makes a chain of operators as long as the table, so this does not recurse along it.
    fn chain(&mut self, scene: &mut Scene, mut first: ExprId, row: RowKey) -> Term {
        let mut links = Vec::new();
        while let Expr::Binary(op, left, right) = self.survey.graph.exprs[first] {
            links.push((op, right));
            first = left;
        }
        let mut summands = vec![self.value(scene, first, row)];
        for (op, right) in links.into_iter().rev() {
            let right = self.value(scene, right, row);
            match op {
                Binary::Add => summands.push(right),
                Binary::Subtract => summands.push(right.negated()),
                _ => {
                    let left = self.total(scene, std::mem::take(&mut summands));
                    summands.push(self.arithmetic(scene).binary(op, left, right));
                }
            }
        }
        self.total(scene, summands)
    }

    fn total(&mut self, scene: &mut Scene, mut summands: Vec<Term>) -> Term {
        self.spend(summands.iter().map(|term| term.form.terms().len()).sum());
        if summands.len() == 1 { summands.remove(0) } else { self.arithmetic(scene).sum(&summands) }
    }

    fn junction(&mut self, scene: &mut Scene, id: ExprId, row: RowKey) -> Term {
        let decisive = matches!(self.survey.graph.exprs[id], Expr::Or(..));
        let mut known = Some(!decisive);
        for operand in self.junction_operands(id) {
            let value = self.value(scene, operand, row);
            match self.arithmetic(scene).is_true(&value) {
                Some(truth) if truth == decisive => return self.arithmetic(scene).truth(Some(decisive)),
                Some(_) => {}
                None => known = None,
            }
        }
        self.arithmetic(scene).truth(known)
    }

    /// The amount of a node, or what is guessed for it.
    pub(super) fn amount(&mut self, scene: &mut Scene, node: NodeId, row: RowKey) -> Term {
        let (mut form, declared) = (self.read(scene, node, row), &self.survey.graph.nodes[node]);
        if let Some(guess) = self.guess.filter(|_| self.is_rate && declared.table == TableId::TOP) {
            let guessed = scene.case.range(&form).nearest(&(guess.amount)(node.index()));
            scene.guessed.insert(node.index(), guessed.clone());
            form = Form::number(guessed);
        }
        Term { form, is_exact: !declared.is_real() }
    }

    fn node_value(&mut self, scene: &mut Scene, id: NodeId, row: RowKey) -> Term {
        let node = &self.survey.graph.nodes[id];
        let amount = if node.holds() { self.amount(scene, id, row) } else { Term::exact(Form::default()) };
        let Some(add) = node.add else { return amount };
        let bonus = self.value(scene, add, row);
        let mut arithmetic = self.arithmetic(scene);
        if node.is_real() {
            return arithmetic.sum(&[amount, bonus]);
        }
        let value = Term::exact(arithmetic.whole_part(&bonus).form.plus(&amount.form));
        Term::exact(arithmetic.amount(&value))
    }

    fn takeable(&mut self, scene: &mut Scene, node: NodeId, row: RowKey) -> Term {
        let (amount, min) = (self.amount(scene, node, row), self.survey.min(node));
        let may_be_unripe = self.survey.graph.nodes[node].kind != Kind::Pool && self.guess.is_none();
        let mut arithmetic = self.arithmetic(scene);
        let min = Term { form: arithmetic.case.unknown(min.negated(), false), is_exact: amount.is_exact };
        let above = arithmetic.sum(&[amount, min]);
        let all = arithmetic.greater(&above, &Term::exact(Form::default()));
        if !may_be_unripe {
            return all;
        }
        let ripe = arithmetic.whole(arithmetic.range(&all).with_zero());
        arithmetic.case.relate(&ripe.form, &all.form);
        ripe
    }

    fn lookup(&mut self, scene: &mut Scene, lookup: LookupId, key: &Term) -> Term {
        let lookup = &self.survey.graph.exprs.lookups[lookup];
        let keys = scene.case.range(&key.form);
        let keys = if key.is_exact { keys } else { keys.outward() };
        // Each is the number of keys up to that end of the range.
        let count = |end: &Number| lookup.keys.partition_point(|&key| Number::from(key) <= *end);
        let (first, last) =
            (keys.low.as_ref().map_or(0, count), keys.high.as_ref().map_or(lookup.keys.len(), count));
        let values = &lookup.values[first.saturating_sub(1)..last];
        self.spend(values.len());
        let may_be_zero = values.is_empty() || (first == 0 && !self.is_rate);
        let (mut range, mut grain) = (may_be_zero.then(|| Range::point(0)), Some(Number::ONE));
        for &value in values {
            let own = range_of_value(value);
            let is_exact = matches!(value.number, micromach::tooling::number::Number::Exact(_));
            grain = grain.zip(own.as_point()).map(|(grain, it)| with_grain_of(grain, it));
            grain = grain.filter(|grain| is_exact && to_f64(grain) < 1e37);
            range = Some(range.map_or(own.clone(), |range| range.hull(&own)));
        }
        self.arithmetic(scene).within(&range.unwrap_or_default(), grain)
    }

    fn fold(
        &mut self,
        scene: &mut Scene,
        op: Binary,
        tables: [TableId; 2],
        filter: ExprId,
        body: ExprId,
    ) -> Term {
        let (graph, [within, over], row) = (self.survey.graph, tables, self.new_row());
        let pool = graph.tables[over].pool.expect("a fold goes over instances");
        let everyone = self.read(scene, pool, TOTAL);
        let filter = self.value(scene, filter, row);
        let is_whole_table = within == TableId::TOP && self.arithmetic(scene).is_true(&filter) == Some(true);
        let each = self.value(scene, body, row);
        let (range, grain) = (scene.case.range(&each.form), common_grain([&each]));
        let mut count = scene.case.range(&everyone).meet(&Range::new(0, u32::MAX));
        if !is_whole_table {
            count = count.with_zero();
        }
        let is_exact =
            grain.as_ref().is_some_and(|grain| range.size().max(1.0) * count.size() * to_f64(grain) < 1e36);
        let all = is_exact.then(|| self.over_all_rows(scene, &each.form, over, row, &everyone)).flatten();
        let mut arithmetic = self.arithmetic(scene);
        let result = match op {
            Binary::Add if is_whole_table && all.is_some() => return Term::exact(all.unwrap_or_default()),
            Binary::Add if is_exact => {
                let sum = arithmetic.within(&count.times(&range), grain);
                bound_multiple(
                    arithmetic.case,
                    &sum.form,
                    &everyone,
                    &if is_whole_table { range.clone() } else { range.with_zero() },
                );
                sum
            }
            Binary::Add | Binary::Multiply => {
                return arithmetic.inexact(&if range.can_be_negative() {
                    Range::ALL
                } else {
                    Range::from(0)
                });
            }
            _ => arithmetic.within(&if count.has_zero() { range.with_zero() } else { range.clone() }, grain),
        };
        if let Some(all) = all.filter(|_| !range.can_be_negative() && result.is_exact) {
            arithmetic.case.relate(&result.form, &all);
        }
        result
    }

    /// The sum of a form over all rows of a table, if it is linear in the amounts of one row.
    fn over_all_rows(
        &mut self,
        scene: &mut Scene,
        each: &Form,
        table: TableId,
        row: RowKey,
        count: &Form,
    ) -> Option<Form> {
        let (mut sum, mut found) = (count.scaled(&each.constant), 0);
        self.spend(self.survey.members[table].len());
        for &member in &self.survey.members[table] {
            let symbol = scene.cells.get(&(member.index(), row)).and_then(|cell| cell.symbols().next());
            if let Some(factor) = symbol.and_then(|symbol| each.factor(symbol)) {
                sum.add_scaled(&self.read(scene, member, TOTAL), factor);
                found += 1;
            }
        }
        (found == each.terms().len()).then_some(sum)
    }
}
