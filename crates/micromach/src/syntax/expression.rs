//! Expressions, by the shunting-yard method.

use smallvec::SmallVec;

use super::functions::BUILTINS;
use super::loops::IN;
use super::parser::{Failed, Parsed, Parser};
use super::token::{Lexeme, MINUS, Token};
use super::{Builtin, Expression, Fold, MAX_NESTING, Modifiers, NodeKind, Op, Symbol};
use crate::diagnostic::{Advice, report};
use crate::graph::Span;
use crate::number::{Binary, Unary, Value};

const PREFIX: u8 = 6;
const POWER: u8 = 7;

#[derive(Clone, Copy)]
enum Callee {
    Builtin(&'static Builtin),
    Declared(Symbol),
}

/// What waits for the operand that is being read.
#[derive(Clone, Copy)]
enum Waiting {
    Operator {
        op: Op,
        precedence: u8,
    },
    Bracket,
    Call {
        callee: Callee,
        arguments: usize,
        first_op: usize,
    },
    List {
        items: u32,
    },
    /// The subscript after a list.
    Item {
        items: u32,
    },
}

/// Where an expression stands, which decides what it may leave out or add.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Setting {
    Plain,
    /// The value of the edge's origin may be left out.
    Edge,
    /// As in any edge, and a unit's name may follow a number.
    Rate,
    /// An end of a loop's range, so `..` ends it.
    Bound,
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

    pub(super) fn bound(&mut self) -> Parsed<Expression> {
        self.expression_in(Setting::Bound)
    }

    fn expression_in(&mut self, setting: Setting) -> Parsed<Expression> {
        let (start, first) = (self.current().span, self.pending.len());
        self.phrase(NodeKind::Expression, |parser| parser.operations(setting, false))?;
        Ok(self.expression_since(first, start))
    }

    /// An expression in brackets, and nothing after them.
    pub(super) fn bracketed(&mut self) -> Parsed<()> {
        self.operations(Setting::Plain, true)
    }

    pub(super) fn expression_since(&mut self, first_op: usize, start: Span) -> Expression {
        let span = self.since(start);
        self.tree.add_expression(self.pending.drain(first_op..), span)
    }

    pub(super) fn emit(&mut self, op: Op, span: Span) {
        self.pending.push((op, span));
    }

    fn operations(&mut self, setting: Setting, stops_after_bracket: bool) -> Parsed<()> {
        let mut yard = Yard::default();
        loop {
            while let Some(waiting) = self.opener(setting)? {
                self.wait(&mut yard, waiting)?;
                self.at += usize::from(matches!(waiting, Waiting::Call { .. }));
            }
            match self.starts_fold() {
                Some(op) => self.nested(|parser| parser.fold(op, setting))?,
                None => self.operand(setting)?,
            }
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
        self.tree.units_in_rates.extend(is_unit.then(|| super::Name::new(Symbol(found.value), found.span)));
        if is_unit || !is_value {
            self.take_mention();
        }
    }

    fn take_mention(&mut self) -> Lexeme {
        self.open(NodeKind::Mention);
        let name = self.advance();
        self.close();
        name
    }

    /// Takes the current token, and lets it wait.
    fn wait(&mut self, yard: &mut Yard, waiting: Waiting) -> Parsed<()> {
        yard.nesting += usize::from(waiting.nests());
        if yard.nesting > MAX_NESTING {
            return Err(self.too_deep());
        }
        match waiting {
            Waiting::Operator { .. } | Waiting::Item { .. } => {}
            Waiting::Bracket => self.open(NodeKind::Brackets),
            Waiting::Call { .. } => self.open(NodeKind::Call),
            Waiting::List { .. } => self.open(NodeKind::List),
        }
        let taken = if let Waiting::Call { .. } = waiting { self.take_mention() } else { self.advance() };
        yard.waiting.push((waiting, taken.span));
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
    fn opener(&mut self, setting: Setting) -> Parsed<Option<Waiting>> {
        let prefix = |op| Some(Waiting::Operator { op: Op::Unary(op), precedence: PREFIX });
        Ok(match (self.token(), self.ahead(1).token) {
            (MINUS | Token::Tilde, Token::Number)
                if self.ahead(2).token == Token::DotDot && setting != Setting::Bound =>
            {
                None
            }
            (MINUS, Token::Arrow) => None,
            (MINUS | Token::Tilde, _) => prefix(Unary::Negate),
            (Token::Not, _) => prefix(Unary::Not),
            (Token::OpenBracket, _) => Some(Waiting::Bracket),
            (Token::OpenSquare, _) => Some(Waiting::List { items: 1 }),
            (Token::Name | Token::Min | Token::Max, Token::OpenBracket) if self.starts_fold().is_none() => {
                Some(self.call()?)
            }
            _ => None,
        })
    }

    /// The operator of a fold over a loop, if one starts here.
    fn starts_fold(&self) -> Option<Binary> {
        let has_loop = self.ahead(1).token == Token::OpenBracket && self.ahead(3).token == IN;
        let builtin = has_loop.then(|| Builtin::named(self.word_ahead(0)))??;
        if let Op::Fold(op) = builtin.op { Some(op) } else { None }
    }

    fn fold(&mut self, op: Binary, setting: Setting) -> Parsed<()> {
        self.open(NodeKind::Fold);
        let start = self.take_mention().span;
        self.advance();
        let each = self.loop_heading()?;
        self.expect(Token::Colon, "`:` and what each gives")?;
        let body = self.expression_in(setting)?;
        self.expect(Token::CloseBracket, "`)`")?;
        self.close();
        self.emit(Op::Loop(self.tree.folds.len() as u32), self.since(start));
        self.tree.folds.push(Fold { op, each, body });
        Ok(())
    }

    fn call(&mut self) -> Parsed<Waiting> {
        let (found, texts, first_op) = (self.current(), self.report.texts, self.pending.len());
        let functions = self.functions.get_or_insert_with(|| {
            let declares = |three: &&[Lexeme]| {
                three[2].token == Token::OpenBracket && texts.slice(three[0].span) == "let"
            };
            self.lexemes.windows(3).filter(declares).map(|three| Symbol(three[1].value)).collect()
        });
        // Another part of the model may declare it, even in place of one of the language's.
        if functions.contains(&Symbol(found.value)) || self.report.is_of_part {
            return Ok(Waiting::Call {
                callee: Callee::Declared(Symbol(found.value)),
                arguments: 0,
                first_op,
            });
        }
        let name = texts.slice(found.span);
        let Some(builtin) = Builtin::named(name) else {
            report!(self.report, BadCall, found.span, format!("there is no function `{name}`"), {
                let builtins = || BUILTINS.iter().map(|builtin| builtin.name);
                let mut declared: Vec<_> =
                    functions.iter().map(|&symbol| &**self.tree.words.text(symbol)).collect();
                declared.sort_unstable();
                (self.report.speller.suggest(name, builtins().chain(declared))).unwrap_or_else(|| {
                    format!("the functions are {}", builtins().collect::<Vec<_>>().join(", ")).into()
                })
            });
            return Err(Failed);
        };
        if let Op::Fold(_) = builtin.op {
            self.emit(Op::FoldStart { length: 0 }, found.span);
        }
        Ok(Waiting::Call { callee: Callee::Builtin(builtin), arguments: 0, first_op })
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
                (Some((Waiting::List { items }, _)), Token::Comma) => {
                    *items += 1;
                    self.advance();
                    return Ok(true);
                }
                (Some(&mut (Waiting::List { items }, start)), Token::CloseSquare) => {
                    self.advance();
                    self.expect(Token::OpenSquare, "an index such as `[0]`")?;
                    yard.waiting.pop();
                    yard.waiting.push((Waiting::Item { items }, start));
                    return Ok(true);
                }
                (Some((Waiting::List { .. }, _)), _) => return Err(self.expected("`,` or `]`")),
                (Some(&mut (Waiting::Item { items }, start)), _) => {
                    self.expect(Token::CloseSquare, "`]`")?;
                    self.close();
                    yard.pop();
                    self.emit(Op::List(items), self.since(start));
                }
                (Some(&mut (waiting, start)), Token::CloseBracket) => {
                    self.advance();
                    self.close();
                    yard.pop();
                    if let Waiting::Call { callee, arguments, first_op } = waiting {
                        self.finish_call(callee, arguments + 1, first_op, self.since(start))?;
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

    fn finish_call(&mut self, callee: Callee, arguments: usize, first_op: usize, span: Span) -> Parsed<()> {
        let (op, times) = match callee {
            Callee::Declared(name) => (Op::Call { name, arguments: arguments as u32 }, Ok(1)),
            Callee::Builtin(builtin) => (builtin.op, builtin.applications(arguments, span)),
        };
        if let Op::Fold(_) = op {
            self.pending[first_op] =
                (Op::FoldStart { length: (self.pending.len() - first_op - 1) as u32 }, span);
        }
        match times {
            Ok(times) => self.pending.extend(std::iter::repeat_n((op, span), times)),
            Err(flaw) => {
                self.report.add(&flaw);
                return Err(Failed);
            }
        }
        Ok(())
    }

    /// Whether a string stands where a word can, so that it is no message with nothing before it.
    fn is_word_in_quotes(&self) -> bool {
        let compares = |token| matches!(token, Token::Operator(Binary::Equal | Binary::NotEqual));
        let (previous, next) = (self.previous().token, self.ahead(1).token);
        compares(previous) || compares(next) || matches!(previous, Token::Equals | Token::OpenSquare)
    }

    /// The current word or string, as a table would have it.
    pub(super) fn table_word(&mut self) -> Op {
        let found = self.current();
        let text =
            if found.token == Token::String { &self.strings[found.value as usize] } else { self.text(found) };
        Op::Word(self.tree.words.intern(&crate::sheet::word(text)))
    }

    fn operand(&mut self, setting: Setting) -> Parsed<()> {
        let (found, next) = (self.current(), self.ahead(1).token);
        let in_edge = matches!(setting, Setting::Edge | Setting::Rate);
        let op = match found.token {
            Token::Number if next == Token::Dice || (next == Token::DotDot && setting != Setting::Bound) => {
                return self.range();
            }
            MINUS | Token::Tilde if next == Token::Number => return self.range(),
            Token::String if self.is_word_in_quotes() => self.table_word(),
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
        let span = self.tree.span(path);
        if self.token() == Token::OpenBracket
            && self.touches_previous(0)
            && self.tree.segments(path).len() > 1
        {
            let help = "call it in its definition, in a `let` that is marked `out`";
            report!(self.report, BadCall, span, "a function cannot be called through a path", help);
            return Err(Failed);
        }
        self.emit(Op::Read(path), span);
        Ok(())
    }

    pub(super) fn literal(&self, number: Lexeme) -> Value {
        let text = self.text(number);
        let whole = text.parse::<i64>().ok().map(Value::from);
        whole.or_else(|| Value::parse(&text.replace('_', ""))).expect("the lexer passes only numbers")
    }

    pub(super) fn number(&mut self) {
        let lexeme = self.advance();
        let op = self.tree.literal(self.literal(lexeme));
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
                Advice::write(span, &format!("{high}..{low}"))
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
