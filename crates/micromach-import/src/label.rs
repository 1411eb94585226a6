//! Reads what a connection's label says.

use crate::diagram::{Diagram, Luck, Tool};
use crate::expr::{Comparison, Expr};
use crate::formula;

/// A number on a label. A percentage is counted in hundredths, so `30%` is 30.
#[derive(Clone, Debug)]
pub struct Quantity {
    pub value: Expr,
    pub is_percent: bool,
}

impl Quantity {
    pub fn plain(value: impl Into<Expr>) -> Self {
        Self { value: value.into(), is_percent: false }
    }

    pub fn number(self) -> Expr {
        if self.is_percent { self.value / 100.0 } else { self.value }
    }
}

/// The label of a resource connection.
#[derive(Clone, Debug)]
pub struct Flow {
    /// None is `all`.
    pub each: Option<Quantity>,
    /// How many times that is drawn, as in `3*D6`.
    pub times: Option<Expr>,
    /// The number of dice and their sides, if it is nothing but dice.
    pub dice: Option<(f64, f64)>,
    pub interval: Option<Expr>,
}

#[derive(Clone, Debug)]
pub enum Test {
    Compare(Comparison, Expr),
    Between(Expr, Expr),
}

impl Test {
    pub fn of(&self, value: Expr) -> Expr {
        match self {
            Self::Compare(comparison, bound) => value.compare(*comparison, bound),
            Self::Between(low, high) => {
                value.clone().compare(Comparison::AtLeast, low).and(value.compare(Comparison::AtMost, high))
            }
        }
    }
}

/// The label of a gate's output.
#[derive(Clone, Debug)]
pub enum Share {
    Weight(Quantity),
    Test(Test),
    /// What the others leave.
    Rest,
}

/// What a modifier changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aspect {
    Value,
    Interval,
    Multiplier,
    Capacity,
}

#[derive(Clone, Debug)]
pub struct Modifier {
    pub aspect: Aspect,
    pub factor: Quantity,
    /// The Flash tool's `+1/3` counts whole threes.
    pub per: Option<Expr>,
    pub is_signed: bool,
}

/// The label of a state connection.
#[derive(Clone, Debug)]
pub enum State {
    Trigger,
    ReverseTrigger,
    Activator(Test),
    Modifier(Modifier),
    Overwrite,
    Variable(String),
}

/// Reads the labels of one diagram. Each method fails with the reason why it cannot.
pub struct Reader<'a> {
    diagram: &'a Diagram,
    /// What `D`, `S`, `ST` and `M` stand for.
    luck: [Option<Expr>; 4],
    /// Where the labels read so far may mean something else.
    pub notes: Vec<String>,
}

impl<'a> Reader<'a> {
    pub fn new(diagram: &'a Diagram) -> Self {
        let luck = diagram.luck.each_ref().map(|text| {
            let formula = formula::read(text, &|_| None).ok();
            formula.filter(|it| it.unknown.is_empty() && text.len() < 100).map(|it| it.value)
        });
        Self { diagram, luck, notes: Vec::new() }
    }

    /// What a gate of this kind draws.
    pub fn die(&self, luck: Luck) -> Option<Expr> {
        let is_default = luck == Luck::Dice && self.diagram.luck[luck as usize].is_empty();
        self.luck[luck as usize].clone().or_else(|| is_default.then(|| Expr::roll(1.0.into(), 6.0.into())))
    }

    /// Its sides, if that is a single die.
    pub fn sides(&self, luck: Luck) -> Option<f64> {
        let written = &*self.diagram.luck[luck as usize];
        if self.luck[luck as usize].is_none() {
            Some(6.0)
        } else {
            dice(written).filter(|it| it.0 == 1.0).map(|it| it.1)
        }
    }

    pub fn number(&mut self, text: &str) -> Result<Expr, String> {
        let luck = |name: &str| match name {
            "D" | "d" => self.die(Luck::Dice),
            "S" | "s" => self.die(Luck::Skill),
            "ST" | "st" => self.die(Luck::Strategy),
            "M" | "m" => self.die(Luck::Multiplayer),
            _ => None,
        };
        let formula = formula::read(text, &luck)?;
        if let Some(name) = formula.unknown.first() {
            return Err(format!("`{name}` stands for nothing"));
        }
        self.notes.extend(formula.notes);
        Ok(formula.value)
    }

    fn quantity(&mut self, text: &str) -> Result<Quantity, String> {
        // The sign of `1/3%` and `D6%` is for the whole.
        match text.trim().strip_suffix('%') {
            Some(points) if !points.contains('%') && !points.get(1..).unwrap_or("").contains(['+', '-']) => {
                Ok(Quantity { value: self.number(points)?, is_percent: true })
            }
            _ if text.contains('%') => Ok(Quantity { value: self.number(text)? * 100.0, is_percent: true }),
            _ => self.number(text).map(Quantity::plain),
        }
    }

    pub fn flow(&mut self, label: &str) -> Result<Flow, String> {
        let (mut text, mut interval) = (label.trim(), None);
        if let Some((rate, divisor)) = text.split_once('/') {
            if self.diagram.tool == Tool::Flash {
                (text, interval) = (rate.trim(), Some(self.number(divisor)?));
            } else if let Some(divisor) = self.number(divisor).ok().filter(Expr::is_random) {
                self.notes.push(format!("`{label}` is read as a rate and its interval, not as a division"));
                (text, interval) = (rate.trim(), Some(divisor));
            }
        }
        if let Some(count) = text.strip_prefix("draw") {
            self.notes.push("it takes colours in a fixed order, where the diagram draws at random".into());
            text = count.trim();
        }
        let mut times = None;
        if let Some((count, each)) = text.rsplit_once('*') {
            let is_chance = each.trim().strip_suffix('%').is_some_and(|it| it.parse::<f64>().is_ok());
            let is_count = count.trim().parse::<f64>().is_ok();
            let is_flash = self.diagram.tool == Tool::Flash;
            if is_chance && !count.contains('%') || is_count && (is_flash || dice(each).is_some()) {
                if count.get(1..).is_some_and(|it| it.contains(['+', '-'])) {
                    self.notes.push(format!("all of `{}` is taken for the multiplier", count.trim()));
                }
                (text, times) = (each.trim(), Some(self.number(count)?));
            }
        }
        let each = match text {
            "" => Some(Quantity::plain(1.0)),
            _ if text.eq_ignore_ascii_case("all") => None,
            _ => Some(self.quantity(text)?),
        };
        Ok(Flow { each, times, dice: dice(text), interval })
    }

    pub fn share(&mut self, label: &str) -> Result<Share, String> {
        Ok(match label.trim() {
            "" => Share::Weight(Quantity::plain(1.0)),
            "else" | "%" => Share::Rest,
            all if all.eq_ignore_ascii_case("all") => Share::Rest,
            text => match self.test(text) {
                Some(test) => Share::Test(test?),
                None => Share::Weight(self.quantity(text)?),
            },
        })
    }

    pub fn state(&mut self, label: &str) -> Result<State, String> {
        let text = label.trim();
        let is_name = text.starts_with(|first: char| first.is_alphabetic() || first == '_')
            && text.chars().all(|it| it.is_alphanumeric() || it == '_');
        Ok(match text {
            "*" => State::Trigger,
            "!" => State::ReverseTrigger,
            "=" => State::Overwrite,
            "" => return self.state("+1"),
            _ if is_name => State::Variable(text.into()),
            _ => match self.test(text) {
                Some(test) => State::Activator(test?),
                None => State::Modifier(self.modifier(text)?),
            },
        })
    }

    fn modifier(&mut self, text: &str) -> Result<Modifier, String> {
        let aspects = [('i', Aspect::Interval), ('m', Aspect::Multiplier), ('c', Aspect::Capacity)];
        let marked = aspects.into_iter().find_map(|(mark, aspect)| Some((text.strip_suffix(mark)?, aspect)));
        let (text, aspect) = marked.unwrap_or((text, Aspect::Value));
        let (factor, per) = match text.split_once('/').filter(|_| self.diagram.tool == Tool::Flash) {
            Some((factor, per)) if !per.contains('%') => (factor, Some(self.number(per)?)),
            _ => (text, None),
        };
        Ok(Modifier { aspect, factor: self.quantity(factor)?, per, is_signed: text.starts_with(['+', '-']) })
    }

    /// Gives nothing if it does not look like one.
    fn test(&mut self, text: &str) -> Option<Result<Test, String>> {
        let others = [("=>", Comparison::AtLeast), ("=<", Comparison::AtMost), ("=", Comparison::Equal)];
        let others = others.into_iter().chain([("≥", Comparison::AtLeast), ("≤", Comparison::AtMost)]);
        let mut signs = Comparison::SIGNS.into_iter().chain(others);
        if let Some((bound, comparison)) = signs.find_map(|(sign, it)| Some((text.strip_prefix(sign)?, it))) {
            return Some(self.number(bound).map(|bound| Test::Compare(comparison, bound)));
        }
        let is_number = |it: &str| it.trim().parse::<f64>().is_ok();
        let dashed = || text.split_once('-').filter(|&(low, high)| is_number(low) && is_number(high));
        let (low, high) = text.split_once("..").or_else(dashed)?;
        Some(self.number(low).and_then(|low| Ok(Test::Between(low, self.number(high)?))))
    }
}

fn dice(text: &str) -> Option<(f64, f64)> {
    let text = text.trim();
    let (count, die) = text.split_at(text.find(['D', 'd'])?);
    Some((if count.is_empty() { 1.0 } else { count.parse::<u32>().ok()?.into() }, formula::sides(die)?))
}
