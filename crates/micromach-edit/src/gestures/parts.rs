//! The parts of a statement that can be changed in place: modifiers, options and labels.

use micromach::tooling::syntax::{Node, NodeKind, Token};

use super::{At, Drawing, Refusal, layout, refuse, tree, typed};
use crate::Edit;

/// Words that exclude each other, with the default first. A default that has no word is empty.
type Group = &'static [&'static str];

const WHEN: Group = &["passive", "user", "auto", "start"];
const DIRECTION: Group = &["pull", "push"];
const AMOUNT: Group = &["any", "all"];

/// The order in which people write modifiers.
const ORDER: [&str; 14] = [
    "in", "out", "inout", "passive", "user", "auto", "start", "pull", "push", "any", "all", "instant",
    "random", "real",
];

/// What a statement is, and what can be changed of it.
#[derive(Debug)]
pub struct Parts<'a> {
    /// Its keyword, or else `flow`, `condition`, `trigger`, `binding`, `instance`, `definition` or `command`.
    pub kind: &'a str,
    /// The name that it declares, without subscripts.
    pub name: Option<&'a str>,
    /// Words that exclude each other, and the one in force. The first is the default, which may be empty.
    pub modifiers: Vec<(Group, &'a str)>,
    /// Each option, or such a part as `rate`, with what is written for it.
    pub fields: Vec<(&'a str, &'a str)>,
    /// What else a change to it holds for.
    pub reach: Option<String>,
}

/// Describes a statement or a command.
pub fn parts(statement: Node<'_>) -> Parts<'_> {
    let kind = kind(statement);
    let chosen = |group: Group| written_modifiers(statement).map(Token::text).find(|it| group.contains(it));
    let modifiers = groups(kind).iter().map(|&group| (group, chosen(group).unwrap_or(group[0]))).collect();
    let mut names = usual_fields(kind).to_vec();
    let options = statement.children().filter(|it| it.kind() == NodeKind::Option).map(tree::first_word);
    names.extend(options.filter(|word| !usual_fields(kind).contains(word) && *word != "was"));
    let text = |name| match (holder(statement, name), is_option(name)) {
        (Some(option), true) => option.text()[name.len()..].trim_start(),
        (part, _) => part.map_or("", Node::text),
    };
    let reach = match (tree::is_in_loop(statement), tree::definitions(statement).last()) {
        (true, _) => Some("A change holds for every turn of its loop.".into()),
        (false, definition) => definition.map(|name| format!("A change holds for every `{name}`.")),
    };
    let name = statement.child(NodeKind::Name).map(tree::first_word);
    Parts { kind, name, modifiers, fields: names.into_iter().map(|name| (name, text(name))).collect(), reach }
}

impl Drawing {
    /// Gives a node a modifier in place of its rival, or takes it away. A default is not written.
    ///
    /// # Errors
    /// If the node cannot have it.
    pub fn modify(&self, at: At, word: &str, is_on: bool) -> Result<Self, Refusal> {
        let statement = self.statement(at)?;
        let (file, kind) = (statement.file(), kind(statement));
        let Some(group) = groups(kind).iter().find(|group| group.contains(&word) && !word.is_empty()) else {
            return refuse(format!("this {kind} cannot be `{word}`"));
        };
        let mut rivals = written_modifiers(statement).filter(|it| group.contains(&it.text()));
        let edits = if !is_on {
            layout::removal_of_words(rivals.filter(|it| it.text() == word).collect())
        } else if word == group[0] {
            layout::removal_of_words(rivals.filter(|it| it.text() != word).collect())
        } else if let Some(rival) = rivals.next() {
            [rival].into_iter().chain(rivals).map(|it| Edit::new(file, it.range(), word)).collect()
        } else {
            let rank = |word| ORDER.iter().position(|&it| it == word).unwrap_or(ORDER.len());
            let next = tree::words(statement).find(|it| rank(it.text()) > rank(word));
            let start = next.map_or(statement.range(), Token::range).start;
            vec![Edit::new(file, start..start, format!("{word} "))]
        };
        self.changed(statement, &edits)
    }

    /// Writes what was typed into one of a statement's [fields](Parts::fields). An empty option is left out.
    ///
    /// # Errors
    /// If the text is more or less than that field, or would replace a comment.
    pub fn set(&self, at: At, field: &str, text: &str) -> Result<Self, Refusal> {
        let statement = self.statement(at)?;
        let (file, Parts { kind, fields, .. }) = (statement.file(), parts(statement));
        if !fields.iter().any(|&(name, _)| name == field) {
            return refuse(format!("this {kind} has no `{field}`"));
        }
        let holder = holder(statement, field);
        if is_option(field) && text.trim().is_empty() {
            return self.changed(statement, &layout::removal(holder.as_slice()));
        }
        if holder.is_some_and(|it| it.tokens().any(|token| token.kind().is_comment())) {
            return refuse("there is a comment within it: change it in the text");
        }
        let text = match field {
            "rate" => typed::rate(text)?.into(),
            "test" => typed::test(text)?.into(),
            "formula" => typed::expression(text)?.into(),
            word => typed::option(kind, word, text)?,
        };
        let edit = match (holder, statement.child(NodeKind::Arrow)) {
            (Some(option), _) if is_option(field) => {
                let (word, end) = (option.range().start + field.len(), option.range().end);
                let start = end - file.text()[word..end].trim_start().len();
                Edit::new(file, start..end, if start == word { format!(" {text}") } else { text })
            }
            (Some(part), _) => Edit::new(file, part.range(), text),
            (None, Some(arrow)) => Edit::new(file, arrow.range().start + 1..arrow.range().start + 1, text),
            (None, None) => {
                let end = end_of_options_before(statement, field);
                Edit::new(file, end..end, format!(" {field} {text}"))
            }
        };
        self.changed(statement, &[edit])
    }

    fn changed(&self, statement: Node<'_>, edits: &[Edit]) -> Result<Self, Refusal> {
        let mut changed = self.edited(edits, Some(At::of(statement)))?.expecting(self.count())?;
        // Its first word may have gone, with the space before it or after it.
        let start = |at: At| {
            let tokens =
                std::iter::successors(changed.syntax.file(at.file).token_at(at.offset), |it| it.next());
            Some(At { offset: tokens.into_iter().find(|it| !it.kind().is_trivia())?.range().start, ..at })
        };
        changed.subject = changed.subject.and_then(start);
        Ok(changed)
    }
}

pub fn kind(statement: Node<'_>) -> &str {
    if let Some(arrow) = statement.child(NodeKind::Arrow) {
        return match (tree::first_word(arrow), arrow.child(NodeKind::Label)) {
            ("-", _) => "flow",
            (_, Some(_)) => "condition",
            _ if tree::words(arrow).any(|it| it.text() == "*") => "trigger",
            _ => "binding",
        };
    }
    match statement.kind() {
        // Without an option, a timer reads like an instance.
        NodeKind::Instance if tree::first_word(statement) == "timer" => "timer",
        NodeKind::Instance => "instance",
        NodeKind::Definition => "definition",
        NodeKind::Command => "command",
        _ => statement.own_tokens().next().map_or("", Token::text),
    }
}

fn groups(kind: &str) -> &'static [Group] {
    match kind {
        "pool" => &[WHEN, DIRECTION, AMOUNT, &["", "real"]],
        "source" => &[WHEN, &["all", "any"]],
        "drain" | "delay" => &[WHEN, AMOUNT],
        "gate" => &[WHEN, AMOUNT, &["", "random"]],
        "converter" => &[WHEN, &["", "instant"]],
        "action" => &[WHEN],
        _ => &[],
    }
}

/// In the order in which people write them.
fn usual_fields(kind: &str) -> &'static [&'static str] {
    match kind {
        "pool" => &["of", "at", "min", "max", "add"],
        "timer" => &["at", "max"],
        "delay" => &["by"],
        "choice" => &["of", "at"],
        "action" => &["every"],
        "flow" => &["rate"],
        "condition" => &["test"],
        "let" | "assert" | "end" => &["formula"],
        _ => &[],
    }
}

fn is_option(field: &str) -> bool {
    !matches!(field, "rate" | "test" | "formula")
}

fn written_modifiers(statement: Node<'_>) -> impl Iterator<Item = Token<'_>> {
    statement.child(NodeKind::Modifiers).into_iter().flat_map(tree::words)
}

/// The phrase that has a field, if it is written.
fn holder<'a>(statement: Node<'a>, field: &str) -> Option<Node<'a>> {
    match field {
        "rate" | "test" => statement.child(NodeKind::Arrow)?.child(NodeKind::Label),
        "formula" => statement.child(NodeKind::Expression),
        word => {
            statement.children().find(|it| it.kind() == NodeKind::Option && tree::first_word(*it) == word)
        }
    }
}

fn end_of_options_before(statement: Node<'_>, word: &str) -> usize {
    let earlier: Vec<_> = usual_fields(kind(statement)).iter().take_while(|&&it| it != word).collect();
    let comes_before = |it: &Node<'_>| match it.kind() {
        NodeKind::Name | NodeKind::Parameters => true,
        NodeKind::Option => earlier.contains(&&tree::first_word(*it)),
        _ => false,
    };
    statement.children().filter(comes_before).last().unwrap_or(statement).range().end
}
