//! Follows each path beyond its first name: into definitions, families and tables, and through `ref`s.

use std::collections::HashMap;
use std::sync::Arc;

use smallvec::SmallVec;

use super::super::paths::{Part, parts};
use super::entities::{Entities, Space, Spot};
use super::notes::{Notes, Read};
use super::{EntityId, EntityKind, Mention, Move, Names, Role};
use crate::graph::Span;
use crate::hash::{Map, Set};
use crate::sheet::{self, Content};
use crate::syntax::{Cell, MAX_NESTING, Name, Op, Path, Subscript};

/// How far a path has been followed. It may fork at a `ref`, or in a family of mixed instances.
#[derive(Clone, Default)]
pub(super) struct Trail {
    pub spots: SmallVec<[Spot; 1]>,
    /// What its last name stands for, subscripts aside.
    pub members: SmallVec<[EntityId; 1]>,
}

pub(super) struct Linker<'t> {
    pub entities: Entities<'t>,
    pub notes: &'t Notes,
    pub mentions: Vec<Mention>,
    pub moves: Vec<Move>,
    offers: Option<Vec<EntityId>>,
    /// Where each noted path ends, by the span of its first name.
    ends: Map<Span, Trail>,
    /// What each `ref` is bound to, in any instance.
    bound: Map<EntityId, Vec<Spot>>,
    /// The words that each subscript of a family may be, and the columns that they are taken from.
    keys: Map<(EntityId, usize), HashMap<Arc<str>, EntityId>>,
    key_columns: Set<(EntityId, usize, u32, u32)>,
    /// Whether this round has learnt something of the last three.
    has_learnt: bool,
}

impl<'t> Linker<'t> {
    pub fn new(entities: Entities<'t>, notes: &'t Notes) -> Self {
        let (mentions, moves, offers, ends, bound, keys, key_columns) = Default::default();
        Self { entities, notes, mentions, moves, offers, ends, bound, keys, key_columns, has_learnt: false }
    }

    /// A name may be used before it is declared or bound, so this takes rounds until one learns nothing.
    pub fn finish(mut self) -> Names {
        for _ in 0..MAX_NESTING {
            (self.mentions, self.moves, self.offers, self.has_learnt) = Default::default();
            self.notes.reads.iter().for_each(|&read| self.link_read(read));
            self.link_statements();
            if !self.has_learnt {
                break;
            }
        }
        let (entities, mut mentions) = (self.entities.all, self.mentions);
        for (entity, declared) in entities.iter().enumerate() {
            let mention = |&span| Mention { span, entity, role: Role::Declaration, cell: None };
            mentions.extend(declared.declarations.iter().map(mention));
        }
        mentions.sort_unstable_by_key(|it| (it.span, it.entity, it.role));
        mentions.dedup_by_key(|it| (it.span, it.entity));
        Names { entities, mentions, moves: self.moves, offers: self.offers, is_whole: false }
    }

    pub fn mention(&mut self, span: Span, entity: EntityId, role: Role) {
        self.mentions.push(Mention { span, entity, role, cell: None });
    }

    /// Adds what could stand in a span, if the cursor is there.
    pub fn offer(&mut self, span: Span, find: impl FnOnce(&mut Self) -> Vec<EntityId>) {
        if self.notes.has_cursor(span) {
            let found = find(self);
            self.offers.get_or_insert_default().extend(found);
        }
    }

    pub fn end_of(&self, path: Path) -> Trail {
        self.ends.get(&self.entities.tree.segments(path)[0].span).cloned().unwrap_or_default()
    }

    pub fn has_read(&self, name: Name) -> bool {
        self.ends.contains_key(&name.span)
    }

    fn link_read(&mut self, Read { path, owner, local }: Read) {
        let (first, parts) = parts(self.entities.tree, path);
        self.offer(first.span, |Self { entities, notes, .. }| {
            let is_hidden = |symbol| notes.in_sight.iter().any(|&it| notes.locals[it].1.symbol == symbol);
            let find = |symbol| entities.member(owner, symbol).filter(|_| !is_hidden(symbol));
            [notes.in_sight.clone(), entities.found_by(Space::Members, find)].concat()
        });
        let mut trail = Trail::default();
        if let Some(local) = local {
            self.mention(first.span, local, Role::Use);
            let range = self.notes.ranges.get(&self.notes.locals[local].1.span);
            let spots = range.into_iter().flat_map(|&range| self.end_of(range).spots);
            trail
                .spots
                .extend(spots.map(|it| if let Spot::Table(id) = it { Spot::Row(id, None) } else { it }));
        } else if let Some(member) = self.entities.member(owner, first.symbol) {
            self.reach(first, member, Role::Use, &mut trail);
        }
        let end = self.follow(trail, &parts, Role::Use);
        self.ends.insert(first.span, end);
    }

    pub fn reach(&mut self, name: Name, member: EntityId, role: Role, trail: &mut Trail) {
        self.mention(name.span, member, role);
        trail.members.push(member);
        self.arrive(member, 0, trail);
    }

    /// Adds where a member leads after so many subscripts.
    fn arrive(&self, member: EntityId, subscripts: usize, trail: &mut Trail) {
        for shape in self.entities.shapes.get(&member).into_iter().flatten() {
            if shape.subscripts > subscripts {
                trail.spots.push(Spot::Family(member, subscripts));
            } else if shape.subscripts == subscripts && shape.is_ref {
                trail.spots.extend(self.bound.get(&member).into_iter().flatten().copied());
            } else if shape.subscripts == subscripts {
                trail.spots.extend(shape.spot);
            }
        }
    }

    pub fn follow(&mut self, mut trail: Trail, parts: &[Part], role: Role) -> Trail {
        for &part in parts {
            let (mut next, mut seen) = (Trail::default(), Set::default());
            for &spot in trail.spots.iter().filter(|&&spot| trail.spots.len() == 1 || seen.insert(spot)) {
                self.step(spot, part, role, &mut next);
            }
            self.offer(part.span(), |_| Vec::new());
            trail = next;
        }
        trail
    }

    fn step(&mut self, spot: Spot, part: Part, role: Role, next: &mut Trail) {
        let tables = self.entities.tables;
        match (spot, part) {
            (Spot::Inside(owner), Part::Name(name)) => {
                self.offer(name.span, |Self { entities, .. }| {
                    entities.found_by(Space::Members, |symbol| entities.own(owner, symbol, Space::Members))
                });
                let member = self.entities.own(owner, name.symbol, Space::Members);
                let label =
                    self.entities.own(owner, name.symbol, Space::Labels).filter(|_| role != Role::Use);
                member.into_iter().chain(label).for_each(|it| self.reach(name, it, role, next));
            }
            (Spot::Family(family, before), _) => {
                if let Some(span) = self.lone_word(part) {
                    let all = |this: &mut Self| this.keys.get(&(family, before)).cloned().unwrap_or_default();
                    self.offer(span, |this| all(this).into_values().collect());
                }
                if let Some(word) = self.word(part)
                    && let Some(keys) = self.keys.get(&(family, before))
                    && let Some(&key) = keys.get(self.entities.tree.word(word))
                {
                    self.mention(word.span, key, Role::Use);
                }
                next.members.push(family);
                self.arrive(family, before + 1, next);
            }
            (Spot::Table(table), _) => {
                if let Some(span) = self.lone_word(part) {
                    self.offer(span, |this| this.entities.keys(table, 0));
                }
                let row = self.word(part).and_then(|word| self.link_key(table, word));
                next.spots.push(Spot::Row(table, row));
            }
            (Spot::Row(table, row), Part::Name(name)) => {
                self.offer(name.span, |this| {
                    let named = tables[table].sheet.columns.iter().zip(0..).filter(|(it, _)| !it.is_empty());
                    named.map(|(_, column)| this.entities.column(table, column)).collect()
                });
                if let Some(column) = tables[table].find_column(self.entities.tree.word(name)) {
                    let entity = self.entities.column(table, column);
                    let cell = row.map(|row| match tables.at(Cell { table, row, column }) {
                        sheet::Cell { span, content: Content::Empty } => Span { end: span.start, ..*span },
                        cell => cell.span,
                    });
                    self.mentions.push(Mention { span: name.span, entity, role: Role::Use, cell });
                    next.spots.push(Spot::Column(table, column));
                }
            }
            _ => {}
        }
    }

    /// The word that a part of a path is, with a dot or in quotes.
    fn word(&self, part: Part) -> Option<Name> {
        match part {
            Part::Name(name) => Some(name),
            Part::Subscript(subscript) => match *self.entities.tree.ops(subscript.expression) {
                [(Op::Word(word), span)] => Some(Name::new(word, span)),
                _ => None,
            },
        }
    }

    /// Where a part is a word, or a lone name in whose place a word could stand.
    fn lone_word(&self, part: Part) -> Option<Span> {
        let tree = self.entities.tree;
        let Part::Subscript(subscript) = part else { return Some(part.span()) };
        match *tree.ops(subscript.expression) {
            [(Op::Word(_), span)] => Some(span),
            [(Op::Read(path), span)] => (span == tree.segments(path)[0].span).then_some(span),
            _ => None,
        }
    }

    /// Links a word to the row of that key.
    pub fn link_key(&mut self, table: u32, word: Name) -> Option<u32> {
        self.offer(word.span, |this| this.entities.keys(table, 0));
        let row = self.entities.tables[table].row(&sheet::word(self.entities.tree.word(word)))?;
        let key = self.entities.key(Cell { table, row, column: 0 })?;
        self.mention(word.span, key, Role::Use);
        Some(row)
    }

    /// A `ref` leads on only if it stands for a family or a choice.
    pub fn bind(&mut self, reference: EntityId, origin: Path) {
        for spot in self.end_of(origin).spots {
            let bound = self.bound.entry(reference).or_default();
            if matches!(spot, Spot::Family(..) | Spot::Row(..)) && !bound.contains(&spot) {
                bound.push(spot);
                self.has_learnt = true;
            }
        }
    }

    /// Learns which words a subscript of a declaration may be. A row's key goes before a word in the text.
    pub fn add_keys(&mut self, family: EntityId, before: usize, subscript: Subscript) {
        let tree = self.entities.tree;
        if let Some(word) = self.word(Part::Subscript(subscript)) {
            let keys = self.keys.entry((family, before)).or_default();
            keys.entry(tree.word(word).clone()).or_insert_with(|| {
                self.has_learnt = true;
                self.entities.add(tree.word(word).clone(), EntityKind::Key, Some(word.span))
            });
        }
        for spot in tree.last_path(subscript.expression).map(|it| self.end_of(it)).unwrap_or_default().spots {
            let (table, column) = match spot {
                Spot::Row(table, _) => (table, 0),
                Spot::Column(table, column) => (table, column),
                _ => continue,
            };
            if self.key_columns.insert((family, before, table, column)) {
                let keys = self.entities.keys(table, column).into_iter().rev();
                let named = keys.map(|key| (self.entities.all[key].name.clone(), key));
                self.keys.entry((family, before)).or_default().extend(named);
                self.has_learnt = true;
            }
        }
    }
}
