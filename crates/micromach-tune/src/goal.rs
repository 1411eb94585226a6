//! A goal, as it is written.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use micromach::tooling::text;

use crate::error::{Error, Typed};

pub(crate) const FORM: &str =
    "write STATISTIC(EXPR) = N [within M] [for PLAYER], as in `median(now) = 600 for rules:casual.rules`";

/// `STATISTIC(EXPR) = N [within M] [for PLAYER]`, or the same with `<=` or `>=`.
#[derive(Clone, Debug)]
pub struct Goal {
    pub(crate) typed: Typed,
    pub(crate) statistic: Statistic,
    pub(crate) relation: Relation,
    pub(crate) expression: Range<usize>,
    pub(crate) target: Range<usize>,
    pub(crate) tolerance: Option<Tolerance>,
    pub(crate) player: Option<Range<usize>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Statistic {
    Mean,
    /// The least value that so many percent of the runs do not exceed.
    Percentile(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    Equal,
    AtMost,
    AtLeast,
}

#[derive(Clone, Debug)]
pub(crate) enum Tolerance {
    /// A part of the target.
    Share(f64),
    /// Where its expression stands.
    Amount(Range<usize>),
}

/// The part of a whole that a text such as `2.5%` stands for.
pub fn percentage(text: &str) -> Option<f64> {
    let percent: f64 = text.trim().strip_suffix('%')?.trim_end().parse().ok()?;
    (percent >= 0.0 && percent.is_finite()).then_some(percent / 100.0)
}

impl FromStr for Goal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let typed = Typed::new("<goal>", text);
        let text = &typed.text;
        let name = 0..text.find(|it: char| !it.is_alphanumeric() && it != '.').unwrap_or(text.len());
        let statistic = statistic(&typed, name.clone())?;
        let open = typed.trimmed(name.end..text.len()).start;
        if !text[open..].starts_with('(') {
            return Err(typed.malformed(open..open, "expected `(`", Some(FORM)));
        }
        let close = closing(text, open)
            .ok_or_else(|| typed.malformed(open..open + 1, "this bracket is never closed", None))?;
        let (relation, start) = relation(&typed, close + 1)?;

        let (rest, player) = split_at_word(&typed, start..text.len(), "for");
        let (target, tolerance) = split_at_word(&typed, rest, "within");
        let expression = typed.trimmed(open + 1..close);
        for (part, what) in [
            (Some(&expression), "an expression"),
            (Some(&target), "a number"),
            (tolerance.as_ref(), "a tolerance, such as `5%` or `10`"),
            (player.as_ref(), "a player"),
        ] {
            if let Some(part) = part.filter(|part| part.is_empty()) {
                return Err(typed.malformed(part.clone(), &format!("expected {what}"), None));
            }
        }
        if let Some(late) = player.clone().and_then(|player| split_at_word(&typed, player, "within").1) {
            return Err(typed.malformed(late, "the tolerance stands before the player", None));
        }
        // The compiler would read `100 +- 5` as 95.
        if let Some(at) = text[target.clone()].find("+-").map(|at| target.start + at) {
            return Err(typed.malformed(at..at + 2, "a tolerance is written with `within`", Some(FORM)));
        }
        let tolerance = tolerance
            .map(|part| percentage(&text[part.clone()]).map_or(Tolerance::Amount(part), Tolerance::Share));
        Ok(Self { typed, statistic, relation, expression, target, tolerance, player })
    }
}

fn statistic(typed: &Typed, part: Range<usize>) -> Result<Statistic, Error> {
    let word = &typed.text[part.clone()];
    match (word, word.strip_prefix('p').and_then(|percent| percent.parse().ok())) {
        ("mean", _) => Ok(Statistic::Mean),
        ("median", _) => Ok(Statistic::Percentile(50.0)),
        (_, Some(percent @ 0.0..=100.0)) => Ok(Statistic::Percentile(percent)),
        (_, Some(_)) => Err(typed.malformed(part, "a percentile is from `p0` to `p100`", None)),
        _ => {
            let hint = text::suggest(word, ["mean", "median"].into_iter());
            let message = "a goal starts with `mean`, `median` or a percentile such as `p90`";
            Err(typed.malformed(part, message, Some(hint.as_deref().unwrap_or(FORM))))
        }
    }
}

/// The relation that comes next, and where it ends.
fn relation(typed: &Typed, from: usize) -> Result<(Relation, usize), Error> {
    let start = typed.trimmed(from..typed.text.len()).start;
    let end = typed.text.len() - typed.text[start..].trim_start_matches(['=', '<', '>', '!']).len();
    match &typed.text[start..end] {
        "=" | "==" => Ok((Relation::Equal, end)),
        "<=" => Ok((Relation::AtMost, end)),
        ">=" => Ok((Relation::AtLeast, end)),
        _ => Err(typed.malformed(start..end, "expected `=`, `<=` or `>=`", Some(FORM))),
    }
}

fn closing(text: &str, open: usize) -> Option<usize> {
    let (mut depth, mut is_quoted) = (0, false);
    let length = text[open..].bytes().position(|byte| {
        match byte {
            b'"' => is_quoted = !is_quoted,
            b'(' if !is_quoted => depth += 1,
            b')' if !is_quoted => depth -= 1,
            _ => {}
        }
        depth == 0
    });
    length.map(|length| open + length)
}

/// What stands before the word, and what after it if it is there.
fn split_at_word(typed: &Typed, part: Range<usize>, word: &str) -> (Range<usize>, Option<Range<usize>>) {
    match format!(" {} ", &typed.text[part.clone()]).find(&format!(" {word} ")).map(|at| part.start + at) {
        Some(at) => (typed.trimmed(part.start..at), Some(typed.trimmed(at + word.len()..part.end))),
        None => (typed.trimmed(part), None),
    }
}

impl Goal {
    /// The player that it names.
    pub fn player(&self) -> Option<&str> {
        self.player.as_ref().map(|part| self.part(part))
    }

    pub(crate) fn part(&self, part: &Range<usize>) -> &str {
        &self.typed.text[part.clone()]
    }

    /// Whether its expression has this name, other than as a later part of a path.
    pub(crate) fn mentions(&self, name: &str) -> bool {
        self.part(&self.expression)
            .split(|it: char| !it.is_alphanumeric() && !"_$.".contains(it))
            .any(|it| it == name)
    }
}

impl fmt::Display for Goal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.typed.text)
    }
}
