//! Expressions, by the shunting-yard method.

use smallvec::SmallVec;

use super::parser::{Failed, Parsed, Parser};
use super::token::{Lexeme, MINUS, Token};
use super::{Expression, MAX_NESTING, Modifiers, Op, Symbol};
use crate::diagnostic::report;
use crate::graph::Span;
use crate::number::{Binary, Unary, Value};

const PREFIX: u8 = 6;
const POWER: u8 = 7;

#[derive(Clone, Copy)]
struct Function {
    name: &'static str,
    op: Op,
    /// `min` and `max` also take more.
    arity: usize,
    usage: &'static str,
}

const FUNCTIONS: [Function; 12] = [
    Function { name: "min", op: Op::Binary(Binary::Min), arity: 2, usage: "a, b, …" },
    Function { name: "max", op: Op::Binary(Binary::Max), arity: 2, usage: "a, b, …" },
    Function { name: "abs", op: Op::Unary(Unary::Abs), arity: 1, usage: "x" },
    Function { name: "floor", op: Op::Unary(Unary::Floor), arity: 1, usage: "x" },
    Function { name: "ceil", op: Op::Unary(Unary::Ceil), arity: 1, usage: "x" },
    Function { name: "round", op: Op::Unary(Unary::Round), arity: 1, usage: "x" },
    Function { name: "sqrt", op: Op::Unary(Unary::Sqrt), arity: 1, usage: "x" },
    Function { name: "ln", op: Op::Unary(Unary::Ln), arity: 1, usage: "x" },
    Function { name: "if", op: Op::If, arity: 3, usage: "test, a, b" },
    Function { name: "chance", op: Op::Chance, arity: 1, usage: "probability" },
    Function { name: "roll", op: Op::Roll, arity: 2, usage: "n, sides" },
    Function { name: "sum", op: Op::Sum, arity: 1, usage: "x" },
];

/// What waits for the operand that is being read.
#[derive(Clone, Copy)]
enum Waiting {
    Operator { op: Op, precedence: u8 },
    Bracket,
    Call { function: &'static Function, arguments: usize, first_op: usize },
}

/// Where an expression stands, which decides what it may leave out or add.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Setting {
    Plain,
    /// The value of the edge's origin may be left out.
    Edge,
    /// As in any edge, and a unit's name may follow a number.
    Rate,
}

#[derive(Default)]
struct Yard {
    waiting: SmallVec<[(Waiting, Span); 8]>,
    /// How many of those are brackets, calls, prefixes or powers.
    nesting: usize,
}

impl Waiting {
    fn nests(self) -> bool {
        !matches!(self, Self::Operator { precedence: ..PREFIX, .. })
    }
}

impl Yard {
    fn pop(&mut self) {
        self.nesting -= self.waiting.pop().map_or(0, |(waiting, _)| waiting.nests().into());
    }
}

fn infix(token: Token) -> Option<(Op, u8)> {
    Some(match token {
        Token::Or => (Op::Or, 1),
        Token::And => (Op::And, 2),
        Token::Operator(op @ (Binary::Add | Binary::Subtract)) => (Op::Binary(op), 4),
        Token::Operator(op @ (Binary::Multiply | Binary::Divide)) => (Op::Binary(op), 5),
        Token::Operator(op @ Binary::Power) => (Op::Binary(op), POWER),
        Token::Operator(comparison) => (Op::Binary(comparison), 3),
        _ => return None,
    })
}

impl Parser<'_, '_> {
    pub(super) fn expression(&mut self, in_edge: bool) -> Parsed<Expression> {
        self.expression_in(if in_edge { Setting::Edge } else { Setting::Plain })
    }

    pub(super) fn rate(&mut self) -> Parsed<Expression> {
        self.expression_in(Setting::Rate)
    }

    fn expression_in(&mut self, setting: Setting) -> Parsed<Expression> {
        let (start, first) = (self.current().span, self.tree.ops.len());
        self.operations(setting, false)?;
        Ok(self.expression_since(first, start))
    }

    /// An expression in brackets, and nothing after them.
    pub(super) fn bracketed(&mut self) -> Parsed<()> {
        self.operations(Setting::Plain, true)
    }

    pub(super) fn expression_since(&self, first_op: usize, start: Span) -> Expression {
        Expression { start: first_op as u32, end: self.tree.ops.len() as u32, span: self.since(start) }
    }

    pub(super) fn emit(&mut self, op: Op, span: Span) {
        self.tree.ops.push((op, span));
    }

    fn operations(&mut self, setting: Setting, stops_after_bracket: bool) -> Parsed<()> {
        let mut yard = Yard::default();
        loop {
            while let Some(waiting) = self.opener()? {
                self.wait(&mut yard, waiting)?;
                self.at += usize::from(matches!(waiting, Waiting::Call { .. }));
            }
            self.operand(setting != Setting::Plain)?;
            if setting == Setting::Rate {
                self.skip_unit();
            }
            if !self.after_operand(&mut yard, stops_after_bracket)? {
                return Ok(());
            }
        }
    }

    /// Passes over a unit's name after a number. The name of a node or `let` is none, so `2 miners` is not taken for 2.
    fn skip_unit(&mut self) {
        let (found, word) = (self.current(), self.word_ahead(0));
        if !matches!(self.previous().token, Token::Number | Token::Dice) || word.is_empty() {
            return;
        }
        let texts = self.report.texts;
        let declared = self.declared.get_or_insert_with(|| {
            let declares = |first: Lexeme| match first.token {
                Token::Name => texts.slice(first.span) == "let",
                token => token == Token::Unit || token.starts_node(),
            };
            let pairs = self.lexemes.windows(2).filter(|pair| declares(pair[0]));
            pairs.map(|pair| (Symbol(pair[1].value), pair[0].token == Token::Unit)).collect()
        });
        let [is_unit, is_value] =
            [true, false].map(|as_unit| declared.contains(&(Symbol(found.value), as_unit)));
        if !is_unit && !is_value {
            let (message, help) =
                (format!("there is no unit `{word}`"), format!("declare it: `unit {word} : \"…\"`"));
            report!(self.report, UnknownUnit, found.span, message, help);
        }
        self.at += usize::from(is_unit || !is_value);
    }

    /// Takes the current token, and lets it wait.
    fn wait(&mut self, yard: &mut Yard, waiting: Waiting) -> Parsed<()> {
        yard.nesting += usize::from(waiting.nests());
        if yard.nesting > MAX_NESTING {
            return Err(self.too_deep());
        }
        yard.waiting.push((waiting, self.advance().span));
        Ok(())
    }

    pub(super) fn too_deep(&mut self) -> Failed {
        let message = format!("this is nested more than the limit of {MAX_NESTING} levels");
        report!(
            self.report,
            NestingLimit,
            self.current().span,
            message,
            "give a part of it a name with `let`"
        );
        Failed
    }

    /// The prefix, bracket or call that starts here.
    fn opener(&mut self) -> Parsed<Option<Waiting>> {
        let prefix = |op| Some(Waiting::Operator { op: Op::Unary(op), precedence: PREFIX });
        Ok(match (self.token(), self.ahead(1).token) {
            (MINUS | Token::Tilde, Token::Number) if self.ahead(2).token == Token::DotDot => None,
            (MINUS, Token::Arrow) => None,
            (MINUS | Token::Tilde, _) => prefix(Unary::Negate),
            (Token::Not, _) => prefix(Unary::Not),
            (Token::OpenBracket, _) => Some(Waiting::Bracket),
            (Token::Name | Token::Min | Token::Max, Token::OpenBracket) => Some(self.call()?),
            _ => None,
        })
    }

    fn call(&mut self) -> Parsed<Waiting> {
        let (name, span) = (self.text(self.current()), self.current().span);
        let Some(function) = FUNCTIONS.iter().find(|function| function.name == name) else {
            let names = || FUNCTIONS.iter().map(|function| function.name);
            let help = self.report.speller.suggest(name, names());
            let help = help
                .unwrap_or_else(|| format!("the functions are {}", names().collect::<Vec<_>>().join(", ")));
            report!(self.report, BadCall, span, format!("there is no function `{name}`"), help);
            return Err(Failed);
        };
        let first_op = self.tree.ops.len();
        if let Op::Sum = function.op {
            self.emit(Op::SumStart { length: 0 }, span);
        }
        Ok(Waiting::Call { function, arguments: 0, first_op })
    }

    /// Takes postfixes and closing brackets, and says whether another operand must follow.
    fn after_operand(&mut self, yard: &mut Yard, stops_after_bracket: bool) -> Parsed<bool> {
        while !(stops_after_bracket && yard.waiting.is_empty()) {
            if self.take(Token::Percent) {
                self.emit(Op::Percent, self.previous().span);
                continue;
            }
            let ends_flow = (self.token(), self.ahead(1).token) == (MINUS, Token::Arrow);
            let operator = infix(self.token()).or_else(|| infix(self.misspelled_operator()?));
            if let Some((op, precedence)) = operator.filter(|_| !ends_flow) {
                self.release(yard, precedence + u8::from(precedence == POWER));
                return self.wait(yard, Waiting::Operator { op, precedence }).map(|()| true);
            }
            self.release(yard, 0);
            match (yard.waiting.last_mut(), self.token()) {
                (None, _) => break,
                (Some((Waiting::Call { arguments, .. }, _)), Token::Comma) => {
                    *arguments += 1;
                    self.advance();
                    return Ok(true);
                }
                (Some(&mut (waiting, start)), Token::CloseBracket) => {
                    self.advance();
                    yard.pop();
                    if let Waiting::Call { function, arguments, first_op } = waiting {
                        self.finish_call(function, arguments + 1, first_op, self.since(start))?;
                    }
                }
                _ => return Err(self.expected("`)`")),
            }
        }
        Ok(false)
    }

    /// Emits the waiting operators that bind at least this tightly.
    fn release(&mut self, yard: &mut Yard, least: u8) {
        while let Some(&(Waiting::Operator { op, precedence }, span)) = yard.waiting.last()
            && precedence >= least
        {
            self.emit(op, span);
            yard.pop();
        }
    }

    fn finish_call(
        &mut self,
        function: &Function,
        arguments: usize,
        first_op: usize,
        span: Span,
    ) -> Parsed<()> {
        let Function { name, op, arity, usage } = *function;
        if arguments < arity || (arguments > arity && !matches!(op, Op::Binary(_))) {
            let message =
                format!("`{name}` has too {} arguments", if arguments < arity { "few" } else { "many" });
            report!(self.report, BadCall, span, message, format!("write `{name}({usage})`"));
            return Err(Failed);
        }
        if let Op::Sum = op {
            self.tree.ops[first_op] =
                (Op::SumStart { length: (self.tree.ops.len() - first_op - 1) as u32 }, span);
        }
        for _ in arity..=arguments {
            self.emit(op, span);
        }
        Ok(())
    }

    fn operand(&mut self, in_edge: bool) -> Parsed<()> {
        let (found, next) = (self.current(), self.ahead(1).token);
        let op = match found.token {
            Token::Number if matches!(next, Token::DotDot | Token::Dice) => return self.range(),
            MINUS | Token::Tilde if next == Token::Number => return self.range(),
            Token::Number => {
                self.number();
                return Ok(());
            }
            Token::Name => return self.read(),
            token if token.is_reserved() && self.misused.contains(&Symbol(found.value)) => {
                return self.read();
            }
            Token::True => Op::Whole(1),
            Token::False => Op::Whole(0),
            Token::Modifier(Modifiers::ALL) => Op::All,
            Token::Active if in_edge && !matches!(next, Token::Name | Token::OpenBracket) => Op::OriginActive,
            Token::Active => {
                self.advance();
                let path = self.path("the name of a node")?;
                self.emit(Op::Active(path), self.since(found.span));
                return Ok(());
            }
            Token::Operator(Binary::Add | Binary::Subtract | Binary::Power) => {
                return Err(self.expected("a value"));
            }
            Token::Operator(_) | Token::Equals if in_edge => {
                self.emit(Op::Origin, found.span);
                return Ok(());
            }
            Token::Dice => return Err(self.expected("a value")),
            _ => return self.read(),
        };
        self.advance();
        self.emit(op, found.span);
        Ok(())
    }

    pub(super) fn read(&mut self) -> Parsed<()> {
        let path = self.path("a value")?;
        self.emit(Op::Read(path), self.tree.span(path));
        Ok(())
    }

    pub(super) fn literal(&self, number: Lexeme) -> Value {
        let text = self.text(number);
        let whole = text.parse::<i64>().ok().map(Value::from);
        whole.or_else(|| Value::parse(&text.replace('_', ""))).expect("the lexer passes only numbers")
    }

    pub(super) fn number(&mut self) {
        let lexeme = self.advance();
        let value = self.literal(lexeme);
        let op = value.as_whole().map(Op::Whole).unwrap_or_else(|| {
            self.tree.numbers.push(value);
            Op::Number(self.tree.numbers.len() as u32 - 1)
        });
        self.emit(op, lexeme.span);
    }

    /// `a..b` or `n dice`.
    fn range(&mut self) -> Parsed<()> {
        let start = self.current().span;
        let first = self.range_end()?;
        let is_dice = self.advance().token == Token::Dice;
        let (low, high) = if is_dice { (1, first) } else { (first, self.range_end()?) };
        let span = self.since(start);
        if is_dice && low > high {
            report!(self.report, BadRange, span, "a die needs at least 1 side");
        } else if low > high {
            report!(
                self.report,
                BadRange,
                span,
                "this range runs backwards",
                format!("write `{high}..{low}`")
            );
        }
        for op in [Op::Whole(low), Op::Whole(high), Op::Between] {
            self.emit(op, span);
        }
        Ok(())
    }

    fn range_end(&mut self) -> Parsed<i64> {
        let is_negative = self.take(MINUS) || self.take(Token::Tilde);
        let found = self.current();
        let value = self.take(Token::Number).then(|| self.literal(found));
        let value = value.map(|value| if is_negative { value.unary(Unary::Negate) } else { value });
        value.and_then(Value::as_whole).ok_or_else(|| {
            let message = "`a..b` and `n dice` take plain whole numbers of at most 64 bits";
            report!(self.report, BadRange, found.span, message, "`roll(n, sides)` takes any expression");
            Failed
        })
    }
}
