//! Reading MMT.

use micromach::tooling::number::{Unary, Value};

use super::{Place, ReplayError};
use crate::Amount;

/// A name, and where it is written.
#[derive(Clone, Copy, Debug)]
pub(super) struct Name<'a> {
    pub(super) text: &'a str,
    pub(super) line: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Transfer<'a> {
    pub(super) origin: Name<'a>,
    pub(super) target: Name<'a>,
    pub(super) amount: Amount,
}

/// What a trace says of one step or firing.
#[derive(Debug, Default)]
pub(super) struct Claim<'a> {
    /// Where it starts.
    pub(super) line: usize,
    /// The node, with its arguments if it has any.
    pub(super) fired: Option<Name<'a>>,
    pub(super) activated: Vec<Name<'a>>,
    pub(super) transfers: Vec<Transfer<'a>>,
    pub(super) triggered: Vec<Name<'a>>,
    pub(super) succeeded: Vec<Name<'a>>,
    /// What actions set, each with its value as written.
    pub(super) settings: Vec<(Name<'a>, String)>,
}

#[derive(Debug)]
pub(super) enum Entry<'a> {
    Transition(Claim<'a>),
    Set(Name<'a>, Amount),
    Violate(Name<'a>),
}

#[derive(Debug, Default)]
pub(super) struct Listing<'a> {
    pub(super) entries: Vec<Entry<'a>>,
    pub(super) seed: Option<u64>,
}

const PREFIX: &str = "MM:";

pub(super) fn parse(text: &str) -> Result<Listing<'_>, ReplayError> {
    let mut parser = Parser { listing: Listing::default(), open: None, rest: "", line: 0 };
    // With the prefix, the trace is mixed with what SPIN prints.
    let is_prefixed = text.lines().any(|line| uncommented(line).contains(PREFIX));
    for line in text.lines().map(uncommented) {
        parser.line += 1;
        for part in line.split(PREFIX).skip(is_prefixed.into()) {
            parser.rest = part.trim_start();
            while !parser.rest.is_empty() {
                parser.statement()?;
            }
        }
    }
    parser.close_step()?;
    Ok(parser.listing)
}

fn uncommented(line: &str) -> &str {
    line.split_once("//").map_or(line, |(before, _)| before)
}

struct Parser<'a> {
    listing: Listing<'a>,
    /// The step or firing that has begun.
    open: Option<Claim<'a>>,
    rest: &'a str,
    line: usize,
}

impl<'a> Parser<'a> {
    fn statement(&mut self) -> Result<(), ReplayError> {
        let first = self.name("a statement such as `a-1->b`, `step` or `violate name`")?;
        if self.eat("-") {
            let amount = self.amount("an amount, as in `a-1->b`", false)?;
            let target =
                if self.eat("->") { self.name("a node")? } else { return Err(self.expected("`->`")) };
            self.claim().transfers.extend(Value::from(amount).is_true().then_some(Transfer {
                origin: first,
                target,
                amount,
            }));
            return Ok(());
        }
        if self.eat("=") {
            let value = match self.rest.starts_with(|first: char| first == '-' || first.is_ascii_digit()) {
                true => self.amount("an amount", true)?.to_string(),
                false => self.name("an amount or a key")?.text.to_owned(),
            };
            self.claim().settings.push((first, value));
            return Ok(());
        }
        match first.text {
            "activate" | "trigger" | "did" => self.mention(first.text)?,
            "step" => {
                self.claim();
                self.close_step()?;
            }
            "fired" => match self.open.take().filter(|claim| claim.fired.is_some()) {
                Some(claim) => self.listing.entries.push(Entry::Transition(claim)),
                None => return Err(self.error("`fired` has no `fire` before it".into())),
            },
            "fire" | "set" if self.open.is_some() => {
                return Err(self.error(format!("`{}` comes between steps, and not within one", first.text)));
            }
            "fire" => self.claim().fired = Some(self.call()?),
            "set" => {
                let entry = Entry::Set(self.name("a pool")?, self.amount("an amount", true)?);
                self.listing.entries.push(entry);
            }
            "violate" => {
                let assertion = self.name("an assertion")?;
                self.close_step()?;
                self.listing.entries.push(Entry::Violate(assertion));
            }
            "seed" => self.listing.seed = Some(self.number("a seed")?),
            // MM AiR prints each state as well.
            "state" if self.rest.starts_with('(') => self.rest = "",
            other => {
                let known = "`a-1->b`, `step`, `trigger`, `did`, `violate`, `activate`, `fire`, `fired`, `set` and `seed`";
                return Err(self.error(format!("`{}` is not MMT, which has {known}", shortened(other))));
            }
        }
        Ok(())
    }

    fn mention(&mut self, keyword: &str) -> Result<(), ReplayError> {
        let node = self.name("a node")?;
        match self.claim() {
            claim if keyword == "trigger" => claim.triggered.push(node),
            claim if keyword == "did" => claim.succeeded.push(node),
            claim if claim.fired.is_none() => claim.activated.push(node),
            _ => return Err(self.error("`activate` belongs to a step, and not to a firing".into())),
        }
        Ok(())
    }

    fn claim(&mut self) -> &mut Claim<'a> {
        self.open.get_or_insert_with(|| Claim { line: self.line, ..Claim::default() })
    }

    /// The last step of a trace needs no `step`.
    fn close_step(&mut self) -> Result<(), ReplayError> {
        match self.open.take() {
            Some(Claim { fired: Some(Name { text, line }), .. }) => {
                Err(ReplayError::new(line, Place::Text, format!("`fire {text}` lacks its `fired`")))
            }
            claim => {
                self.listing.entries.extend(claim.map(Entry::Transition));
                Ok(())
            }
        }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (token, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        token
    }

    fn name(&mut self, what: &str) -> Result<Name<'a>, ReplayError> {
        let is_part = |it: char| {
            it.is_ascii_alphanumeric() || "_$.[]".contains(it) || !(it.is_ascii() || it.is_whitespace())
        };
        match self.rest.find(|it| !is_part(it)).unwrap_or(self.rest.len()) {
            0 => Err(self.expected(what)),
            length => Ok(Name { text: self.take(length), line: self.line }),
        }
    }

    /// A name, and the arguments in brackets after it.
    fn call(&mut self) -> Result<Name<'a>, ReplayError> {
        let (whole, name) = (self.rest, self.name("a node")?);
        if !self.rest.starts_with('(') {
            return Ok(name);
        }
        let closer = whole
            .find(')')
            .ok_or_else(|| self.error(format!("the arguments of `{}` lack their `)`", name.text)))?;
        self.rest = whole;
        Ok(Name { text: self.take(closer + 1), ..name })
    }

    /// A number such as `3`, `0.25` or `1e-400`.
    fn amount(&mut self, what: &str, is_signed: bool) -> Result<Amount, ReplayError> {
        let sign = usize::from(is_signed && self.rest.starts_with('-'));
        let bytes = self.rest.as_bytes();
        let is_part = |&at: &usize| match bytes[at] {
            b'0'..=b'9' | b'.' => true,
            b'e' => at > sign && bytes.get(at + 1).is_some_and(|next| next.is_ascii_digit() || *next == b'-'),
            other => other == b'-' && at > sign && bytes[at - 1] == b'e',
        };
        let length = sign + (sign..bytes.len()).take_while(is_part).count();
        let value = Value::parse(&self.rest[sign..length]).filter(|value| value.faults.is_empty());
        let value = value.ok_or_else(|| self.expected(what))?;
        self.take(length);
        Ok(if sign == 1 { value.unary(Unary::Negate) } else { value }.into())
    }

    fn number<T: std::str::FromStr>(&mut self, what: &str) -> Result<T, ReplayError> {
        let sign = usize::from(self.rest.starts_with('-'));
        let length = sign + self.rest[sign..].bytes().take_while(u8::is_ascii_digit).count();
        let number = self.rest[..length].parse().map_err(|_| self.expected(what))?;
        self.take(length);
        Ok(number)
    }

    fn expected(&self, what: &str) -> ReplayError {
        match self.rest.split_whitespace().next() {
            Some(found) => self.error(format!("expected {what}, but found `{}`", shortened(found))),
            None => self.error(format!("expected {what}, but the line ends")),
        }
    }

    fn error(&self, message: String) -> ReplayError {
        ReplayError::new(self.line, Place::Text, message)
    }
}

fn shortened(text: &str) -> String {
    text.chars().take(40).collect()
}
