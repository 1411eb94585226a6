//! Reads the arithmetic of labels and registers: math.js, with dice and percentages.

mod functions;

use crate::expr::{Comparison, Expr};

/// Well within the compiler's limit, as a level here can become several there.
const MOST_DEPTH: usize = 40;

pub struct Formula {
    pub value: Expr,
    /// The names that stand for nothing, and so count as 0.
    pub unknown: Vec<String>,
    /// Where else it may differ from what was written.
    pub notes: Vec<String>,
}

/// Fails with the reason why the text is no formula.
pub fn read(text: &str, variable: &dyn Fn(&str) -> Option<Expr>) -> Result<Formula, String> {
    let mut parser = Parser { rest: text, variable, depth: 0, unknown: Vec::new(), notes: Vec::new() };
    let value = parser.choice()?;
    if !parser.peek().is_empty() {
        return Err(parser.unexpected());
    }
    Ok(Formula { value, unknown: parser.unknown, notes: parser.notes })
}

/// The number of sides of a word such as `D6`.
pub fn sides(word: &str) -> Option<f64> {
    let digits =
        word.strip_prefix(['D', 'd']).filter(|it| it.starts_with(|first: char| first.is_ascii_digit()));
    digits?.parse().ok().filter(|&sides: &u32| sides > 0).map(f64::from)
}

type Parsed = Result<Expr, String>;

struct Parser<'a> {
    rest: &'a str,
    variable: &'a dyn Fn(&str) -> Option<Expr>,
    depth: usize,
    unknown: Vec<String>,
    notes: Vec<String>,
}

fn word_at(text: &str) -> &str {
    let is_letter = |it: char| it.is_alphabetic() || matches!(it, '_' | '$');
    let rest = text.trim_start_matches(|it: char| is_letter(it) || it.is_ascii_digit());
    if text.starts_with(is_letter) { &text[..text.len() - rest.len()] } else { "" }
}

fn starts_operand(text: &str) -> bool {
    let is_operator = matches!(word_at(text), "and" | "or" | "xor" | "mod");
    !is_operator
        && (!word_at(text).is_empty() || text.starts_with(|it: char| it.is_ascii_digit() || it == '('))
}

impl<'a> Parser<'a> {
    fn peek(&mut self) -> &'a str {
        self.rest = self.rest.trim_start();
        self.rest
    }

    fn eat(&mut self, sign: &str) -> bool {
        let rest = self.peek();
        let is_next = if word_at(sign).is_empty() { rest.starts_with(sign) } else { word_at(rest) == sign };
        if is_next {
            self.rest = &rest[sign.len()..];
        }
        is_next
    }

    fn is_at_digit(&mut self) -> bool {
        self.peek().starts_with(|first: char| first.is_ascii_digit())
    }

    /// Whether a factor follows without a sign, as in `2a`.
    fn is_at_factor(&mut self) -> bool {
        !self.is_at_digit() && starts_operand(self.rest)
    }

    fn expect(&mut self, sign: &str) -> Result<(), String> {
        if self.eat(sign) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn unexpected(&mut self) -> String {
        self.peek().chars().next().map_or("it ends too soon".into(), |it| format!("`{it}` is out of place"))
    }

    fn descend(&mut self) -> Result<(), String> {
        self.depth += 1;
        if self.depth > MOST_DEPTH { Err("it is nested too deeply".into()) } else { Ok(()) }
    }

    /// Restores the depth after something that has descended.
    fn level(&mut self, parse: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        let depth = self.depth;
        let parsed = parse(self);
        self.depth = depth;
        parsed
    }

    fn choice(&mut self) -> Parsed {
        self.level(|parser| {
            parser.descend()?;
            let test = parser.either()?;
            if !parser.eat("?") {
                return Ok(test);
            }
            let then = parser.choice()?;
            parser.expect(":")?;
            Ok(Expr::choose(test, then, parser.choice()?))
        })
    }

    fn either(&mut self) -> Parsed {
        let mut left = self.both()?;
        loop {
            left = if self.eat("||") || self.eat("or") {
                left.or(self.both()?)
            } else if self.eat("xor") {
                self.descend()?;
                functions::xor(left, self.both()?)
            } else {
                return Ok(left);
            };
        }
    }

    fn both(&mut self) -> Parsed {
        let mut left = self.level(Self::comparison)?;
        while self.eat("&&") || self.eat("and") {
            left = left.and(self.level(Self::comparison)?);
        }
        Ok(left)
    }

    /// In math.js, `a < b < c` is `a < b and b < c`.
    fn comparison(&mut self) -> Parsed {
        let (mut left, mut tests) = (self.sum()?, Vec::new());
        while let Some((_, comparison)) = Comparison::SIGNS.into_iter().find(|(sign, _)| self.eat(sign)) {
            let right = self.sum()?;
            if !tests.is_empty() {
                functions::may_repeat(&left)?;
            }
            tests.push(left.compare(comparison, &right));
            left = right;
        }
        Ok(tests.into_iter().reduce(Expr::and).unwrap_or(left))
    }

    fn sum(&mut self) -> Parsed {
        let mut left = self.level(Self::product)?;
        loop {
            left = if self.eat("+") {
                left + self.level(Self::product)?
            } else if self.eat("-") || self.eat("−") {
                left - self.level(Self::product)?
            } else {
                return Ok(left);
            };
        }
    }

    fn product(&mut self) -> Parsed {
        let mut left = self.juxtaposition()?;
        loop {
            left = if self.eat("*") || self.eat("×") || self.is_at_factor() {
                left * self.juxtaposition()?
            } else if self.eat("/") {
                left / self.divisor()?
            } else if self.eat("%") || self.eat("mod") {
                self.descend()?;
                left.modulo(self.divisor()?)
            } else {
                return Ok(left);
            };
        }
    }

    fn divisor(&mut self) -> Parsed {
        // In math.js, `1/2a` is `(1/2) * a`, though `1/a b` is `1 / (a * b)`.
        let divisor = if self.is_at_digit() { self.signed()? } else { self.juxtaposition()? };
        if divisor.start == 0.0 {
            self.notes
                .push("a division by zero gives 0 here, and a flow that meets one moves nothing".into());
        }
        Ok(divisor)
    }

    fn juxtaposition(&mut self) -> Parsed {
        let mut product = self.signed()?;
        while self.is_at_factor() {
            product = product * self.signed()?;
        }
        Ok(product)
    }

    fn signed(&mut self) -> Parsed {
        let inner = |parser: &mut Self| parser.level(|it| it.descend().and_then(|()| it.signed()));
        if self.eat("-") || self.eat("−") {
            return Ok(-inner(self)?);
        } else if self.eat("+") {
            return inner(self);
        } else if self.eat("!") || self.eat("not") {
            return Ok(inner(self)?.negated());
        }
        let mut base = self.operand()?;
        // Before an operand, `%` is the remainder.
        if let Some(rest) = self.peek().strip_prefix('%').filter(|it| !starts_operand(it.trim_start())) {
            (self.rest, base) = (rest, base / 100.0);
        }
        if self.eat("^") { Ok(base.power(inner(self)?)) } else { Ok(base) }
    }

    fn operand(&mut self) -> Parsed {
        if self.eat("(") {
            let inner = self.choice()?;
            return self.expect(")").map(|()| inner);
        }
        if self.eat("[") {
            let items = self.list("]")?;
            if !self.eat("[") {
                return Err("it is an array".into());
            }
            let place = self.choice()?;
            return self.expect("]").and_then(|()| functions::item(items, place - 1.0));
        }
        match word_at(self.rest) {
            "" => self.number(),
            word => {
                self.rest = &self.rest[word.len()..];
                self.name(word)
            }
        }
    }

    fn number(&mut self) -> Parsed {
        let mut rest = self.rest.trim_start_matches(|it: char| it.is_ascii_digit() || it == '.');
        if let Some(exponent) = rest.strip_prefix(['e', 'E']) {
            let digits = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
            let after = digits.trim_start_matches(|it: char| it.is_ascii_digit());
            rest = if after.len() < digits.len() { after } else { rest };
        }
        let Ok(number) = self.rest[..self.rest.len() - rest.len()].parse::<f64>() else {
            return Err(self.unexpected());
        };
        let (word, number) = (word_at(rest), Expr::from(number));
        let sides = sides(word).filter(|_| (self.variable)(word).is_none());
        self.rest = if sides.is_some() { &rest[word.len()..] } else { rest };
        Ok(match sides {
            Some(sides) => Expr::roll(number, sides.into()),
            None => number,
        })
    }

    fn name(&mut self, word: &str) -> Parsed {
        if let Some(value) = (self.variable)(word) {
            return Ok(value);
        }
        if let Some(sides) = sides(word) {
            return Ok(Expr::roll(1.0.into(), sides.into()));
        }
        if self.eat("(") {
            let arguments = self.arguments()?;
            return Ok(functions::call(word, arguments)?.unwrap_or_else(|| {
                self.notes.push(format!("there is no `{word}` for these arguments here, so it counts as 0"));
                0.0.into()
            }));
        }
        let number = functions::constant(word).unwrap_or_else(|| {
            self.unknown.push(word.into());
            0.0
        });
        Ok(number.into())
    }

    /// An array that is all of them, as in `max([a, b])`, stands for its items.
    fn arguments(&mut self) -> Result<Vec<Expr>, String> {
        if !self.eat("[") {
            return self.list(")");
        }
        self.descend()?;
        let items = self.list("]")?;
        self.depth -= 1;
        self.expect(")").map(|()| items).map_err(|_| "it computes with an array".into())
    }

    fn list(&mut self, closing: &str) -> Result<Vec<Expr>, String> {
        let mut items = Vec::new();
        while !self.eat(closing) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(self.choice()?);
        }
        Ok(items)
    }
}
