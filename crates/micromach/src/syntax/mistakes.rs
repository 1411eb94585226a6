//! The slips that people make, and what to tell them. Where the intent is plain, parsing goes on
//! as if the text were right.

use super::parser::Parser;
use super::token::{Lexeme, MINUS, Token};
use super::{Symbol, join};
use crate::diagnostic::{Advice, report};
use crate::graph::Span;
use crate::number::Binary;

/// Signs from other languages and from word processors, and ours for each.
const FOREIGN_SIGNS: [(&str, &str); 17] = [
    ("===", "=="),
    ("!==", "!="),
    ("=<", "<="),
    ("=>", ">="),
    ("<>", "!="),
    ("**", "^"),
    ("→", "-->"),
    ("—>", "-->"),
    ("–>", "-->"),
    ("—", "-"),
    ("–", "-"),
    ("−", "-"),
    ("×", "*"),
    ("÷", "/"),
    ("≤", "<="),
    ("≥", ">="),
    ("≠", "!="),
];

const STATEMENT_WORDS: &str = "pool source drain gate converter delay ref auto user passive start push pull \
                               any all in out inout instant random assert unit delete let end";
const OPTION_WORDS: &str = "at min max add of from to by";

pub(super) fn foreign_sign(text: &str) -> Option<(&'static str, &'static str)> {
    match text.as_bytes() {
        [b'&', b'&', ..] => None,
        [b'&', ..] => Some(("&", "&&")),
        [b'=' | b'!' | b'<' | b'*' | 0x80.., ..] => {
            FOREIGN_SIGNS.into_iter().find(|sign| text.starts_with(sign.0))
        }
        _ => None,
    }
}

pub(super) fn help_with_character(character: char) -> Option<&'static str> {
    Some(match character {
        '?' => "a choice is written `if(test, a, b)`",
        '\0' => "if the file is UTF-16, save it with a byte order mark, or as UTF-8",
        '…' => "a range is written with two dots: `1..6`",
        _ => return None,
    })
}

fn touch(first: Lexeme, second: Lexeme) -> bool {
    first.span.source == second.span.source && first.span.end == second.span.start
}

impl Parser<'_, '_> {
    /// Advice for a token that the grammar has no place for.
    pub(super) fn help_with_token(&self) -> Option<Advice> {
        let (previous, found, next) = (self.previous(), self.current(), self.ahead(1));
        let (before, after) = (self.text(previous), self.text(next));
        let leads_number = next.token == Token::Number && touch(found, next);
        let gap = Span { start: previous.span.end, end: found.span.start, ..found.span };
        let is_blank = previous.span.source == gap.source
            && gap.start <= gap.end
            && self.report.texts.slice(gap).trim().is_empty();
        Some(match (previous.token, found.token) {
            (Token::Number, Token::Comma) if leads_number && touch(previous, found) => {
                let separator = if after.len() == 3 && before != "0" { '_' } else { '.' };
                Advice::replacing(
                    format!("write {before}{separator}{after}, not {before},{after}"),
                    found.span,
                    separator,
                )
            }
            (Token::Number, Token::Dot) if leads_number && touch(previous, found) => {
                "a number has only one `.`; group its digits as in 1_000_000".into()
            }
            (Token::Name | Token::CloseSquare, Token::Dot) if leads_number && touch(previous, found) => {
                let help = format!("a number is a subscript in brackets: write `[{after}]`, not `.{after}`");
                Advice::replacing(help, join(found.span, next.span), format!("[{after}]"))
                    .exact_if(after.bytes().all(|it| it.is_ascii_digit()))
            }
            (_, Token::Dot) if leads_number => {
                let new = if previous.token.is_word() && touch(previous, found) { " 0." } else { "0." };
                Advice::replacing(format!("write 0.{after}, not .{after}"), found.span, new)
            }
            (Token::Number, Token::Name | Token::OpenBracket) if touch(previous, found) => {
                Advice::replacing("write `*` to multiply; a name cannot start with a digit", gap, " * ")
            }
            (Token::Number, Token::Name) if matches!(next.token, Token::Arrow | Token::Bar) => {
                let name = self.text(found);
                Advice::replacing(format!("write `{before} * {name}` to multiply"), gap, " * ")
                    .exact_if(is_blank)
            }
            (Token::Percent, Token::Number | Token::Name) if !found.starts_line => {
                "`%` means per cent; a remainder is `mod(a, b)`".into()
            }
            (Token::Active, Token::OpenBracket) => {
                let (closing, help) = (self.ahead(2), format!("write `active {after}`, without brackets"));
                let would_fuse =
                    [touch(previous, found), self.touches_previous(3) && self.ahead(3).token.is_word()];
                let new = would_fuse.map(|it| if it { " " } else { "" }).join(after);
                Advice::replacing(help, join(found.span, closing.span), new)
                    .exact_if(closing.token == Token::CloseBracket)
            }
            (_, Token::Dice | Token::DotDot) => {
                "`a..b` and `n dice` take plain whole numbers; `roll(n, sides)` takes any expression".into()
            }
            (_, Token::OpenSquare) => {
                Advice::replacing("a subscript follows its name with no space: `stock[item]`", gap, "")
                    .exact_if(is_blank && previous.token == Token::Name)
            }
            (_, Token::Joint) => "a declared name has no dots; declare a member inside its definition".into(),
            (_, Token::Operator(Binary::Less)) if next.token == MINUS => {
                "an edge is written from its origin to its target: `a --> b`".into()
            }
            (Token::Name, Token::Comma) if !found.starts_line => "write a statement for each".into(),
            _ if before == "not" && !self.is_lone_operand() => "write `!(…)` for `not`".into(),
            _ if before == "not" => {
                Advice::replacing("write `!` for `not`", Span { start: previous.span.start, ..gap }, "!")
                    .exact_if(is_blank)
            }
            _ => return None,
        })
    }

    /// Whether a `!` here would cover all that a `not` does. It binds tighter: `!a > 5` is `(!a) > 5`.
    fn is_lone_operand(&self) -> bool {
        use Token::*;
        let mut rest = self.lexemes[self.at..].iter().map(|lexeme| lexeme.token);
        let after = rest.find(|token| !matches!(token, Name | Joint | Active));
        matches!(after, Some(And | Or | CloseBracket | Comma | String | DotArrow | Arrow | OpenBrace | End))
    }

    /// A word that can stand in place of the current token.
    pub(super) fn set_apart(&self, word: &str) -> String {
        let [before, after] = [0, 1].map(|count| if self.touches_previous(count) { " " } else { "" });
        [before, word, after].concat()
    }

    /// Whether the current token is a reserved word that is meant as a name. Each is reported once.
    pub(super) fn excuse_reserved_word(&mut self) -> bool {
        let (found, next) = (self.current(), self.ahead(1));
        let leads_on = !next.starts_line && (next.token == Token::Name || next.token == Token::Number);
        let starts_statement = found.starts_line && !next.token.continues_edge();
        if !found.token.is_reserved() || found.span.start == found.span.end || leads_on || starts_statement {
            return false;
        }
        self.tree.doubted.insert(Symbol(found.value));
        if self.misused.insert(Symbol(found.value)) {
            let word = self.text(found);
            let message = format!("`{word}` is a reserved word, so it cannot be a name");
            report!(
                self.report,
                ReservedWord,
                found.span,
                message,
                format!("choose another, such as `{word}_`")
            );
        }
        true
    }

    /// Whether the current name might be that of a definition.
    pub(super) fn may_be_definition(&mut self) -> bool {
        let symbol = Symbol(self.current().value);
        let headings = self.headings.get_or_insert_with(|| {
            let opens = |pair: &&[Lexeme]| matches!(pair[1].token, Token::OpenBrace | Token::OpenBracket);
            self.lexemes.windows(2).filter(opens).map(|pair| Symbol(pair[0].value)).collect()
        });
        headings.contains(&symbol)
    }

    /// Whether the current name is the `a` of `2a`, and cannot start a statement.
    pub(super) fn is_factor_without_sign(&mut self) -> bool {
        self.previous().token == Token::Number
            && touch(self.previous(), self.current())
            && !matches!(self.word_ahead(0), "" | "let" | "end" | "instant" | "random")
            && !self.may_be_definition()
    }

    /// The keyword that the current name stands for, as in `Pool gold` or `atuo pool gold`.
    pub(super) fn misspelled_statement_word(&mut self) -> Option<&'static str> {
        let (word, next, third) = (self.word_ahead(0), self.ahead(1), self.ahead(2));
        if word.is_empty() || !next.token.is_word() || next.starts_line {
            return (word != "modify"
                && word.eq_ignore_ascii_case("modify")
                && next.starts_line
                && next.token.is_word())
            .then(|| self.respell("modify"));
        }
        let mut keywords = STATEMENT_WORDS.split(' ');
        let is_no_instance =
            next.token != Token::Name || third.token.starts_option() || third.token == Token::Equals;
        let keyword = match is_no_instance {
            true => self.report.speller.nearest(word, &mut keywords),
            // In `Gate north`, another part of the model may define `Gate`.
            false if self.report.is_of_part => None,
            false => keywords.find(|keyword| keyword.eq_ignore_ascii_case(word)),
        }?;
        (keyword != word && !self.may_be_definition()).then(|| self.respell(keyword))
    }

    /// The option that the current name stands for, as in `pool gold At 5`.
    pub(super) fn misspelled_option_word(&mut self) -> Option<&'static str> {
        let word = self.word_ahead(0);
        if word.is_empty() || self.current().starts_line || self.ahead(1).token != Token::Number {
            return None;
        }
        let keyword = self.report.speller.nearest(word, &mut OPTION_WORDS.split(' '))?;
        Some(self.respell(keyword))
    }

    /// The operator that the current token stands for, as in `a = b` or `a and b`.
    pub(super) fn misspelled_operator(&mut self) -> Option<Token> {
        let (right, token) = match (self.token(), self.word_ahead(0)) {
            (Token::Equals, _) => ("==", Token::Operator(Binary::Equal)),
            (_, "and" | "AND") => ("&&", Token::And),
            (_, "or" | "OR") => ("||", Token::Or),
            _ => return None,
        };
        if self.token() == Token::Name && (self.ahead(1).token.continues_edge() || self.may_be_definition()) {
            return None;
        }
        let message = format!("`{}` is not an operator", self.text(self.current()));
        let span = self.current().span;
        report!(self.report, Spelling, span, message, Advice::write(span, right));
        Some(token)
    }

    fn respell(&mut self, keyword: &'static str) -> &'static str {
        let (found, word) = (self.current(), self.text(self.current()));
        let help = match word.eq_ignore_ascii_case(keyword) {
            true => format!("`{word}` is written `{keyword}`"),
            false => format!("did you mean `{keyword}`?"),
        };
        let help = Advice::replacing(help, found.span, keyword);
        report!(self.report, Spelling, found.span, format!("`{word}` is not a word of this language"), help);
        self.lexemes[self.at].token = Token::of_word(keyword);
        keyword
    }
}
