//! Splits the sources into tokens.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::token::{Lexeme, Token};
use super::unclosed::Closings;
use super::{Record, TokenKind, mistakes, strings};
use crate::diagnostic::{Advice, Report, report};
use crate::graph::Span;
use crate::hash::{Map, PathHash, Set, mix};
use crate::source::names::{self, Catalogue, MODEL_ENDINGS};
use crate::source::{Role, Texts};

/// The model's tokens and then each probe's, each run closed by [`Token::End`].
#[derive(Default)]
pub(super) struct Lexed {
    pub lexemes: Vec<Lexeme>,
    pub words: Vec<Arc<str>>,
    pub strings: Vec<Arc<str>>,
    /// Some string runs past the end of its line.
    pub has_long_string: bool,
    /// A comment or string that is never closed has swallowed the rest.
    pub is_cut_short: bool,
    /// A file that it uses could not be read.
    pub is_incomplete: bool,
    pub record: Option<Record>,
}

/// Why a source is next.
#[derive(Clone, Copy, PartialEq)]
enum Turn {
    Own,
    Used,
    /// It goes on at this byte, after a `use`.
    Resumed(usize),
}

/// Hashes well whatever the names: the map's own hasher clusters `node1001`, `node1002`, ….
#[derive(PartialEq, Eq)]
struct Word<'a> {
    hash: u64,
    text: &'a str,
}

impl<'a> Word<'a> {
    fn new(text: &'a str) -> Self {
        Self { hash: mix(PathHash::EMPTY.then(text).handle()), text }
    }
}

impl Hash for Word<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

pub(super) struct Lexer<'a, 'r> {
    texts: &'a Texts,
    report: &'r mut Report<'a>,
    strings_span_lines: bool,
    lexed: Lexed,
    symbols: Map<Word<'a>, u32>,
    source: u32,
    /// The sources that follow this one in the same text, last first.
    later_sources: Vec<(u32, Turn)>,
    entered: Set<u32>,
    /// Made when it is first needed.
    catalogue: Option<Catalogue>,
    /// How many braces are open.
    depth: usize,
    closings: Closings,
    starts_section: bool,
    text: &'a str,
    at: usize,
    starts_line: bool,
}

impl<'a, 'r> Lexer<'a, 'r> {
    pub fn new(report: &'r mut Report<'a>, records: bool, strings_span_lines: bool) -> Self {
        let (texts, (symbols, later_sources)) = (report.texts, Default::default());
        let lexed = Lexed { record: records.then(Record::default), ..Lexed::default() };
        let (source, text, at, starts_line) = (0, "", 0, true);
        Self {
            texts,
            report,
            strings_span_lines,
            lexed,
            symbols,
            source,
            later_sources,
            entered: Set::default(),
            catalogue: None,
            depth: 0,
            closings: Closings::default(),
            starts_section: false,
            text,
            at,
            starts_line,
        }
    }

    /// Has it add braces that the text lacks.
    pub fn closing(self, closings: Closings) -> Self {
        Self { closings, ..self }
    }

    pub fn run(mut self) -> Lexed {
        let (model, probes): (Vec<u32>, _) =
            (0..self.texts.count()).partition(|&source| self.texts.role(source).is_of_model());
        self.lex_as_one_text(model);
        for probe in probes {
            self.lex_as_one_text(vec![probe]);
        }
        match_brackets(&mut self.lexed.lexemes);
        self.lexed
    }

    fn lex_as_one_text(&mut self, sources: Vec<u32>) {
        self.later_sources = sources.into_iter().rev().map(|source| (source, Turn::Own)).collect();
        while self.enter_next_source() {
            if self.starts_section {
                self.emit(Token::Modify, 0, 0);
                self.starts_line = true;
            }
            while self.at < self.text.len() {
                self.lex_next();
                if !self.closings.is_empty() {
                    self.close_blocks();
                }
            }
        }
        self.starts_line = true;
        self.emit(Token::End, 0, 0);
    }

    #[cold]
    fn close_blocks(&mut self) {
        for _ in 0..self.closings.remove(&(self.source, self.at as u32)).unwrap_or(0) {
            self.emit(Token::CloseBrace, 0, 0);
        }
    }

    fn enter_next_source(&mut self) -> bool {
        let Some((source, turn)) = self.later_sources.pop() else { return false };
        (self.source, self.text, self.starts_line) = (source, self.texts.text(source), true);
        self.starts_section =
            turn == Turn::Own && matches!(self.texts.role(source), Role::NewSection | Role::Overrides);
        self.at = match turn {
            Turn::Resumed(at) => at,
            _ if self.entered.insert(source) && !self.texts.is_table(source) => 0,
            _ => self.text.len(),
        };
        true
    }

    /// Turns to the file that the last string names, if that ends a `use` statement.
    fn follow_use(&mut self, written: &str) {
        use Token::*;
        let [before @ .., word, string] = &self.lexed.lexemes[..] else { return };
        // In `assert a : use "why"`, it is an operand.
        let awaits_operand =
            |it: &Lexeme| matches!(it.token, Operator(_) | And | Or | Not | Tilde | Colon | Active | Joint);
        let is_use = word.token == Name
            && self.texts.slice(word.span) == "use"
            && !before.last().is_some_and(awaits_operand);
        if !is_use || self.depth > 0 || !self.texts.role(self.source).is_of_model() {
            return;
        }
        let (span, catalogue) =
            (string.span, self.catalogue.get_or_insert_with(|| Catalogue::of(self.texts)));
        match names::resolve(self.texts.name(self.source), written, MODEL_ENDINGS) {
            Err(message) => report!(self.report, BadFileName, span, message),
            Ok(name) => match catalogue.named(&name).first() {
                None => self.report.add_missing(span, &name),
                Some(&used) => {
                    self.later_sources.extend([(self.source, Turn::Resumed(self.at)), (used, Turn::Used)]);
                    self.enter_next_source();
                    return;
                }
            },
        }
        self.lexed.is_incomplete = true;
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn span(&self, length: usize) -> Span {
        Span { source: self.source, start: self.at as u32, end: (self.at + length) as u32 }
    }

    fn emit(&mut self, token: Token, length: usize, value: u32) {
        let (span, starts_line) = (self.span(length), std::mem::take(&mut self.starts_line));
        self.lexed.lexemes.push(Lexeme {
            token,
            value,
            span,
            starts_line,
            is_reported: false,
            has_lost_dot: false,
        });
        self.depth = (self.depth + usize::from(token == Token::OpenBrace))
            .saturating_sub(usize::from(token == Token::CloseBrace));
        self.at += length;
    }

    /// Passes over text that the parser does not see.
    fn set_aside(&mut self, kind: TokenKind, length: usize) {
        let span = self.span(length);
        if let Some(record) = &mut self.lexed.record {
            record.asides.push((kind, span));
        }
        self.at += length;
    }

    fn mark_reported(&mut self) {
        if let Some(last) = self.lexed.lexemes.last_mut() {
            last.is_reported = true;
        }
    }

    fn lex_next(&mut self) {
        let rest = self.rest();
        match rest.as_bytes() {
            [b' ' | b'\t', ..] => self.at += 1,
            [b'\n', ..] => (self.at, self.starts_line) = (self.at + 1, true),
            [b'/', b'/', ..] => self.skip_line(),
            [b'/', b'*', ..] => self.block_comment(),
            [b'0'..=b'9', ..] => self.emit(Token::Number, number_length(rest.as_bytes()), 0),
            _ => match word_at(rest) {
                "" => self.sign(),
                word => self.path(word),
            },
        }
    }

    fn skip_line(&mut self) {
        self.set_aside(TokenKind::LineComment, self.rest().find('\n').unwrap_or(self.rest().len()));
    }

    fn block_comment(&mut self) {
        let (opening, mut opener) = (self.span(2), 2);
        loop {
            if let Some(length) = self.rest()[opener..].find("*/").map(|inside| opener + inside + 2) {
                self.starts_line |= self.rest()[..length].contains('\n');
                return self.set_aside(TokenKind::BlockComment, length);
            }
            self.set_aside(TokenKind::BlockComment, self.rest().len());
            opener = 0;
            if !self.enter_next_source() {
                report!(self.report, Unclosed, opening, "this comment is never closed", "end it with `*/`");
                return self.give_up();
            }
        }
    }

    fn give_up(&mut self) {
        (self.at, self.lexed.is_cut_short) = (self.text.len(), true);
        self.emit(Token::Invalid, 0, 0);
        self.mark_reported();
    }

    fn path(&mut self, mut word: &'a str) {
        let token = Token::of_word(word);
        self.word(token, word);
        while token == Token::Name && self.rest().starts_with('.') {
            word = word_at(&self.rest()[1..]);
            if word.is_empty() || Token::of_word(word) != Token::Name {
                break;
            }
            self.emit(Token::Joint, 1, 0);
            self.word(Token::Name, word);
        }
    }

    fn word(&mut self, token: Token, word: &'a str) {
        let words = &mut self.lexed.words;
        let symbol = *self.symbols.entry(Word::new(word)).or_insert_with(|| {
            words.push(word.into());
            words.len() as u32 - 1
        });
        self.emit(token, word.len(), symbol);
    }

    fn sign(&mut self) {
        let rest = self.rest();
        if let Some((wrong, right)) = mistakes::foreign_sign(rest) {
            let message = format!("`{wrong}` is not a sign of this language");
            let span = self.span(wrong.len());
            report!(self.report, Spelling, span, message, Advice::write(span, right));
            let token = Token::of_sign(right.as_bytes()).map_or(Token::Invalid, |(token, _)| token);
            self.emit(if right == "-->" { Token::Arrow } else { token }, wrong.len(), 0);
            self.mark_reported();
        } else if let Some((token, length)) = Token::of_sign(rest.as_bytes()) {
            self.emit(token, length, 0);
        } else if let Some(character) = rest.chars().next() {
            self.other_character(character);
        }
    }

    fn other_character(&mut self, character: char) {
        let (length, span) = (character.len_utf8(), self.span(character.len_utf8()));
        match character {
            _ if character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}') => {
                self.at += length
            }
            _ if strings::QUOTES.contains(&character) => self.string(character),
            '\'' | '‘' | '’' => {
                let (content, taken) = strings::in_single_quotes(&self.rest()[length..]);
                let help =
                    Advice::replacing("write \"…\"", self.span(length + taken), format!("\"{content}\""));
                let help = help.exact_if(taken > 0 && !content.contains('"'));
                report!(self.report, Spelling, span, "a string takes double quotes", help);
                self.emit_string(content, length + taken);
                self.mark_reported();
            }
            // A persona takes the comments of a script too.
            '#' if self.texts.role(self.source) == Role::Persona => self.skip_line(),
            '#' => {
                report!(
                    self.report,
                    Spelling,
                    span,
                    "`#` does not start a comment",
                    Advice::write(span, "//")
                );
                self.skip_line();
            }
            ';' => {
                report!(
                    self.report,
                    StrayCharacter,
                    span,
                    "a statement does not end in `;`",
                    Advice::leave_out()
                );
                self.set_aside(TokenKind::Invalid, length);
            }
            _ => self.invalid(character),
        }
    }

    fn invalid(&mut self, character: char) {
        let span = self.span(character.len_utf8());
        let follows_another = self.lexed.lexemes.last().is_some_and(|last| last.token == Token::Invalid);
        if (self.starts_line || !follows_another) && !self.report_damage(character.len_utf8()) {
            let message = format!("`{}` has no meaning here", character.escape_debug());
            report!(self.report, StrayCharacter, span, message, mistakes::help_with_character(character));
        }
        self.emit(Token::Invalid, character.len_utf8(), 0);
        self.mark_reported();
    }

    /// Reports the first of the next `length` bytes that could not be decoded, and tells whether there is one.
    fn report_damage(&mut self, length: usize) -> bool {
        let damage = char::REPLACEMENT_CHARACTER;
        let found = self.texts.is_damaged(self.source).then(|| self.rest()[..length].find(damage));
        let Some(offset) = found.flatten() else { return false };
        let span = Span { start: (self.at + offset) as u32, ..self.span(offset + damage.len_utf8()) };
        report!(self.report, StrayCharacter, span, "these bytes are not UTF-8", "save the file as UTF-8");
        true
    }

    fn emit_string(&mut self, content: &str, length: usize) {
        self.report_damage(length);
        self.lexed.strings.push(content.into());
        self.emit(Token::String, length, self.lexed.strings.len() as u32 - 1);
    }

    fn string(&mut self, quote: char) {
        let inside = &self.rest()[quote.len_utf8()..];
        let found = match self.strings_span_lines {
            true => strings::closed(quote, inside),
            false => strings::closed_on_its_line(inside),
        };
        if let Some((content, taken)) = found {
            self.lexed.has_long_string |= content.contains('\n');
            self.emit_string(content, quote.len_utf8() + taken);
            self.follow_use(content);
        } else if self.strings_span_lines {
            self.string_across_sources(quote, inside);
        } else {
            self.report_unclosed_string(self.span(quote.len_utf8()));
            self.emit_string("", self.rest().find('\n').unwrap_or(self.rest().len()));
            self.mark_reported();
        }
    }

    fn string_across_sources(&mut self, quote: char, start: &str) {
        let (opening, mut content) = (self.span(quote.len_utf8()), start.to_owned());
        self.lexed.has_long_string = true;
        self.report_damage(self.rest().len());
        self.set_aside(TokenKind::String, self.rest().len());
        while self.enter_next_source() {
            if let Some((end, taken)) = strings::closed(quote, self.rest()) {
                return self.emit_string(&(content + end), taken);
            }
            self.report_damage(self.rest().len());
            content += self.rest();
            self.set_aside(TokenKind::String, self.rest().len());
        }
        self.report_unclosed_string(opening);
        self.give_up();
    }

    fn report_unclosed_string(&mut self, opening: Span) {
        report!(self.report, Unclosed, opening, "this string is never closed", "end it with `\"`");
    }
}

/// Tells each opening bracket which token closes it.
fn match_brackets(lexemes: &mut [Lexeme]) {
    let mut open = [Vec::new(), Vec::new(), Vec::new()];
    for index in 0..lexemes.len() {
        let closed = match lexemes[index].token {
            Token::CloseBracket => open[0].pop(),
            Token::CloseSquare => open[1].pop(),
            Token::CloseBrace => open[2].pop(),
            _ => None,
        };
        match (lexemes[index].token, closed) {
            (_, Some(opening)) => lexemes[opening as usize].value = index as u32,
            (Token::OpenBracket, _) => open[0].push(index as u32),
            (Token::OpenSquare, _) => open[1].push(index as u32),
            (Token::OpenBrace, _) => open[2].push(index as u32),
            (Token::End, _) => open.iter_mut().for_each(Vec::clear),
            _ => {}
        }
    }
}

/// Whether a model could write this word as a name, or as a reserved word.
pub(crate) fn is_name(word: &str) -> bool {
    !word.is_empty() && word_at(word) == word
}

pub(crate) fn is_reserved(word: &str) -> bool {
    Token::of_word(word).is_reserved()
}

/// The name or reserved word that `text` starts with, which may be empty.
fn word_at(text: &str) -> &str {
    let is_sign = |character| matches!(character, '_' | '$');
    if !text.starts_with(|first| unicode_ident::is_xid_start(first) || is_sign(first)) {
        return "";
    }
    // Decoding is slow, and most words are ASCII throughout.
    let plain = text.bytes().take_while(|&byte| byte.is_ascii_alphanumeric()).count();
    let rest = text[plain..].find(|next| !unicode_ident::is_xid_continue(next) && !is_sign(next));
    &text[..rest.map_or(text.len(), |length| plain + length)]
}

fn number_length(text: &[u8]) -> usize {
    let after_digits = |mut at: usize| {
        while let [b'0'..=b'9', ..] | [b'_', b'0'..=b'9', ..] = text[at..] {
            at += 1;
        }
        at
    };
    let mut end = after_digits(0);
    if let [b'.', b'0'..=b'9', ..] = text[end..] {
        end = after_digits(end + 1);
    }
    match text[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] => after_digits(end + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => after_digits(end + 2),
        _ => end,
    }
}
