//! Measuring, wrapping and escaping text. No font is at hand, so widths are generous estimates.

use std::fmt::{self, Write};

use crate::geometry::Size;

/// The room that one of the style sheet's fonts takes.
#[derive(Clone, Copy, Debug)]
pub struct Font {
    advance: f64,
    pub line: f64,
}

pub const HEADING: Font = Font { advance: 9.2, line: 18.0 };
pub const NAME: Font = Font { advance: 7.5, line: 16.0 };
pub const LABEL: Font = Font { advance: 6.7, line: 14.0 };
pub const NOTE: Font = Font { advance: 7.3, line: 17.0 };

impl Font {
    pub fn width(self, text: &str) -> f64 {
        // From the Hangul letters on, most scripts are twice as wide.
        text.chars().map(|letter| if letter >= '\u{1100}' { 2.0 } else { 1.0 }).sum::<f64>() * self.advance
    }

    pub fn size(self, lines: &[String]) -> Size {
        let width = lines.iter().map(|line| self.width(line)).fold(0.0, f64::max);
        Size { width, height: lines.len() as f64 * self.line }
    }
}

/// The text on one line, with single spaces.
pub fn tidy(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// At most `most` characters, with `…` for the rest.
pub fn shorten(text: &str, most: usize) -> String {
    match text.chars().nth(most) {
        Some(_) => text.chars().take(most - 1).chain(['…']).collect(),
        None => text.to_owned(),
    }
}

/// At most `most_lines` lines of about `width` characters, broken at spaces, and before each
/// `&&` and `||` if one line is too short.
pub fn wrap(text: &str, width: usize, most_lines: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    let is_long = text.chars().count() > width;
    for word in text.split_whitespace() {
        let (is_last, starts_clause) = (lines.len() == most_lines, is_long && matches!(word, "&&" | "||"));
        let fits = |line: &str| !starts_clause && line.chars().count() + word.chars().count() < width;
        match lines.last_mut() {
            Some(line) if is_last || fits(line) => {
                line.push(' ');
                line.push_str(word);
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines.iter().map(|line| shorten(line, width + width / 2)).collect()
}

/// Text for an XML element or attribute. What XML forbids becomes U+FFFD.
pub fn xml(text: &str) -> impl fmt::Display {
    fmt::from_fn(move |out| {
        text.chars().try_for_each(|letter| match letter {
            '&' => out.write_str("&amp;"),
            '<' => out.write_str("&lt;"),
            '>' => out.write_str("&gt;"),
            '"' => out.write_str("&quot;"),
            '\n' | '\t' => out.write_char(letter),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => out.write_char('\u{fffd}'),
            _ => out.write_char(letter),
        })
    })
}
