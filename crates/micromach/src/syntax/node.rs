//! Nodes: their modifiers and options.

use smallvec::SmallVec;

use super::parser::{Failed, Parsed, Parser};
use super::token::{Lexeme, MINUS, SLASH, STAR, Token};
use super::{
    Action, Expression, Instantiation, MAX_NESTING, MemberKind, Modifiers, Move, Node, NodeKind, Op, Options,
    Rows, Statement, Units, join,
};
use crate::diagnostic::{Advice, report};
use crate::graph::{Kind, Span};
use crate::hash::chain;
use crate::number::Unary;

const WHEN: Modifiers =
    Modifiers::PASSIVE.union(Modifiers::USER).union(Modifiers::AUTO).union(Modifiers::START);
const DIRECTION: Modifiers = Modifiers::PULL.union(Modifiers::PUSH);
const AMOUNT: Modifiers = Modifiers::ANY.union(Modifiers::ALL);

/// The modifiers that a kind overrules, and why. A `ref` has no kind.
fn overruled(kind: Option<Kind>) -> (Modifiers, &'static str) {
    match kind {
        Some(Kind::Pool) => (Modifiers::empty(), ""),
        Some(Kind::Choice) => (WHEN | DIRECTION | AMOUNT, "only an action changes a choice"),
        Some(Kind::Action) => (DIRECTION | AMOUNT, "an action has no flows of its own to work"),
        Some(Kind::Source) => (Modifiers::PULL, "a source always pushes"),
        Some(Kind::Drain) => (Modifiers::PUSH, "a drain always pulls"),
        Some(Kind::Gate) => (Modifiers::PUSH, "a gate always pulls"),
        Some(Kind::Delay) => (Modifiers::PUSH, "a delay always pulls"),
        Some(Kind::Converter) => (Modifiers::PUSH | Modifiers::ANY, "a converter always pulls all"),
        None => (WHEN | DIRECTION | AMOUNT, "a `ref` acts as the node that it is bound to"),
    }
}

/// The kind that a modifier or option is for, if it is for one only.
fn only_for(word: &str) -> Option<(Kind, &'static str)> {
    match word {
        "at" | "min" | "max" | "add" | "real" => Some((Kind::Pool, "pools")),
        "by" => Some((Kind::Delay, "delays")),
        "from" | "to" | "instant" => Some((Kind::Converter, "converters")),
        "random" => Some((Kind::Gate, "gates")),
        _ => None,
    }
}

impl<'a> Parser<'a, '_> {
    pub(super) fn modifier_named(word: &str) -> Modifiers {
        match word {
            "instant" => Modifiers::INSTANT,
            "random" => Modifiers::RANDOM,
            _ => Modifiers::REAL,
        }
    }

    /// The current word as a modifier, if it is `instant`, `random` or `real` and a node follows.
    pub(super) fn soft_modifier(&self) -> Option<Modifiers> {
        let is_soft = |count| matches!(self.word_ahead(count), "instant" | "random");
        let leads_node = |count| self.ahead(count).token.starts_node();
        let is_real = self.word_ahead(0) == "real" && leads_node(1);
        (is_real || (is_soft(0) && (leads_node(1) || (is_soft(1) && leads_node(2)))))
            .then(|| Self::modifier_named(self.word_ahead(0)))
    }

    pub(super) fn node(&mut self) -> Parsed<()> {
        let (start, mut written) = (self.at, SmallVec::<[(Modifiers, Lexeme); 4]>::new());
        self.open(NodeKind::Node);
        self.open(NodeKind::Modifiers);
        let kind = loop {
            match (self.token(), self.soft_modifier(), self.word_ahead(0)) {
                (Token::Modifier(modifier), ..) | (_, Some(modifier), _) => {
                    written.push((modifier, self.advance()))
                }
                (Token::Kind(kind), ..) => break Some(kind),
                (Token::Ref, ..) => break None,
                (.., "real") => written.push((Modifiers::REAL, self.advance())),
                (.., "timer") => break Some(Kind::Pool),
                (.., "choice") => break Some(Kind::Choice),
                (.., "action") => break Some(Kind::Action),
                (.., "let") => return self.marked_let(&written),
                _ if self.misspelled_statement_word().is_some() && self.token() != Token::Name => {}
                _ => {
                    return Err(
                        self.expected("`pool`, `source`, `drain`, `gate`, `converter`, `delay` or `action`")
                    );
                }
            }
        };
        self.close();
        let is_timer = self.word_ahead(0) == "timer";
        let keyword = self.advance().span;
        let modifiers = self.modifiers_in_force(kind, &written);
        if is_timer && modifiers.contains(Modifiers::REAL) {
            report!(
                self.report,
                MisplacedOption,
                keyword,
                "a timer counts whole steps, so it cannot be `real`"
            );
        }
        let name = self.declared_name("a name")?;
        let mut options = Options::default();
        let outcome = match kind {
            Some(Kind::Choice) => self.choice_options(&mut options),
            Some(Kind::Action) => {
                let action = options.action.insert(Box::<Action>::default());
                if self.action(action).is_err() {
                    action.is_broken = true;
                    self.recover_past_block(start);
                }
                Ok(())
            }
            _ => self.options(kind, &mut options),
        };
        let was = options.was.filter(|_| kind.is_some());
        let node = kind.map(|kind| MemberKind::Node(Box::new(Node { kind, modifiers, is_timer, options })));
        self.push_member(name, node.unwrap_or(MemberKind::Ref));
        if let Some(was) = was {
            let (from, to) = (self.tree.path_of(&[was]), self.tree.path_of(&[name]));
            self.tree.statements.push(Statement::Move(Move { from, to }));
        }
        outcome
    }

    fn marked_let(&mut self, written: &[(Modifiers, Lexeme)]) -> Parsed<()> {
        self.close();
        self.reopen_as(NodeKind::Let);
        for &(_, lexeme) in written.iter().filter(|&&(modifier, _)| !Modifiers::INOUT.contains(modifier)) {
            let message = format!("a `let` cannot be `{}`", self.text(lexeme));
            report!(self.report, MisplacedOption, lexeme.span, message, "it can be `in`, `out` or `inout`");
        }
        self.let_statement(written.iter().map(|&(modifier, _)| modifier & Modifiers::INOUT).collect())
    }

    fn choice_options(&mut self, options: &mut Options) -> Parsed<()> {
        while let Some(word) = self.option_word(Some(Kind::Choice)) {
            self.open(NodeKind::Option);
            let span = self.advance().span;
            match word {
                "of" if options.rows.is_none() => options.rows = Some(Rows::Named(self.mention("a table")?)),
                "at" if options.at.is_none() => {
                    options.at = Some(self.phrase(NodeKind::Expression, Self::key)?)
                }
                "was" if options.was.is_none() => self.option(word, options)?,
                _ => {
                    let message = "a choice has one `of`, and at most one `at` and one `was`";
                    report!(self.report, MisplacedOption, span, message);
                    return Err(Failed);
                }
            }
            self.close();
        }
        if options.rows.is_none() { Err(self.expected("`of` and a table")) } else { Ok(()) }
    }

    /// The key after a choice's `at`. A name may also be that of a loop's row.
    fn key(&mut self) -> Parsed<Expression> {
        let (found, first) = (self.current(), self.pending.len());
        if found.token == Token::String || found.token.is_reserved() {
            let word = self.table_word();
            self.emit(word, found.span);
            self.advance();
        } else {
            let path = self.path("the key of a row")?;
            self.emit(Op::Read(path), self.tree.span(path));
        }
        Ok(self.expression_since(first, found.span))
    }

    fn modifiers_in_force(&mut self, kind: Option<Kind>, written: &[(Modifiers, Lexeme)]) -> Modifiers {
        let (ignored, reason) = overruled(kind);
        let mut seen = SmallVec::<[(Modifiers, Lexeme); 4]>::new();
        for &(modifier, lexeme) in written {
            let word = self.text(lexeme);
            let group = [WHEN, DIRECTION, AMOUNT, Modifiers::INOUT]
                .into_iter()
                .find(|group| group.contains(modifier));
            let rival = seen.iter().find(|(earlier, _)| group.unwrap_or(modifier).contains(*earlier));
            match rival {
                Some(&(earlier, _)) if earlier == modifier => {}
                Some(&(_, earlier)) => {
                    let message = format!("a node cannot be both `{}` and `{word}`", self.text(earlier));
                    let both = join(earlier.span, lexeme.span);
                    let help = match group == Some(Modifiers::INOUT) {
                        true => Advice::write(both, "inout")
                            .exact_if(self.report.texts.slice(both).split_whitespace().count() == 2),
                        false => "keep one of them".into(),
                    };
                    report!(self.report, ConflictingModifiers, lexeme.span, message, help);
                }
                None if !self.fits(word, lexeme, kind) => {}
                None => {
                    if ignored.contains(modifier) {
                        let message = format!("`{word}` is ignored: {reason}");
                        report!(self.report, IgnoredModifier, lexeme.span, message, Advice::leave_out());
                    }
                    seen.push((modifier, lexeme));
                }
            }
        }
        seen.iter().map(|&(modifier, _)| modifier).collect::<Modifiers>() - ignored
    }

    /// Reports a modifier or option that is not for this kind.
    fn fits(&mut self, word: &str, lexeme: Lexeme, kind: Option<Kind>) -> bool {
        let Some((_, kinds)) = only_for(word).filter(|&(only, _)| Some(only) != kind) else { return true };
        report!(self.report, MisplacedOption, lexeme.span, format!("`{word}` is only for {kinds}"));
        false
    }

    fn options(&mut self, kind: Option<Kind>, options: &mut Options) -> Parsed<()> {
        let mut seen = SmallVec::<[&str; 8]>::new();
        while let Some(word) = self.option_word(kind) {
            self.open(NodeKind::Option);
            let lexeme = self.advance();
            let is_repeated = seen.contains(&word);
            if is_repeated {
                report!(
                    self.report,
                    RepeatedOption,
                    lexeme.span,
                    format!("`{word}` is given twice"),
                    "keep one"
                );
            } else {
                seen.push(word);
            }
            match self.fits(word, lexeme, kind) && !is_repeated {
                true => self.option(word, options)?,
                false => self.option(word, &mut Options::default())?,
            }
            self.close();
        }
        let next = self.current();
        if kind == Some(Kind::Pool) && seen.is_empty() && matches!(next.token, Token::Equals | Token::Number)
        {
            let amount = if next.token == Token::Number { next } else { self.ahead(1) };
            let help =
                format!("write `at {}`", if amount.token == Token::Number { self.text(amount) } else { "…" });
            let help = match next.token {
                Token::Number => Advice::replacing(help, Span { end: next.span.start, ..next.span }, "at "),
                _ => Advice::replacing(help, next.span, self.set_apart("at")),
            };
            report!(self.report, Syntax, next.span, "a pool's first amount follows `at`", help);
            return Err(Failed);
        }
        Ok(())
    }

    fn option_word(&mut self, kind: Option<Kind>) -> Option<&'a str> {
        let (next, third) = (self.ahead(1).token, self.ahead(2).token);
        match self.word_ahead(0) {
            _ if self.token().starts_option() => {
                let is_misused = next.continues_edge() && (next != MINUS || third == Token::Arrow);
                (!is_misused).then(|| self.text(self.current()))
            }
            "by" if matches!(next, Token::Number | Token::Name | Token::OpenBracket | Token::Tilde) => {
                Some("by")
            }
            "by" if next == MINUS && third != Token::Arrow && kind == Some(Kind::Delay) => Some("by"),
            "was" if next == Token::Name => Some("was"),
            _ => self.misspelled_option_word(),
        }
    }

    fn option(&mut self, word: &str, options: &mut Options) -> Parsed<()> {
        match word {
            "at" => options.at = Some(self.quantity(word)?),
            "min" => options.min = Some(self.quantity(word)?),
            "max" => options.max = Some(self.quantity(word)?),
            "by" => options.by = Some(self.quantity(word)?),
            "add" => options.add = Some(self.expression(false)?),
            "was" => options.was = Some(self.declared_name("the node's old name")?),
            _ => self.units(word, options)?,
        }
        Ok(())
    }

    /// A number, a path or an expression in brackets, with or without a sign.
    fn quantity(&mut self, option: &str) -> Parsed<Expression> {
        let (start, first) = (self.current().span, self.pending.len());
        self.open(NodeKind::Expression);
        let is_negative = self.take(MINUS) || self.take(Token::Tilde);
        let is_call = self.token().is_word() && self.ahead(1).token == Token::OpenBracket;
        match self.token() {
            Token::Number => self.number(),
            Token::OpenBracket => self.bracketed()?,
            _ if is_call => {}
            Token::Name => self.read()?,
            _ => return Err(self.expected("a number, a name or an expression in brackets")),
        }
        let next = self.current();
        if is_call || matches!(next.token, Token::Operator(_) | Token::Percent | Token::DotDot | Token::Dice)
        {
            let message = format!("an expression after `{option}` needs brackets");
            report!(self.report, Syntax, next.span, message, format!("write `{option} (…)`"));
            return Err(Failed);
        }
        if is_negative {
            self.emit(Op::Unary(Unary::Negate), start);
        }
        self.close();
        Ok(self.expression_since(first, start))
    }

    /// What follows `of`, `from` or `to`.
    fn units(&mut self, option: &str, options: &mut Options) -> Parsed<()> {
        let (first, units) = (self.at, options.units.get_or_insert_default());
        let mut fingerprints = vec![self.unit_formula(units)?];
        while option == "of" && self.take(Token::Comma) {
            fingerprints.push(self.unit_formula(units)?);
        }
        let written: String = self.lexemes[first..self.at].iter().map(|&lexeme| self.text(lexeme)).collect();
        let keyword = if option == "of" { "" } else { option };
        let parts = [&units.text, keyword, &written.replace(',', ", ")];
        units.text = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ").into();
        if option != "to" {
            units.taken.extend(&fingerprints);
        }
        if option != "from" {
            units.given.extend(&fingerprints);
        }
        if let (Some(&definition), "of", true) = (units.names.last(), option, self.at == first + 1) {
            options.of = Some(Instantiation { definition, arguments: self.arguments()? });
        }
        Ok(())
    }

    /// Gives the sum of a hash of each name times its power, so `a*b` is `b*a` and `a/b*b` is `a`.
    fn unit_formula(&mut self, units: &mut Units) -> Parsed<u64> {
        let (mut fingerprint, mut divides, mut brackets) = (0_u64, false, Vec::new());
        loop {
            while self.token() == Token::OpenBracket {
                if brackets.len() == MAX_NESTING {
                    return Err(self.too_deep());
                }
                self.advance();
                brackets.push(divides);
            }
            let name = self.mention("a unit or a definition")?;
            units.names.push(name);
            let hash = chain(0, name.symbol.0.into());
            fingerprint = fingerprint.wrapping_add(if divides { hash.wrapping_neg() } else { hash });
            while !brackets.is_empty() && self.take(Token::CloseBracket) {
                brackets.pop();
            }
            if !matches!(self.token(), STAR | SLASH) {
                return if brackets.is_empty() { Ok(fingerprint) } else { Err(self.expected("`)`")) };
            }
            divides = (self.advance().token == SLASH) != (brackets.last() == Some(&true));
        }
    }
}
