//! The tree of an expression, worked out in one row.

use micromach::tooling::graph::{ExprId, TableId};
use micromach::tooling::ir::action::{Cell, Fold, Memo, Node, Tree, Type, Within};
use micromach::tooling::number::{Binary, Unary};

use super::Writer;
use crate::c::body::put;
use crate::c::number::{Number, REAL, WHOLE, Whole, memo_hash};

impl Writer<'_> {
    /// An expression as an exact number or as the nearest inexact one, or else in its own kind. It leaves no code
    /// behind if it has no form here.
    pub(super) fn plain_formula(
        &mut self,
        expr: ExprId,
        row: &Whole,
        is_real: Option<bool>,
    ) -> Option<Number> {
        let (tree, mark) = (self.survey.code.actions.of(expr)?, self.body.mark());
        let number = self.convert(tree, row, is_real.unwrap_or(tree.ty == Type::Real));
        if number.is_none() {
            self.body.cut(mark);
        }
        number
    }

    fn convert(&mut self, tree: &Tree, row: &Whole, is_real: bool) -> Option<Number> {
        self.is_doubtful |= tree.ty == Type::Any;
        match tree.ty {
            Type::Real if !is_real => None,
            Type::Whole | Type::Fraction if is_real => {
                self.node(&tree.node, row, false).map(|exact| Number::Real(self.body.inexact(exact)))
            }
            Type::Any if is_real && !rounds_alike(&tree.node) => None,
            _ => self.node(&tree.node, row, is_real),
        }
    }

    /// A test of whether a whole operand is not 0.
    fn truth(&mut self, node: &Node, row: &Whole) -> Option<String> {
        Some(self.node(node, row, false)?.truth())
    }

    fn node(&mut self, node: &Node, row: &Whole, is_real: bool) -> Option<Number> {
        if let Some(lull) = self.lull() {
            lull.is_hopeless |= matches!(node, Node::Now | Node::Fold(_));
        }
        let number = match node {
            &Node::Whole(whole) => Number::constant(whole.into(), is_real)?,
            Node::Constant(constant) => Number::constant(constant.value, is_real)?,
            &Node::Cell(cell) => self.read(cell, row).into(),
            &Node::CellOf(local, cell) => self.read(cell, &self.row_named(local)).into(),
            &Node::RealCell(cell) => {
                let (bits, scale) = (self.read(cell, row), self.read(cell.scale(), row));
                Number::Real(self.body.real_of_words(bits, scale))
            }
            Node::Local(local) => self.locals.get(local)?.clone(),
            Node::Now => self.body.now().into(),
            Node::Row => row.clone().into(),
            Node::Within(test) => self.within(test, row).into(),
            Node::Convert(tree) => self.convert(tree, row, is_real)?,
            Node::Unary(op, operand) => {
                self.node(operand, row, is_real).and_then(|it| self.body.unary(*op, it))?
            }
            Node::Binary(op, operands) => self.binary(*op, operands, row, is_real)?,
            Node::Compare(op, ty, operands) => {
                self.is_doubtful |= *ty == Type::Any;
                self.compare(*op, operands, row, *ty == Type::Real)?
            }
            Node::Quotient(dividend, divisor) => {
                let dividend = self.whole(dividend, row)?;
                self.body.unary(Unary::Floor, Number::Exact(dividend, Whole::Known(*divisor)))?
            }
            Node::And(operands) | Node::Or(operands) => {
                // A block for each would nest too deep, as a chain may have hundreds.
                let first = self.truth(&operands[0], row)?;
                let (result, done) = (self.body.whole(first), self.body.label());
                let decisive = u8::from(matches!(node, Node::Or(_)));
                put!(self.body, "if ({result} == {decisive}) goto {done};");
                put!(self.body, "{result} = {};", self.truth(&operands[1], row)?);
                self.body.place(done);
                result.into()
            }
            Node::If(parts) => {
                let (test, mark) = (self.truth(&parts[0], row)?, self.body.mark());
                let mut branch =
                    |node| self.node(node, row, is_real).map(|number| (self.body.cut(mark), number));
                let branches = [branch(&parts[1])?, branch(&parts[2])?];
                self.body.choose(&test, branches)?
            }
            Node::Lookup(column, key) => {
                let (key, values) = (self.whole(key, row)?, column.values.iter().map(|it| it.value));
                self.file.look_up(&mut self.body, &column.keys, values, &key, is_real)?
            }
            Node::Outer(table, operand) => {
                let outer = self.around(row, *table, self.model.graph.tables[*table].parent);
                self.node(operand, &outer, is_real)?
            }
            Node::Inside(local, operand) => self.node(operand, &self.row_named(*local), is_real)?,
            Node::Bind(local, parts) => {
                let value = self.convert(&parts.0, row, parts.0.ty == Type::Real)?;
                self.locals.insert(*local, value);
                self.node(&parts.1, row, is_real)?
            }
            Node::Fold(fold) => self.fold(fold, row, is_real)?,
            Node::Memo(memo) => self.recall(memo, row, is_real)?,
        };
        match number {
            Number::Real(_) if !is_real => None,
            Number::Exact(..) if is_real => Some(Number::Real(self.body.inexact(number))),
            _ => Some(number),
        }
    }

    fn whole(&mut self, node: &Node, row: &Whole) -> Option<Whole> {
        self.node(node, row, false).and_then(|number| self.body.as_whole(number))
    }

    fn binary(
        &mut self,
        op: Binary,
        [left, right]: &[Node; 2],
        row: &Whole,
        is_real: bool,
    ) -> Option<Number> {
        let (left, right) = (self.node(left, row, is_real)?, self.node(right, row, is_real)?);
        self.body.binary(op, left, right)
    }

    /// An operand that is a cell is read last, so that a lull can keep it on its side of the other.
    fn compare(&mut self, op: Binary, operands: &[Node; 2], row: &Whole, is_real: bool) -> Option<Number> {
        let driven = |side: usize| match (&operands[side], is_real) {
            (&Node::Cell(cell), false) | (&Node::RealCell(cell), true) => {
                Some((side, cell)).filter(|_| self.survey.driven.contains(&cell.column))
            }
            _ => None,
        };
        let Some((side, cell)) = driven(0).or(driven(1)) else {
            return self.binary(op, operands, row, is_real);
        };
        let other = self.node(&operands[1 - side], row, is_real)?;
        let own = match self.read_to_compare(cell.table, cell.column, &other) {
            Some(own) => own,
            None => self.node(&operands[side], row, is_real)?,
        };
        if side == 0 { self.body.binary(op, own, other) } else { self.body.binary(op, other, own) }
    }

    pub(super) fn read(&mut self, cell: Cell, row: &Whole) -> Whole {
        self.note_read(cell.table, &[cell.column]);
        self.body.whole(format!("*cell(h, {}, {}, {row})", cell.table.0, cell.column))
    }

    fn within(&mut self, test: &Within, row: &Whole) -> Whole {
        let [lowest, highest] =
            [0, test.bounds.span].map(|span| test.bounds.lowest.wrapping_add_unsigned(span));
        let compared = [lowest, highest]
            .map(|it| self.read_to_compare(test.cell.table, test.cell.column, &Whole::Known(it).into()));
        let amount = match compared {
            [Some(Number::Exact(amount, _)), _] => amount,
            _ => self.read(test.cell, &test.local.map_or_else(|| row.clone(), |local| self.row_named(local))),
        };
        let joint = if lowest <= highest { "&&" } else { "||" };
        self.body.whole(match (Whole::Known(lowest), Whole::Known(highest)) {
            (Whole::Known(i64::MIN), highest) => format!("{amount} <= {highest}"),
            (lowest, highest) if lowest == highest => format!("{amount} == {lowest}"),
            (lowest, Whole::Known(i64::MAX)) => format!("{amount} >= {lowest}"),
            (lowest, highest) => format!("{amount} >= {lowest} {joint} {amount} <= {highest}"),
        })
    }

    fn fold(&mut self, fold: &Fold, row: &Whole, is_real: bool) -> Option<Number> {
        let start = Some(self.body.mark()).filter(|_| fold.within != fold.over)?;
        let (loops, member) = self.open_loops(fold.within, row, fold.over);
        if let Some(filter) = &fold.filter {
            put!(self.body, "if (!({})) continue;", self.truth(filter, &member)?);
        }
        let term = self.node(&fold.body, &member, is_real)?;
        let keeps_denominator =
            fold.op != Binary::Multiply || matches!(term, Number::Exact(_, Whole::Known(1)));
        let total = self.body.variables_for(&term, keeps_denominator);
        // The first term of a sum or product can meet its neutral number, but that of the others must replace it.
        let has_first = matches!(fold.op, Binary::Min | Binary::Max).then(|| self.body.variable(WHOLE));
        if let Some(has_first) = &has_first {
            put!(self.body, "if ({has_first}++ == 0) {{");
            self.body.assign(&total, &term);
            self.body.line("continue;");
            self.body.line("}");
        }
        let next = self.body.binary(fold.op, total.clone(), term)?;
        self.body.assign(&total, &next);
        (0..loops).for_each(|_| self.body.line("}"));

        let code = self.body.cut(start);
        let neutral =
            match (&total, Number::constant(i64::from(fold.op == Binary::Multiply).into(), is_real)?) {
                (Number::Exact(_, below @ Whole::Known(_)), Number::Exact(above, _)) => {
                    Number::Exact(above, below.clone())
                }
                (_, neutral) => neutral,
            };
        self.body.assign(&total, &neutral);
        has_first.inspect(|has_first| put!(self.body, "{has_first} = 0;"));
        self.body.paste(&code);
        Some(total)
    }

    /// What the library has remembered of a costly formula. It gives up for other keys, and the library then learns those.
    fn recall(&mut self, memo: &Memo, row: &Whole, is_real: bool) -> Option<Number> {
        self.is_doubtful = true;
        let keys = memo.keys.iter().map(|key| self.whole(key, row)).collect::<Option<Vec<_>>>()?;
        let hash = memo_hash(&keys);
        let entry = self
            .body
            .keep("const Memo *", format!("h->memos + {} + ({hash} & {})", memo.first_entry, memo.mask));
        let misses: String =
            keys.iter().enumerate().map(|(nth, key)| format!("{entry}->keys[{nth}] != {key} || ")).collect();
        self.body.give_up_if(format!(
            "{misses}{entry}->number.{}",
            if is_real { "scale != 0" } else { "below == 0" }
        ));
        Some(self.number_at(&format!("{entry}->number"), is_real))
    }

    /// A number that the library has given, and that is of this kind.
    pub(super) fn number_at(&mut self, number: &str, is_real: bool) -> Number {
        match is_real {
            true => Number::Real(self.body.keep(REAL, format!("real_of({number}.real)"))),
            false => Number::Exact(
                self.body.whole(format!("{number}.above")),
                self.body.whole(format!("{number}.below")),
            ),
        }
    }

    /// The row of `outer` that is or encloses one of `table`.
    pub(super) fn around(&mut self, row: &Whole, mut table: TableId, outer: TableId) -> Whole {
        if outer == TableId::TOP {
            return Whole::Known(0);
        }
        let mut row = row.clone();
        while table > outer {
            row = self.body.whole(format!("*cell(h, {}, PARENT, {row})", table.0));
            table = self.model.graph.tables[table].parent;
        }
        row
    }
}

/// Whether rounding the operands of a number of either kind gives what rounding that number would.
fn rounds_alike(node: &Node) -> bool {
    match node {
        Node::Binary(Binary::Min | Binary::Max, operands) => operands.iter().all(rounds_alike),
        Node::If(parts) => parts[1..].iter().all(rounds_alike),
        Node::Whole(_) | Node::Cell(_) | Node::CellOf(..) | Node::Constant(_) | Node::Local(_) => true,
        Node::Convert(_) | Node::Lookup(..) | Node::Memo(_) => true,
        Node::Outer(_, operand) | Node::Inside(_, operand) => rounds_alike(operand),
        Node::Bind(_, parts) => rounds_alike(&parts.1),
        Node::Fold(fold) => matches!(&fold.body, Node::Convert(tree) if tree.ty == Type::Real),
        _ => false,
    }
}
