//! The words of a model, and the names that subscripts make of them.

use std::collections::HashMap;
use std::sync::Arc;

/// An interned word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Symbol(pub(super) u32);

impl Symbol {
    /// In a path, a subscript that is known only when the action runs. It has no text.
    pub const CHOSEN: Self = Self(u32::MAX);
}

/// The standard map is used because the crate's own clusters keys such as `item1001`, `item1002`, ….
#[derive(Clone, Default)]
pub(crate) struct Words {
    texts: Vec<Arc<str>>,
    /// Filled when a word is first interned, which a model without tables and subscripts never needs.
    symbols: HashMap<Arc<str>, Symbol>,
    /// How many words the text has.
    written: usize,
    /// A family's name and a subscript, and the name that they make.
    joins: HashMap<(Symbol, Symbol), Symbol>,
    families: crate::hash::Map<Symbol, Symbol>,
}

impl Words {
    pub(super) fn new(texts: Vec<Arc<str>>) -> Self {
        Self { written: texts.len(), texts, ..Self::default() }
    }

    pub fn has(&self, symbol: Symbol) -> bool {
        (symbol.0 as usize) < self.texts.len()
    }

    pub fn text(&self, symbol: Symbol) -> &Arc<str> {
        &self.texts[symbol.0 as usize]
    }

    /// The symbol of a word, or of a number's subscript such as `[3]`.
    pub fn intern(&mut self, text: &str) -> Symbol {
        if self.symbols.is_empty() {
            self.symbols.extend(self.texts[..self.written].iter().cloned().zip((0..).map(Symbol)));
        }
        self.find(text).unwrap_or_else(|| {
            let symbol = self.fresh(text.into());
            self.symbols.insert(self.text(symbol).clone(), symbol);
            symbol
        })
    }

    /// The symbol of a text, if it is a subscript of any family.
    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.symbols.get(text).copied()
    }

    /// A symbol that equals no other, whatever its text.
    pub fn fresh(&mut self, text: Arc<str>) -> Symbol {
        self.texts.push(text);
        Symbol(self.texts.len() as u32 - 1)
    }

    /// The name of a family's member: `stock.iron` or `cell[3]`.
    pub fn join(&mut self, family: Symbol, subscript: Symbol) -> Symbol {
        self.joined(family, subscript).unwrap_or_else(|| {
            let member = self.fresh(join_texts(self.text(family), self.text(subscript)).into());
            self.joins.insert((family, subscript), member);
            self.families.insert(member, family);
            member
        })
    }

    /// The same, if anything has that name.
    pub fn joined(&self, family: Symbol, subscript: Symbol) -> Option<Symbol> {
        self.joins.get(&(family, subscript)).copied()
    }

    /// The families that a name is in, innermost first: `grid[1]` and `grid` for `grid[1][2]`.
    pub fn families(&self, name: Symbol) -> impl Iterator<Item = Symbol> {
        std::iter::successors(self.families.get(&name), |family| self.families.get(family)).copied()
    }

    /// A name without its subscripts.
    pub fn root(&self, name: Symbol) -> Symbol {
        self.families(name).last().unwrap_or(name)
    }
}

/// A path that is one part longer.
pub(crate) fn join_texts(path: &str, part: &str) -> String {
    [path, if part.starts_with('[') { "" } else { "." }, part].concat()
}
