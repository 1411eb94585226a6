//! What can be written at the cursor.
//!
//! Half-typed text does not parse. So the word at the cursor is replaced by a name, and its line is finished in
//! one way after another, until the compiler reads that name and can tell what else could stand there.

use lsp_types::{CompletionItem, CompletionItemKind as Icon, CompletionItemTextEdit, CompletionResponse};
use micromach::Source;
use micromach::tooling::graph::Kind;
use micromach::tooling::names::{Entity, EntityKind, Names, functions, is_word, survey};
use micromach::tooling::syntax::{File, NodeKind, Syntax, TokenKind};

use crate::model::Cursor;

const PLACEHOLDER: &str = "at_the_cursor";
/// What may be missing within the innermost bracket, and after the last.
const ENDINGS: [(&str, &str); 9] = [
    ("", ""),
    ("", " --> x"),
    ("", ".> x"),
    ("", " {}"),
    ("", " \"\""),
    ("", " = 0"),
    (" : 0", ""),
    (" : 0", "-> x"),
    ("", ")"),
];

const STATEMENTS: &str = "pool source drain gate converter delay timer choice action ref let table use for assert \
    end unit delete modify moved passive user auto start push pull any all instant random real in out inout";
const COMMANDS: &str = "require let if else try set reset new remove for pick do any source";
const OPTIONS: &str = "at min max add by of from to was every";
const OPERANDS: &str = "true false active all now carry dice drain";

/// The word that is being typed, and its line.
struct Typed<'a> {
    text: &'a str,
    start: usize,
    end: usize,
    /// Its line up to it.
    lead: &'a str,
    is_quoted: bool,
    /// How many braces the file leaves open.
    unclosed: usize,
}

pub fn complete(cursor: &Cursor) -> CompletionResponse {
    let syntax = Syntax::parse_part(&[cursor.text().source()]);
    let items = Typed::at(syntax.file(0), cursor.offset).map(|typed| items(cursor, syntax.file(0), &typed));
    CompletionResponse::CompletionItemList(items.unwrap_or_default())
}

impl<'a> Typed<'a> {
    /// There is none in a comment, a number or a table, or after the dot that opens an edge.
    fn at(file: File<'a>, offset: usize) -> Option<Self> {
        let text = file.text();
        let before = text.get(..offset)?.trim_end_matches(is_in_name);
        let (start, end) = (before.len(), text.len() - text[offset..].trim_start_matches(is_in_name).len());
        let lead = before.rsplit('\n').next()?;
        let token = offset.checked_sub(1).and_then(|last| file.token_at(last));
        let is_in_comment = token.is_some_and(|it| match it.kind() {
            TokenKind::BlockComment => offset < it.range().end || !it.text().ends_with("*/"),
            kind => kind == TokenKind::LineComment,
        });
        let is_number = text[start..offset].starts_with(|first: char| first.is_ascii_digit());
        let has_only_sign = start == offset
            && match lead.strip_suffix('.') {
                Some(before) => !before.ends_with(|last| is_in_name(last) || last == ']'),
                None => lead.ends_with('"') && lead.matches('"').count() % 2 == 0,
            };
        let is_quoted = lead.matches('"').count() % 2 == 1;
        let count = |brace| file.root().tokens().filter(|token| token.text() == brace).count();
        let unclosed = count("{").saturating_sub(count("}"));
        (!is_in_comment && !is_number && !has_only_sign && !file.is_table()).then_some(Self {
            text,
            start,
            end,
            lead,
            is_quoted,
            unclosed,
        })
    }

    /// What closes the line's brackets: with the arguments that its calls still need, and without them.
    fn closers(&self) -> Vec<String> {
        let mut open = Vec::new();
        for (at, character) in self.lead.char_indices() {
            match (character, open.last_mut()) {
                ('(', _) => {
                    let name = self.lead[..at].rsplit(|it| !is_in_name(it)).next();
                    let usage = functions().find(|it| Some(it.0) == name).map_or("", |(_, usage)| usage);
                    open.push((usage.trim_end_matches(", …").matches(',').count(), ")"));
                }
                ('[', _) => open.push((0, "]")),
                (',', Some((lacking, _))) => *lacking = lacking.saturating_sub(1),
                (')' | ']', _) => _ = open.pop(),
                _ => {}
            }
        }
        let with = |argument: &str| {
            open.iter().rev().map(|&(lacking, closer)| argument.repeat(lacking) + closer).collect()
        };
        let mut closers: Vec<String> = vec![with(", 0"), with("")];
        closers.dedup();
        closers
    }

    /// The whole text, with each way to finish the line.
    fn finished(&self) -> impl Iterator<Item = String> {
        let (before, after) = (&self.text[..self.start], &self.text[self.end..]);
        // An open block is most likely the one being typed, so the lines below are no part of it.
        let (line, below) = after.split_at(after.find('\n').unwrap_or(after.len()));
        let after = [line, "\n", &"}".repeat(self.unclosed), below].concat();
        let quote = if self.is_quoted { "\"" } else { "" };
        // What follows on the line gives way, but for a brace.
        let rest = after[after.find(['\n', '{', '}']).unwrap_or(after.len())..].to_owned();
        let endings = self.closers().into_iter().flat_map(move |closers| {
            ENDINGS.map(|(within, last)| [quote, within, &closers, last, " ", &rest].concat())
        });
        let as_it_is = (!self.is_quoted || after.starts_with('"')).then_some(after);
        as_it_is.into_iter().chain(endings).map(move |ending| [before, PLACEHOLDER, &ending].concat())
    }
}

fn is_in_name(character: char) -> bool {
    is_word(&format!("_{character}"))
}

fn surveyed(cursor: &Cursor, typed: &Typed<'_>) -> Option<Names> {
    typed.finished().find_map(|text| {
        let mut sources = cursor.model.sources();
        sources[cursor.file] = Source::new(&cursor.text().name, &text);
        Some(survey(&sources, Some((cursor.file, typed.start)))).filter(|names| names.offers.is_some())
    })
}

fn items(cursor: &Cursor, file: File<'_>, typed: &Typed<'_>) -> Vec<CompletionItem> {
    let names = surveyed(cursor, typed).unwrap_or_default();
    let item = |rank: u8, word: &str, icon, detail: &str| {
        // In brackets, a word that is no loop's name stands in quotes.
        let needs_quotes =
            icon == Icon::EnumMember && !typed.is_quoted && typed.lead.trim_end().ends_with('[');
        let label = if needs_quotes { format!("\"{word}\"") } else { word.into() };
        let edit = cursor.text().edit(typed.start..cursor.offset, &label);
        CompletionItem {
            label,
            kind: Some(icon),
            detail: Some(detail.into()),
            sort_text: Some(format!("{rank}{word}")),
            filter_text: Some(word.into()),
            text_edit: Some(CompletionItemTextEdit::TextEdit(edit)),
            ..CompletionItem::default()
        }
    };
    let mut offered: Vec<_> = names.offers.iter().flatten().map(|&id| &names.entities[id]).collect();
    let is_declared_here =
        names.entities.iter().any(|it| *it.name == *PLACEHOLDER && it.kind != EntityKind::Instance);
    let previous = typed.lead.split_whitespace().next_back().unwrap_or("{");
    let takes_only_names = is_declared_here
        || typed.is_quoted
        || typed.lead.ends_with(['.', '['])
        || ["of", "from", "to", "in", "delete", "do", "set", "reset", "remove"].contains(&previous);
    let starts_statement = previous.ends_with(['{', '}']);
    let is_in_action = is_in_action(file, typed.start);
    if starts_statement && !takes_only_names && !is_in_action {
        offered.extend(
            names.entities.iter().filter(|it| it.kind == EntityKind::Definition && it.within.is_none()),
        );
    }
    let offered = offered.into_iter().filter(|it| !it.name.is_empty() && *it.name != *PLACEHOLDER);
    let mut items: Vec<_> = offered
        .map(|entity| {
            let (rank, icon, detail) = describe(entity);
            item(rank, &entity.name, icon, detail)
        })
        .collect();
    if !takes_only_names {
        let follows_keywords =
            typed.lead.split_whitespace().all(|it| STATEMENTS.split(' ').any(|word| word == it));
        let keywords: &[_] = match is_in_action {
            true if starts_statement => &[COMMANDS],
            true => &[OPERANDS],
            false if starts_statement || follows_keywords => &[STATEMENTS],
            false => &[OPTIONS, OPERANDS],
        };
        let keywords = keywords.iter().flat_map(|words| words.split(' '));
        items.extend(keywords.map(|word| item(4, word, Icon::Keyword, "keyword")));
        let builtins = functions().filter(|_| !starts_statement && !follows_keywords);
        items
            .extend(builtins.map(|(name, usage)| item(3, name, Icon::Function, &format!("{name}({usage})"))));
    }
    items.sort_by(|first, second| first.sort_text.cmp(&second.sort_text));
    items.dedup_by(|first, second| first.sort_text == second.sort_text);
    items
}

fn is_in_action(file: File<'_>, offset: usize) -> bool {
    let Some(token) = offset.checked_sub(1).and_then(|last| file.token_at(last)) else { return false };
    let mut blocks = token.parent().ancestors().filter(|node| node.kind() == NodeKind::Block);
    blocks.any(|block| {
        let is_closed_before = block.range().end <= offset && block.text().ends_with('}');
        !is_closed_before && block.parent().is_some_and(|owner| owner.kind() == NodeKind::Node)
    })
}

/// How early it is listed, its icon, and what it is.
fn describe(entity: &Entity) -> (u8, Icon, &'static str) {
    match entity.kind {
        EntityKind::Local => (0, Icon::Variable, "local name"),
        EntityKind::Key => (1, Icon::EnumMember, "key"),
        EntityKind::Column => (1, Icon::Field, "column"),
        _ if entity.is_family => (2, Icon::Struct, "family"),
        EntityKind::Node(Kind::Pool) => (2, Icon::Variable, "pool"),
        EntityKind::Node(Kind::Source) => (2, Icon::Variable, "source"),
        EntityKind::Node(Kind::Drain) => (2, Icon::Variable, "drain"),
        EntityKind::Node(Kind::Gate) => (2, Icon::Variable, "gate"),
        EntityKind::Node(Kind::Converter) => (2, Icon::Variable, "converter"),
        EntityKind::Node(Kind::Delay) => (2, Icon::Variable, "delay"),
        EntityKind::Node(Kind::Choice) => (2, Icon::Enum, "choice"),
        EntityKind::Node(Kind::Action) => (2, Icon::Method, "action"),
        EntityKind::Ref => (2, Icon::Reference, "ref"),
        EntityKind::Let => (2, Icon::Constant, "let"),
        EntityKind::Function => (2, Icon::Function, "function"),
        EntityKind::Table => (2, Icon::Struct, "table"),
        EntityKind::Instance => (2, Icon::Module, "instance"),
        EntityKind::Definition => (2, Icon::Class, "definition"),
        EntityKind::Unit => (2, Icon::Unit, "unit"),
        EntityKind::Label => (2, Icon::Operator, "label"),
        EntityKind::Assertion => (2, Icon::Event, "assertion"),
    }
}
