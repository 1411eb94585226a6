//! What a cell's text means: a number, in any of the ways that spreadsheets write one, or a word.

use std::sync::Arc;

use crate::number::{Binary, Value};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Content {
    Empty,
    Number(Value),
    /// It is empty if the cell has only signs, such as `-`.
    Word(Arc<str>),
    /// Why it cannot be read. That is an error only if the model reads it.
    Flawed(String),
}

/// How a fraction is best written into a file, so that it and all other cells are read as meant.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Decimals {
    Point,
    /// With a point, which could be taken to group thousands.
    DoubtfulPoint,
    Comma,
}

/// The text in lower case, with `_` for each run of characters that cannot be in a name.
pub(crate) fn word(text: &str) -> String {
    let lower = text.to_lowercase();
    // Unicode allows these parts of an emoji in a name, but nobody could see them there.
    let is_unseen = |it| matches!(it, '\u{200d}' | '\u{fe00}'..='\u{fe0f}');
    let parts = lower.split(|it| is_unseen(it) || !unicode_ident::is_xid_continue(it) && it != '$');
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("_").trim_matches('_').to_owned()
}

/// What the whole file tells about how to read one cell.
pub(super) struct Notation {
    commas_part_cells: bool,
    has_decimal_commas: bool,
    /// Semicolons are how decimal commas are saved, and no cell shows that this file has points instead.
    points_may_group: bool,
    is_damaged: bool,
}

impl Notation {
    pub(super) fn of<'a>(
        cells: impl Iterator<Item = &'a str> + Clone,
        separator: u8,
        is_damaged: bool,
    ) -> Self {
        let needs = |mark, other| {
            let mut numerals = cells.clone().filter_map(Numeral::split);
            numerals.any(|numeral| numeral.literal(other).is_none() && numeral.literal(mark).is_some())
        };
        let has_decimal_commas = needs(',', '.');
        let points_may_group = separator == b';' && !has_decimal_commas && !needs('.', ',');
        Self { commas_part_cells: separator == b',', has_decimal_commas, points_may_group, is_damaged }
    }

    pub(super) fn decimals<'a>(&self, mut cells: impl Iterator<Item = &'a str>) -> Decimals {
        match (self.has_decimal_commas, self.points_may_group) {
            (true, _) if self.commas_part_cells => Decimals::DoubtfulPoint,
            (true, _) => Decimals::Comma,
            // The first decimal comma would make a cell such as `1.200` ambiguous.
            (_, true) if cells.any(|cell| self.other_reading(cell).is_some()) => Decimals::DoubtfulPoint,
            (_, true) => Decimals::Comma,
            _ => Decimals::Point,
        }
    }

    /// The whole number that a cell such as `1.200` may be meant as, though it is read as a fraction.
    pub(super) fn other_reading(&self, text: &str) -> Option<String> {
        let is_in_doubt = self.points_may_group && text.contains('.');
        Numeral::split(text).filter(|_| is_in_doubt)?.literal(',')
    }

    /// Reads a trimmed cell that is not empty.
    pub(super) fn read(&self, text: &str) -> Content {
        if self.is_damaged && text.contains(char::REPLACEMENT_CHARACTER) {
            return Content::Flawed("this cell has bytes that are not UTF-8: save the file as UTF-8".into());
        }
        if is_formula_error(text) {
            return Content::Flawed(format!(
                "`{text}` is the error of a formula: mend it in the spreadsheet"
            ));
        }
        if let Some(truth) = ["false", "true"].iter().position(|it| it.eq_ignore_ascii_case(text)) {
            return Content::Number((truth == 1).into());
        }
        self.number(text).unwrap_or_else(|| Content::Word(word(text).into()))
    }

    fn number(&self, text: &str) -> Option<Content> {
        let numeral = Numeral::split(text)?;
        let literal = match (numeral.literal('.'), numeral.literal(',')) {
            (Some(point), Some(comma))
                if point != comma && (self.has_decimal_commas || text.contains(',')) =>
            {
                let (whole, fraction) = if text.contains(',') { (point, comma) } else { (comma, point) };
                let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
                return Some(Content::Flawed(format!(
                    "`{text}` could be {whole} or {fraction}: save it without a thousands separator, or \
                     with another number of decimals"
                )));
            }
            (None, Some(comma)) if self.commas_part_cells && !numeral.digits.contains(is_group_mark) => {
                return Some(Content::Flawed(format!(
                    "`{text}` has a decimal comma, but commas part this file's cells: write {comma}, or \
                     save the file with semicolons or tabs"
                )));
            }
            (point, comma) => point.or(comma)?,
        };
        let mut value = Value::parse(&literal)?;
        if numeral.is_percentage {
            value = value.binary(Binary::Divide, 100.into());
        }
        if numeral.is_negative {
            value = Value::from(0).binary(Binary::Subtract, value);
        }
        Some(Content::Number(value))
    }
}

/// The parts of a text that may be a number.
struct Numeral<'a> {
    is_negative: bool,
    /// The digits, with the marks between them.
    digits: &'a str,
    /// Nothing, or such as `E+03`.
    exponent: &'a str,
    is_percentage: bool,
}

impl<'a> Numeral<'a> {
    fn split(text: &'a str) -> Option<Self> {
        let unsigned = text.strip_prefix(['-', '\u{2212}', '+']).unwrap_or(text);
        let number = unsigned.strip_suffix('%').map_or(unsigned, str::trim_end);
        let (digits, exponent) = number.split_at(number.find(['e', 'E']).unwrap_or(number.len()));
        let power = exponent.get(1..).map(|power| power.strip_prefix(['+', '-']).unwrap_or(power));
        (digits.ends_with(|last: char| last.is_ascii_digit()) && power.is_none_or(is_digits)).then(|| Self {
            is_negative: text.starts_with(['-', '\u{2212}']),
            digits,
            exponent,
            is_percentage: unsigned.ends_with('%'),
        })
    }

    /// The number as a model would write it, if it makes sense with this decimal mark.
    fn literal(&self, decimal_mark: char) -> Option<String> {
        let (whole, fraction) = self.digits.split_once(decimal_mark).unwrap_or((self.digits, ""));
        let is_sound =
            (whole.is_empty() || is_digits(whole) || self.exponent.is_empty() && is_grouped(whole))
                && (fraction.is_empty() || is_digits(fraction));
        is_sound.then(|| {
            let whole = whole.chars().filter(char::is_ascii_digit);
            let rest = (!fraction.is_empty()).then_some('.').into_iter().chain(fraction.chars());
            whole.chain(rest).chain(self.exponent.chars()).filter(|&it| it != '_').collect()
        })
    }
}

pub(super) fn is_numeral(text: &str) -> bool {
    Numeral::split(text).is_some_and(|numeral| numeral.literal('.').is_some())
}

/// Such as `#DIV/0!`, `#NAME?` and `#N/A`, in any language, and LibreOffice's `Err:502`.
fn is_formula_error(text: &str) -> bool {
    let is_shouted =
        text.starts_with('#') && text.ends_with(['!', '?']) && !text.contains(char::is_lowercase);
    is_shouted
        || ["#N/A", "#NV", "#N/D", "#N/B"].contains(&text)
        || text.strip_prefix("Err:").is_some_and(is_digits)
}

/// Whether it is digits, perhaps with `_` between them.
fn is_digits(text: &str) -> bool {
    text.split('_').all(|run| !run.is_empty() && run.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Whether one mark groups the digits in threes, or commas do as in India: `12,34,567`.
fn is_grouped(whole: &str) -> bool {
    let Some(mark) = whole.chars().find(|&it| it == ',' || is_group_mark(it)) else { return false };
    let groups: Vec<_> = whole.split(mark).collect();
    let [first, middle @ .., last] = &groups[..] else { return false };
    let all_have = |length| middle.iter().all(|group| group.len() == length);
    groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()))
        && matches!(first.as_bytes(), [b'1'..=b'9', ..])
        && last.len() == 3
        && (first.len() <= 3 && all_have(3) || mark == ',' && first.len() <= 2 && all_have(2))
}

/// The marks that may group digits, besides the comma.
fn is_group_mark(mark: char) -> bool {
    matches!(mark, '.' | ' ' | '\u{a0}' | '\u{2009}' | '\u{202f}' | '\'' | '\u{2019}')
}
