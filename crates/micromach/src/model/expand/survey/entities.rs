//! All that a text declares, whether or not it is ever written out.

use std::sync::Arc;

use super::super::TableIds;
use super::super::directory::{Directory, Owner};
use super::notes::{LocalId, Notes};
use super::{Entity, EntityId, EntityKind};
use crate::graph::{Kind, Span};
use crate::hash::Map;
use crate::model::tables::{Datum, Tables};
use crate::syntax::{Cell, Member, MemberKind, Name, Rows, Statement, Symbol, Tree};

/// Names in different spaces do not clash.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Space {
    Members,
    Labels,
    Assertions,
    Types,
}

/// Where a path has come to, if it can go on from there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Spot {
    /// A family, after so many subscripts.
    Family(EntityId, usize),
    /// An instance of this definition.
    Inside(Owner),
    Table(u32),
    /// A row of a table, which the text may name.
    Row(u32, Option<u32>),
    /// A cell in this column of a table.
    Column(u32, u32),
}

/// What one declaration makes of a name with so many subscripts.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Shape {
    pub subscripts: usize,
    pub is_ref: bool,
    pub spot: Option<Spot>,
}

pub(super) struct Entities<'t> {
    pub tree: &'t Tree,
    pub directory: &'t Directory,
    pub tables: &'t Tables,
    table_ids: &'t TableIds,
    /// The locals come first, so that a [`LocalId`] is an [`EntityId`].
    pub all: Vec<Entity>,
    pub shapes: Map<EntityId, Vec<Shape>>,
    /// Unlike the directory, this has what is deleted too.
    declared: Map<(Owner, Symbol, Space), EntityId>,
    definitions: Map<Owner, EntityId>,
    bodies: Map<EntityId, Owner>,
    /// The rows and columns that have been asked for, by where they are written.
    of_sheets: Map<Span, EntityId>,
}

impl<'t> Entities<'t> {
    pub fn of(
        tree: &'t Tree,
        directory: &'t Directory,
        tables: &'t Tables,
        table_ids: &'t TableIds,
        notes: &Notes,
    ) -> Self {
        let (all, shapes, declared, definitions, bodies, of_sheets) = Default::default();
        let mut entities = Self {
            tree,
            directory,
            tables,
            table_ids,
            all,
            shapes,
            declared,
            definitions,
            bodies,
            of_sheets,
        };
        for &(_, name) in &notes.locals {
            let local = entities.add(tree.word(name).clone(), EntityKind::Local, Some(name.span));
            entities.all[local].is_doubted = tree.doubts(name.symbol);
        }
        (0..tree.statements.len()).for_each(|index| entities.declare_statement(index));
        (0..tree.statements.len()).for_each(|index| entities.add_shape(index));
        for (&(owner, _), local) in notes.locals.iter().zip(0 as LocalId..) {
            entities.all[local].within = entities.definition_of(owner);
        }
        entities
    }

    pub fn add(&mut self, name: Arc<str>, kind: EntityKind, declaration: Option<Span>) -> EntityId {
        let (within, is_family, is_deleted, is_doubted) = Default::default();
        let declarations = declaration.into_iter().collect();
        self.all.push(Entity { name, kind, within, declarations, is_family, is_deleted, is_doubted });
        self.all.len() - 1
    }

    pub fn owner(&self, statement: usize) -> Owner {
        self.directory.positions[statement].owner
    }

    fn declare_statement(&mut self, index: usize) {
        let (tree, owner) = (self.tree, self.owner(index));
        let (name, space, kind) = match tree.statements[index] {
            Statement::Member(ref member) => (member.name, Space::Members, kind_of(member)),
            Statement::Edge(ref edge) => match edge.label {
                Some(label) => (label, Space::Labels, EntityKind::Label),
                None => return,
            },
            Statement::Assertion(ref assertion) => (assertion.name, Space::Assertions, EntityKind::Assertion),
            Statement::Unit(name) => (name, Space::Types, EntityKind::Unit),
            Statement::Open(name) => {
                let entity = match name {
                    Some(name) => self.declare(owner, name, Space::Types, EntityKind::Definition),
                    None => self.add("".into(), EntityKind::Definition, None),
                };
                // A definition has at least its `Close`.
                self.definitions.insert(self.owner(index + 1), entity);
                self.bodies.insert(entity, self.owner(index + 1));
                return;
            }
            Statement::Delete(name) if tree.subscripts(name).is_empty() => {
                for entity in self.namesakes(owner, name.symbol) {
                    self.all[entity].is_deleted = true;
                }
                return;
            }
            _ => return,
        };
        self.declare(owner, name, space, kind);
    }

    fn declare(&mut self, owner: Owner, name: Name, space: Space, kind: EntityKind) -> EntityId {
        let key = (owner, name.symbol, space);
        let known = self.declared.get(&key).copied();
        let id = known.unwrap_or_else(|| self.add(self.tree.word(name).clone(), kind, None));
        self.declared.insert(key, id);
        let within = self.definition_of(owner);
        let entity = &mut self.all[id];
        entity.declarations.push(name.span);
        (entity.kind, entity.within, entity.is_deleted) = (kind, within, false);
        entity.is_family = !self.tree.subscripts(name).is_empty();
        entity.is_doubted = self.tree.doubts(name.symbol);
        id
    }

    fn add_shape(&mut self, index: usize) {
        let (Statement::Member(member), owner) = (&self.tree.statements[index], self.owner(index)) else {
            return;
        };
        let spot = match (member.instantiation(), member.node().and_then(|node| node.options.rows)) {
            (Some(of), _) => self.body(owner, of.definition.symbol).map(Spot::Inside),
            (_, Some(Rows::Named(table))) => self.table(owner, table.symbol).map(|it| Spot::Row(it, None)),
            _ => self.table_ids.get(&index).copied().map(Spot::Table),
        };
        let subscripts = self.tree.subscripts(member.name).len();
        let shape = Shape { subscripts, is_ref: matches!(member.kind, MemberKind::Ref), spot };
        let entity = self.declared[&(owner, member.name.symbol, Space::Members)];
        let shapes = self.shapes.entry(entity).or_default();
        if subscripts == 0 {
            shapes.clear();
        }
        if !shapes.contains(&shape) {
            shapes.push(shape);
        }
        if let MemberKind::Instance(instance) = &member.kind
            && self.directory.is_timer(self.tree, owner, instance)
        {
            self.all[entity].kind = EntityKind::Node(Kind::Pool);
        }
    }

    pub fn definition_of(&self, owner: Owner) -> Option<EntityId> {
        self.definitions.get(&owner).copied()
    }

    pub fn own(&self, owner: Owner, symbol: Symbol, space: Space) -> Option<EntityId> {
        self.declared.get(&(owner, symbol, space)).copied()
    }

    /// All that `delete` takes by this name.
    pub fn namesakes(&self, owner: Owner, symbol: Symbol) -> Vec<EntityId> {
        let spaces = [Space::Members, Space::Labels, Space::Assertions, Space::Types];
        spaces.into_iter().filter_map(|space| self.own(owner, symbol, space)).collect()
    }

    /// The member that the first name of a path stands for, or stood for until it was deleted.
    pub fn member(&self, seen_from: Owner, symbol: Symbol) -> Option<EntityId> {
        let own = |owner| self.own(owner, symbol, Space::Members);
        let is_lent = |&member: &EntityId| {
            matches!(self.all[member].kind, EntityKind::Let | EntityKind::Function | EntityKind::Table)
        };
        let home = self.directory.home(seen_from, symbol);
        let live = home.and_then(own).filter(|member| home == Some(seen_from) || is_lent(member));
        live.or_else(|| own(seen_from)).or_else(|| own(Owner::TOP).filter(is_lent))
    }

    /// The unit or definition of this name. One that is deleted hides none.
    pub fn of_type(&self, seen_from: Owner, symbol: Symbol) -> Option<EntityId> {
        let seen = seen_from.in_sight().filter_map(|owner| self.own(owner, symbol, Space::Types));
        seen.min_by_key(|&entity| self.all[entity].is_deleted)
    }

    pub fn body(&self, seen_from: Owner, symbol: Symbol) -> Option<Owner> {
        let definition =
            self.of_type(seen_from, symbol).filter(|&it| self.all[it].kind != EntityKind::Unit)?;
        self.bodies.get(&definition).copied()
    }

    pub fn table(&self, seen_from: Owner, symbol: Symbol) -> Option<u32> {
        let statement = self.directory.entries(self.directory.home(seen_from, symbol)?, symbol).last()?;
        self.table_ids.get(statement).copied()
    }

    /// The declarations in a space that `find` gives for their own names, unless they are deleted.
    pub fn found_by(&self, space: Space, find: impl Fn(Symbol) -> Option<EntityId>) -> Vec<EntityId> {
        let found = self.declared.iter().filter(|&(&(_, symbol, its_space), &entity)| {
            its_space == space && !self.all[entity].is_deleted && find(symbol) == Some(entity)
        });
        found.map(|(_, &entity)| entity).collect()
    }

    pub fn column(&mut self, table: u32, column: u32) -> EntityId {
        let sheet = &self.tables[table].sheet;
        self.of_sheet(&sheet.columns[column as usize], EntityKind::Column, sheet.headers[column as usize])
    }

    /// The word in a cell, if it holds one.
    pub fn key(&mut self, cell: Cell) -> Option<EntityId> {
        let Ok(Datum::Word(word)) = self.tables.datum(cell) else { return None };
        Some(self.of_sheet(word, EntityKind::Key, self.tables.at(cell).span))
    }

    pub fn keys(&mut self, table: u32, column: u32) -> Vec<EntityId> {
        (0..self.tables[table].len()).filter_map(|row| self.key(Cell { table, row, column })).collect()
    }

    fn of_sheet(&mut self, word: &str, kind: EntityKind, span: Span) -> EntityId {
        let known = self.of_sheets.get(&span).copied();
        let entity = known.unwrap_or_else(|| self.add(word.into(), kind, Some(span)));
        self.of_sheets.insert(span, entity);
        entity
    }
}

fn kind_of(member: &Member) -> EntityKind {
    match &member.kind {
        MemberKind::Node(node) => EntityKind::Node(node.kind),
        MemberKind::Ref => EntityKind::Ref,
        MemberKind::Let(..) | MemberKind::Constant(_) => EntityKind::Let,
        MemberKind::Function(_) => EntityKind::Function,
        MemberKind::Table(..) => EntityKind::Table,
        MemberKind::Instance(_) => EntityKind::Instance,
    }
}
