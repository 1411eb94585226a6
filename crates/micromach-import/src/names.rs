//! Makes names of captions, each unlike all others.

use std::collections::{HashMap, HashSet};

use micromach::tooling::names::{functions, is_reserved};

/// The keywords that are legal names too, and the words that the translator writes as they are.
const SOFT_WORDS: &str = "let end by carry instant random was moved use table for choice timer real action \
    every require try else set reset new remove pick do now self and or not whole sign";

const MOST_LETTERS: usize = 32;

pub struct Names {
    taken: HashSet<String>,
    /// The last number that each stem was given.
    counts: HashMap<String, usize>,
    locals: HashMap<&'static str, String>,
}

/// A caption's words in lower case, joined by `_`, as far as they fit a name.
pub fn stem(caption: &str) -> String {
    let lower = caption.to_lowercase().replace(['\'', '’'], "");
    let is_letter = |it: char| unicode_ident::is_xid_continue(it) && it != '_';
    let mut stem = String::new();
    for word in lower.split(|it| !is_letter(it)).filter(|word| !word.is_empty()) {
        if stem.is_empty() {
            stem.extend(word.chars().take(MOST_LETTERS));
        } else if stem.chars().count() + word.chars().count() < MOST_LETTERS {
            stem.extend(["_", word]);
        } else {
            break;
        }
    }
    stem
}

fn has_meaning(word: &str) -> bool {
    is_reserved(word)
        || functions().map(|(name, _)| name).chain(SOFT_WORDS.split_whitespace()).any(|it| it == word)
}

impl Names {
    pub fn new() -> Self {
        Self { taken: HashSet::new(), counts: HashMap::new(), locals: HashMap::new() }
    }

    pub fn of_caption(&mut self, caption: &str, kind: &str) -> String {
        let stem = stem(caption);
        if stem.is_empty() || stem == kind {
            self.numbered(kind, 0)
        } else if !stem.starts_with(unicode_ident::is_xid_start) {
            self.fresh(&format!("{kind}_{stem}"))
        } else if has_meaning(&stem) {
            self.fresh(&format!("{stem}_{kind}"))
        } else {
            self.fresh(&stem)
        }
    }

    /// Joins two stems.
    pub fn in_group(&mut self, group: &str, stem: &str, kind: &str) -> String {
        match group.starts_with(unicode_ident::is_xid_start) {
            true => self.fresh(&format!("{group}_{stem}")),
            false => self.fresh(&format!("{kind}_{group}_{stem}")),
        }
    }

    pub fn fresh(&mut self, wanted: &str) -> String {
        if !has_meaning(wanted) && self.taken.insert(wanted.into()) {
            wanted.into()
        } else {
            self.numbered(wanted, 1)
        }
    }

    /// A name for use within actions, which hides no node.
    pub fn local(&mut self, wanted: &'static str) -> String {
        if !self.locals.contains_key(wanted) {
            let name = self.fresh(wanted);
            self.locals.insert(wanted, name);
        }
        self.locals[wanted].clone()
    }

    fn numbered(&mut self, stem: &str, after: usize) -> String {
        let count = self.counts.entry(stem.into()).or_insert(after);
        loop {
            *count += 1;
            let name = format!("{stem}_{count}");
            if self.taken.insert(name.clone()) {
                return name;
            }
        }
    }
}
