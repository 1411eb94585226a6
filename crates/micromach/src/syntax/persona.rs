//! A persona: lines of `[when test :] fire node …`, `[when test :] activate node …` and `let name = …`.

use std::cmp::Ordering;

use super::parser::{Failed, Parsed, Parser};
use super::token::Token;
use super::{Expression, Name, Path};
use crate::diagnostic::report;
use crate::graph::Span;

const OPENERS: [&str; 4] = ["when", "fire", "activate", "let"];

#[derive(Default)]
pub(crate) struct Persona {
    /// Each stands for its expression, so it may read the names that a rule gives.
    pub lets: Vec<(Name, Expression)>,
    pub rules: Vec<Rule>,
}

pub(crate) struct Rule {
    pub is_activation: bool,
    pub is_max: bool,
    pub best: Option<Ordering>,
    /// One as it is parsed. Once it is written out, one for each member of the families that it names.
    pub clauses: Vec<Clause>,
    pub span: Span,
}

#[derive(Clone)]
pub(crate) struct Clause {
    pub node: Path,
    pub arguments: Option<Vec<Given>>,
    pub when: Option<Expression>,
    pub filters: Vec<Expression>,
    pub times: Option<Expression>,
    pub key: Option<Expression>,
    /// These two are known once it is written out.
    pub labels: Vec<Label>,
    pub when_reads_subscript: bool,
}

/// An argument.
#[derive(Clone, Copy)]
pub(crate) enum Given {
    Value(Expression),
    /// The persona chooses it, from the pool at this path if one is written.
    Open(Option<Path>),
}

/// A name or a number that a rule has for an argument, or for an instance on the way to that or to its node.
#[derive(Clone, Copy)]
pub(crate) struct Label {
    pub parameter: Option<usize>,
    /// How many instance pools enclose the instance; `None` for the argument itself.
    pub depth: Option<u32>,
    pub name: Option<Name>,
    pub number: Option<u64>,
}

impl Parser<'_, '_> {
    pub(super) fn persona(&mut self) {
        while self.token() != Token::End {
            let start = self.at;
            if self.persona_line().is_err() {
                self.at = self.at.max(start + 1);
                while self.token() != Token::End && !(self.current().starts_line && self.opens_line()) {
                    self.at += 1;
                }
                if self.text(self.lexemes[start]) == "let" {
                    self.doubt_since(start);
                }
            }
        }
    }

    fn opens_line(&self) -> bool {
        OPENERS.contains(&self.word_ahead(0))
    }

    fn persona_line(&mut self) -> Parsed<()> {
        match self.take_word("let") {
            true => self.persona_let()?,
            false => self.rule().map(|rule| self.tree.persona.rules.push(rule))?,
        }
        if self.current().starts_line { Ok(()) } else { Err(self.unexpected("the end of the line")) }
    }

    fn persona_let(&mut self) -> Parsed<()> {
        let name = self.name("a name for the `let`")?;
        self.expect(Token::Equals, "`=`")?;
        let body = self.expression_of_line()?;
        if self.tree.persona.lets.iter().any(|(other, _)| other.symbol == name.symbol) {
            let message = format!("`{}` is declared twice", self.tree.word(name));
            report!(self.report, DeclaredTwice, name.span, message);
        }
        self.tree.persona.lets.push((name, body));
        Ok(())
    }

    /// An expression, which does not take the first word of the next rule for a name.
    fn expression_of_line(&mut self) -> Parsed<Expression> {
        self.refuse_next_rule("a value")?;
        self.expression(false)
    }

    fn refuse_next_rule(&mut self, wanted: &str) -> Parsed<()> {
        if self.current().starts_line && self.opens_line() { Err(self.expected(wanted)) } else { Ok(()) }
    }

    fn rule(&mut self) -> Parsed<Rule> {
        let start = self.current().span;
        let when = self.take_word("when").then(|| self.expression_of_line()).transpose()?;
        if when.is_some() {
            self.expect(Token::Colon, "`:`")?;
        }
        let is_activation = self.take_word("activate");
        if !is_activation && !self.take_word("fire") {
            return Err(self.no_verb(when.is_some()));
        }
        self.refuse_next_rule("a `user` node")?;
        let node = self.path("a `user` node")?;
        let has_arguments = self.token() == Token::OpenBracket && self.touches_previous(0);
        let arguments = has_arguments.then(|| self.arguments()).transpose()?;
        let arguments = arguments.map(|all| all.iter().map(|it| Given::Value(it.expression)).collect());
        let (filters, times, key, labels, when_reads_subscript) = Default::default();
        let mut clause = Clause { node, arguments, when, filters, times, key, labels, when_reads_subscript };
        let mut rule = Rule { is_activation, is_max: false, best: None, clauses: Vec::new(), span: start };
        while self.rule_option(&mut rule, &mut clause)? {}
        Ok(Rule { clauses: vec![clause], span: self.since(start), ..rule })
    }

    /// Takes one of the things that may follow the node, in any order, and tells whether there was one.
    fn rule_option(&mut self, rule: &mut Rule, clause: &mut Clause) -> Parsed<bool> {
        let (found, word) = (self.current(), self.word_ahead(0));
        let is_call = self.ahead(1).token == Token::OpenBracket && self.touches_previous(1);
        let has_times = rule.is_max || clause.times.is_some();
        match word {
            "least" | "greatest" if rule.best.is_none() => {
                self.advance();
                rule.best = Some(if word == "least" { Ordering::Less } else { Ordering::Greater });
                clause.key = Some(self.expression_of_line()?);
            }
            "if" if !is_call => {
                self.advance();
                clause.filters.push(self.expression_of_line()?);
            }
            "least" | "greatest" => return Ok(false),
            _ if found.starts_line || has_times || self.opens_line() => return Ok(false),
            _ if !matches!(found.token, Token::Number | Token::Name | Token::Min | Token::Max)
                && !matches!(found.token, Token::OpenBracket | Token::OpenSquare) =>
            {
                return Ok(false);
            }
            _ if rule.is_activation => {
                let help = "a step asks a node only once; to repeat it, write `fire`";
                report!(self.report, Syntax, found.span, "`activate` takes no number of times", help);
                return Err(Failed);
            }
            _ if found.token == Token::Max && !is_call => {
                self.advance();
                rule.is_max = true;
            }
            _ => clause.times = Some(self.expression(false)?),
        }
        Ok(true)
    }

    #[cold]
    fn no_verb(&mut self, has_when: bool) -> Failed {
        let (found, word) = (self.current(), self.word_ahead(0));
        if word.is_empty() || (has_when && found.starts_line) {
            let wanted = if has_when { "`fire` or `activate`" } else { "`when`, `fire` or `activate`" };
            return if has_when { self.expected(wanted) } else { self.unexpected(wanted) };
        }
        let words = if has_when { &OPENERS[1..3] } else { &OPENERS[..] };
        let help = self.report.speller.suggest(word, words.iter().copied().filter(|&it| it != word));
        let help = help.unwrap_or_else(|| "write `fire buy`, or `when gold > 100 : fire buy`".into());
        report!(self.report, Syntax, found.span, format!("a persona cannot `{word}`"), help);
        Failed
    }
}
