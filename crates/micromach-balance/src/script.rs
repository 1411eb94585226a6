//! Actions at given steps: `3 fire buy 2`.

use micromach::{Kind, Program};

use crate::{Amount, Call, Error, names};

const VERBS: [&str; 7] = ["activate", "fire", "set", "add", "reload", "amend", "forget"];

/// Cues in the order in which they are done.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Script {
    cues: Vec<Cue>,
}

/// One line of a script.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cue {
    /// It is done just before this step; for 0, before the first state is looked at.
    pub step: u64,
    /// What is done.
    pub action: Action,
    /// Where it is written, for messages.
    pub place: String,
}

/// What a script can do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// Something done to the node of this path. A firing has its arguments there too, as a [`Call`] reads them.
    Node(String, Verb),
    /// This file is the whole new model.
    Reload(String),
    /// This file is a further section of the model.
    Amend(String),
    /// All state that is parked is forgotten.
    Forget,
}

/// What is done to a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    /// Asks a `user` node to act in the coming step.
    Activate,
    /// Fires a `user` node so many times.
    Fire(u32),
    /// Sets a pool's amount.
    Set(Amount),
    /// Adds to a pool's amount.
    Add(Amount),
}

impl Script {
    /// Reads a cue from each line that is neither empty nor a comment. Messages call the text `file`.
    ///
    /// # Errors
    /// The first line that is no cue.
    pub fn parse(file: &str, text: &str) -> Result<Self, Error> {
        let lines = text.lines().map(without_comment).zip(1..).filter(|(line, _)| !line.is_empty());
        lines.map(|(line, number)| Cue::parse(format!("{file}:{number}"), line)).collect()
    }

    /// By step, and within a step in the order given.
    pub fn cues(&self) -> &[Cue] {
        &self.cues
    }
}

impl FromIterator<Cue> for Script {
    fn from_iter<I: IntoIterator<Item = Cue>>(cues: I) -> Self {
        let mut cues = Vec::from_iter(cues);
        cues.sort_by_key(|cue| cue.step);
        Self { cues }
    }
}

impl Cue {
    /// Reads `STEP ACTION`.
    ///
    /// # Errors
    /// What is wrong with it, after its `place`.
    pub fn parse(place: String, line: &str) -> Result<Self, Error> {
        let (step, action) = first_word(line);
        let step = number(step).ok_or_else(|| {
            Error::new(format!(
                "`{}` is no step's number; write STEP ACTION, as in `3 fire buy`",
                shortened(step)
            ))
        });
        match step.and_then(|step| Ok((step, Action::parse(action)?))) {
            Ok((step, action)) => Ok(Self { step, action, place }),
            Err(error) => Err(error.at(place)),
        }
    }

    /// Refuses a cue that no world of this program could follow.
    ///
    /// # Errors
    /// The node is unknown, or of the wrong kind.
    pub fn check(&self, program: &Program) -> Result<(), Error> {
        let Action::Node(path, verb) = &self.action else { return Ok(()) };
        let of_node = if matches!(verb, Verb::Fire(_)) { Call::path(path) } else { path };
        let checked = names::find_one(program, of_node).and_then(|node| match verb {
            Verb::Activate | Verb::Fire(_) => {
                names::expect_user(program, node).and_then(|()| Call::check_arguments(program, node, path))
            }
            Verb::Set(amount) | Verb::Add(amount) if node.kind() == Some(Kind::Pool) => amount.check(node),
            _ if node.kind() == Some(Kind::Choice) => {
                Err(Error::new(format!("`{path}` is a choice, which only an action changes")))
            }
            _ => Err(Error::new(format!("`{path}` is not a pool"))),
        });
        checked.map_err(|error| error.at(&self.place))
    }
}

impl Action {
    fn parse(text: &str) -> Result<Self, Error> {
        let (word, rest) = first_word(text);
        let (path, count) = match rest.split_once(')').filter(|_| word == "fire") {
            Some((call, count)) => (&rest[..=call.len()], count.trim_start()),
            None => first_word(rest),
        };
        let file = rest.strip_prefix('"').and_then(|quoted| quoted.strip_suffix('"')).unwrap_or(rest);
        let on_node = |verb: Option<Verb>| verb.map(|verb| Self::Node(path.into(), verb));
        let (action, form) = match word {
            "activate" => (on_node(count.is_empty().then_some(Verb::Activate)), "activate NODE"),
            "fire" if count.is_empty() => (on_node(Some(Verb::Fire(1))), "fire NODE [TIMES]"),
            "fire" if rest.contains('(') && !rest.contains(')') => (None, "fire NODE(ARGUMENTS) [TIMES]"),
            "fire" => {
                (on_node(number(count).map(Verb::Fire)), "fire NODE [TIMES], with TIMES from 0 to 4294967295")
            }
            "set" => (on_node(count.parse().ok().map(Verb::Set)), "set POOL N, with an N such as 12 or 0.5"),
            "add" => (on_node(count.parse().ok().map(Verb::Add)), "add POOL N, with an N such as 12 or 0.5"),
            "reload" => (Some(Self::Reload(file.into())), "reload FILE"),
            "amend" => (Some(Self::Amend(file.into())), "amend FILE"),
            "forget" => (rest.is_empty().then_some(Self::Forget), "forget, with nothing after it"),
            _ => return Err(unknown_verb(word)),
        };
        action
            .filter(|action| *action == Self::Forget || !rest.is_empty())
            .ok_or_else(|| Error::new(format!("cannot do `{}`; write {form}", shortened(text))))
    }
}

fn unknown_verb(word: &str) -> Error {
    let word = shortened(word);
    let problem =
        if word.is_empty() { "the action is missing".into() } else { format!("`{word}` is no action") };
    Error::new(match VERBS.iter().find(|verb| strsim::osa_distance(verb, &word.to_lowercase()) < 2) {
        Some(verb) => format!("{problem}; did you mean `{verb}`?"),
        None => format!("{problem}; the actions are {}", VERBS.join(", ")),
    })
}

fn shortened(text: &str) -> String {
    text.char_indices().nth(60).map_or(text.into(), |(cut, _)| format!("{}…", &text[..cut]))
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

fn number<T: TryFrom<i128>>(text: &str) -> Option<T> {
    crate::whole_number(text)?.try_into().ok()
}

/// A comment starts with `#` or `//`, at the start of a word that is not in quotes.
fn without_comment(line: &str) -> &str {
    let starts_comment = |&at: &usize| {
        let (before, rest) = line.split_at(at);
        (rest.starts_with('#') || rest.starts_with("//"))
            && before.chars().next_back().is_none_or(char::is_whitespace)
    };
    let mut is_quoted = false;
    let outside_quotes = line.char_indices().filter_map(|(at, character)| {
        is_quoted ^= character == '"';
        (!is_quoted).then_some(at)
    });
    line[..outside_quotes.into_iter().find(starts_comment).unwrap_or(line.len())].trim()
}
