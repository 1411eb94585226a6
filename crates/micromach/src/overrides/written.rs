//! Where a number stands in a model's texts, and how another is written there.

use super::cells::Cells;
use super::numeral::Numeral;
use crate::graph::{ExprId, Kind, Named, Span};
use crate::number::Value;
use crate::program::Program;
use crate::sheet::Decimals;
use crate::source::Texts;

/// The place of a `let`'s expression, of a cell's number, or of a pool's first amount.
#[derive(Clone, Copy, Debug)]
pub struct Written {
    /// What a new number replaces, without its quotes or `%`. It is empty for a pool with no `at`.
    pub span: Span,
    /// The present value, if that is constant.
    pub value: Option<Value>,
    /// Whether the text stands for other values too, as in a loop or a definition.
    pub is_shared: bool,
    is_percentage: bool,
    decimals: Decimals,
}

impl Written {
    /// Finds the declaration that is in force.
    ///
    /// # Errors
    /// The path leads to none of the three.
    pub fn find(program: &Program, path: &str) -> Result<Self, String> {
        if let Some(cell) = Cells::of(program).find(path) {
            return cell;
        }
        let graph = &program.compiled().graph;
        match super::find(graph, path)? {
            Named::Node(id) if graph.nodes[id].kind == Kind::Pool => {
                let pool = &graph.nodes[id];
                let copies = graph.nodes.iter().filter(|it| it.span == pool.span && it.kind == Kind::Pool);
                let span = pool.at_span.unwrap_or(Span { start: pool.span.end, ..pool.span });
                Ok(Self::of_expression(program, span, pool.at, copies.count() > 1))
            }
            _ => {
                let found = &graph.lets[super::find_let(graph, path)?];
                let copies = graph.lets.iter().filter(|it| it.span == found.span);
                Ok(Self::of_expression(program, found.body_span, found.body, copies.count() > 1))
            }
        }
    }

    fn of_expression(program: &Program, mut span: Span, expression: ExprId, is_shared: bool) -> Self {
        let (text, value) =
            (program.texts().slice(span), program.compiled().graph.exprs.constant(expression));
        let percentage = text.strip_suffix('%').map(str::trim_end).filter(|it| Numeral::read(it).is_ok());
        span.end = span.start + percentage.unwrap_or(text).len() as u32;
        let is_percentage = percentage.is_some();
        Self { span, value, is_shared, is_percentage, decimals: Decimals::Point }
    }

    pub(super) fn of_cell(texts: &Texts, cell: Span, value: Value, decimals: Decimals) -> Self {
        let is_padding = |it: char| it == '"' || it.is_whitespace();
        let text = texts.slice(cell).trim_start_matches(is_padding);
        let start = cell.end - text.len() as u32;
        let end = start + text.trim_end_matches(|it| it == '%' || is_padding(it)).len() as u32;
        let span = Span { start, end, ..cell };
        Self { span, value: Some(value), is_shared: false, is_percentage: text.contains('%'), decimals }
    }

    /// What to put in place of the span, for the value to be this number.
    ///
    /// # Errors
    /// It is no number.
    pub fn text_for(&self, number: &str) -> Result<String, String> {
        Numeral::read(number).map(|number| self.text_of(&number))
    }

    pub(super) fn text_of(&self, number: &Numeral) -> String {
        let percentage = self.is_percentage.then(|| number.as_percentage());
        let number = percentage.as_ref().unwrap_or(number);
        let Numeral { whole, fraction, exponent, .. } = number;
        // A further zero keeps `1,125` from being taken for thousands.
        let looks_grouped = whole != "0" && whole.len() <= 3 && fraction.len() == 3 && exponent.is_empty();
        let zero = if looks_grouped { "0" } else { "" };
        match self.decimals {
            _ if self.span.start == self.span.end => format!(" at {number}"),
            Decimals::Point => number.to_string(),
            Decimals::DoubtfulPoint => format!("{number}{zero}"),
            Decimals::Comma => format!("{number}{zero}").replace('.', ","),
        }
    }
}
