//! Deals a [`Record`] out to the sources, as a tree for each that covers all its text.
//!
//! The sources are read as one text, so a phrase may run through several. Each then has its share of it.

use super::record::{Phrase, Record};
use super::token::{Lexeme, Token};
use super::{NodeKind, TokenKind};
use crate::source::Texts;

/// The tree of one source.
pub(crate) struct Lossless {
    /// Each comes before those within it, so the root is first.
    pub branches: Vec<Branch>,
    pub leaves: Vec<Leaf>,
}

pub(crate) struct Branch {
    pub kind: NodeKind,
    pub is_broken: bool,
    pub parent: u32,
    pub leaves: std::ops::Range<u32>,
    /// The first branch that is not within it.
    pub after: u32,
}

/// It ends where the next starts.
pub(crate) struct Leaf {
    pub kind: TokenKind,
    pub start: u32,
    pub parent: u32,
}

impl Record {
    pub(crate) fn into_trees(self, texts: &Texts) -> Vec<Lossless> {
        let mut builders: Vec<_> = (0..texts.count()).map(|_| Builder::new()).collect();
        for &(kind, span) in self.asides.iter().rev() {
            builders[span.source as usize].asides.push((kind, span.start, span.end));
        }
        let (mut phrases, mut open) = ((0..).zip(&self.phrases).peekable(), Vec::<(u32, &Phrase)>::new());
        for (index, lexeme) in (0..).zip(&self.lexemes) {
            while open.pop_if(|(_, phrase)| phrase.end <= index).is_some() {}
            while let Some(next) = phrases.next_if(|(_, phrase)| phrase.first <= index) {
                open.extend((next.1.end > index).then_some(next));
            }
            if lexeme.span.start < lexeme.span.end {
                builders[lexeme.span.source as usize].add(lexeme, &open);
            }
        }
        (0..).zip(builders).map(|(source, builder)| builder.finish(texts, source)).collect()
    }
}

struct Builder {
    tree: Lossless,
    /// Those still to come, last first.
    asides: Vec<(TokenKind, u32, u32)>,
    /// Each phrase that is open, with its branch.
    open: Vec<(u32, u32)>,
    /// How many bytes have their leaves.
    done: u32,
}

impl Builder {
    fn new() -> Self {
        let root = Branch { kind: NodeKind::Root, is_broken: false, parent: 0, leaves: 0..0, after: 0 };
        let tree = Lossless { branches: vec![root], leaves: Vec::new() };
        Self { tree, asides: Vec::new(), open: Vec::new(), done: 0 }
    }

    /// Space and comments go to the innermost phrase that has text on both sides of them.
    fn add(&mut self, lexeme: &Lexeme, phrases: &[(u32, &Phrase)]) {
        while let Some(&(phrase, branch)) = self.open.last()
            && phrases.get(self.open.len() - 1).is_none_or(|other| other.0 != phrase)
        {
            self.open.pop();
            self.close(branch);
        }
        self.fill_to(lexeme.span.start - u32::from(lexeme.has_lost_dot));
        for &(phrase, &Phrase { kind, is_broken, .. }) in &phrases[self.open.len()..] {
            let (parent, first) = (self.parent(), self.tree.leaves.len() as u32);
            self.open.push((phrase, self.tree.branches.len() as u32));
            self.tree.branches.push(Branch { kind, is_broken, parent, leaves: first..first, after: 0 });
            if kind == NodeKind::Arrow {
                self.leaf(TokenKind::Sign, lexeme.span.start);
            }
        }
        self.leaf(kind_of(lexeme.token, self.tree.branches[self.parent() as usize].kind), lexeme.span.end);
    }

    fn parent(&self) -> u32 {
        self.open.last().map_or(0, |&(_, branch)| branch)
    }

    fn close(&mut self, branch: u32) {
        let after = self.tree.branches.len() as u32;
        let branch = &mut self.tree.branches[branch as usize];
        (branch.leaves.end, branch.after) = (self.tree.leaves.len() as u32, after);
    }

    fn leaf(&mut self, kind: TokenKind, end: u32) {
        if self.done < end {
            self.tree.leaves.push(Leaf { kind, start: self.done, parent: self.parent() });
            self.done = end;
        }
    }

    fn fill_to(&mut self, offset: u32) {
        while let Some((kind, start, end)) = self.asides.pop_if(|&mut (_, start, _)| start < offset) {
            self.leaf(TokenKind::Space, start);
            self.leaf(kind, end);
        }
        self.leaf(TokenKind::Space, offset);
    }

    fn finish(mut self, texts: &Texts, source: u32) -> Lossless {
        while let Some((_, branch)) = self.open.pop() {
            self.close(branch);
        }
        let length = texts.text(source).len() as u32;
        if texts.is_table(source) {
            self.leaf(TokenKind::Table, length);
        }
        self.fill_to(length);
        self.close(0);
        self.tree
    }
}

/// Only the parser knows whether a word such as `let` or `max` is a name, so its phrase decides.
fn kind_of(token: Token, parent: NodeKind) -> TokenKind {
    match (token, parent) {
        (Token::Number, _) => TokenKind::Number,
        (Token::String, _) => TokenKind::String,
        (Token::Invalid, _) => TokenKind::Invalid,
        _ if !token.is_word() => TokenKind::Sign,
        (Token::Name, NodeKind::Error) | (_, NodeKind::Name | NodeKind::Path | NodeKind::Mention) => {
            TokenKind::Name
        }
        _ => TokenKind::Keyword,
    }
}
