//! Links the names that no expression holds: types, marks, `delete`, moves, and what binds a `ref`.

use super::super::directory::Owner;
use super::super::paths::{Part, parts};
use super::entities::{Space, Spot};
use super::link::{Linker, Trail};
use super::{EntityId, EntityKind, Move, Role};
use crate::graph::Span;
use crate::hash::Map;
use crate::syntax::{self, EdgeKind, Expression, Member, Name, Op, Path, Rows, Statement, Symbol};

/// What each name that a definition has given up has become.
type Heirs = Map<(Owner, Symbol), Vec<EntityId>>;

impl Linker<'_> {
    pub(super) fn link_statements(&mut self) {
        let (tree, refs) = (self.entities.tree, self.refs_in_order());
        for (index, statement) in tree.statements.iter().enumerate() {
            let owner = self.entities.owner(index);
            match *statement {
                Statement::Member(ref member) => self.link_member(owner, member, &refs),
                Statement::Edge(ref edge) if matches!(edge.kind, EdgeKind::Binding) => {
                    self.end_of(edge.target).members.into_iter().for_each(|it| self.bind(it, edge.origin));
                }
                Statement::Mark(name, _) => {
                    self.offer_members(owner, name);
                    self.link_declared(name, self.entities.own(owner, name.symbol, Space::Members));
                }
                Statement::Delete(name) => {
                    self.offer_members(owner, name);
                    self.link_declared(name, self.entities.namesakes(owner, name.symbol));
                }
                _ => {}
            }
        }
        for &(owner, name) in &self.notes.calls {
            let called = self.entities.member(owner, name.symbol);
            self.link_declared(name, called.filter(|&it| self.entities.all[it].kind == EntityKind::Function));
        }
        for &(path, word) in &self.notes.words {
            for spot in self.end_of(path).spots {
                match spot {
                    Spot::Row(table, _) => _ = self.link_key(table, word),
                    Spot::Column(table, column) => {
                        self.offer(word.span, |it| it.entities.keys(table, column))
                    }
                    _ => {}
                }
            }
        }
        self.link_units_in_rates();
        self.link_moves();
    }

    /// Each definition's `ref`s, in the order in which arguments bind them.
    fn refs_in_order(&self) -> Map<Owner, Vec<EntityId>> {
        let (entities, mut refs) = (&self.entities, Map::<_, Vec<_>>::default());
        for (index, statement) in entities.tree.statements.iter().enumerate() {
            if let (Statement::Member(member), owner) = (statement, entities.owner(index))
                && entities.directory.entries(owner, member.name.symbol).first() == Some(&index)
                && let Some(entity) = entities.own(owner, member.name.symbol, Space::Members)
                && entities.all[entity].kind == EntityKind::Ref
            {
                refs.entry(owner).or_default().push(entity);
            }
        }
        refs
    }

    fn offer_members(&mut self, owner: Owner, name: Name) {
        self.offer(name.span, |Self { entities, .. }| {
            entities.found_by(Space::Members, |symbol| entities.own(owner, symbol, Space::Members))
        });
    }

    /// Links a name that has no dots but those of its subscripts.
    fn link_declared(&mut self, name: Name, entities: impl IntoIterator<Item = EntityId>) {
        let mut trail = Trail::default();
        entities.into_iter().for_each(|entity| self.reach(name, entity, Role::Use, &mut trail));
        let parts: Vec<_> =
            self.entities.tree.subscripts(name).iter().copied().map(Part::Subscript).collect();
        self.follow(trail, &parts, Role::Use);
    }

    fn link_type(&mut self, owner: Owner, name: Name) {
        self.offer(name.span, |Self { entities, .. }| {
            entities.found_by(Space::Types, |symbol| entities.of_type(owner, symbol))
        });
        self.link_declared(name, self.entities.of_type(owner, name.symbol));
    }

    fn link_member(&mut self, owner: Owner, member: &Member, refs: &Map<Owner, Vec<EntityId>>) {
        let tree = self.entities.tree;
        self.offer(member.name.span, |_| Vec::new());
        if let subscripts @ [_, ..] = tree.subscripts(member.name)
            && let Some(family) = self.entities.own(owner, member.name.symbol, Space::Members)
        {
            subscripts.iter().enumerate().for_each(|(before, &it)| self.add_keys(family, before, it));
            self.link_declared(member.name, [family]);
        }
        if let Some(options) = member.node().map(|node| &node.options) {
            options.units.iter().flat_map(|it| &it.names).for_each(|&unit| self.link_type(owner, unit));
            if let Some(Rows::Named(table)) = options.rows {
                self.link_choice(owner, table, options.at);
            }
        }
        let Some(of) = member.instantiation() else { return };
        self.link_type(owner, of.definition);
        let refs = self.entities.body(owner, of.definition.symbol).and_then(|body| refs.get(&body));
        let Some(refs) = refs else { return };
        // How many arguments a family of `ref`s takes is known only once it is written out.
        let certain = refs.iter().position(|&it| self.entities.all[it].is_family).unwrap_or(refs.len());
        for (place, argument) in of.arguments.iter().enumerate() {
            if let Some(origin) = tree.last_path(argument.expression).filter(|_| argument.is_path) {
                let bound = if place < certain { &refs[place..=place] } else { &refs[certain..] };
                bound.iter().for_each(|&reference| self.bind(reference, origin));
            }
        }
    }

    fn link_choice(&mut self, owner: Owner, table: Name, at: Option<Expression>) {
        let tree = self.entities.tree;
        self.offer(table.span, |Self { entities, .. }| {
            let find = |symbol| entities.table(owner, symbol).and(entities.member(owner, symbol));
            entities.found_by(Space::Members, find)
        });
        self.link_declared(table, self.entities.member(owner, table.symbol));
        let key = match at.map(|at| tree.ops(at)) {
            Some(&[(Op::Word(word), span)]) => Name::new(word, span),
            Some(&[(Op::Read(path), _)]) if !self.has_read(tree.segments(path)[0]) => tree.segments(path)[0],
            _ => return,
        };
        if let Some(table) = self.entities.table(owner, table.symbol) {
            self.link_key(table, key);
        }
    }

    /// Such a unit stands between the ends of its flow, of which one at least is a path in the same definition.
    fn link_units_in_rates(&mut self) {
        let tree = self.entities.tree;
        if tree.units_in_rates.is_empty() {
            return;
        }
        let mut reads: Vec<(Span, Owner)> =
            self.notes.reads.iter().map(|read| (tree.span(read.path), read.owner)).collect();
        reads.sort_unstable_by_key(|&(span, _)| span);
        for &unit in &tree.units_in_rates {
            let after = reads.partition_point(|&(span, _)| span < unit.span);
            let beside = reads.iter().skip(after.saturating_sub(1)).take(2);
            let nearest = beside.min_by_key(|(span, _)| {
                (span.source != unit.span.source, span.start.abs_diff(unit.span.start))
            });
            let owner = nearest.map_or(Owner::TOP, |&(_, owner)| owner);
            self.link_declared(unit, self.entities.of_type(owner, unit.symbol));
        }
    }

    /// Goes backwards, as a name that a later move gives up is no longer that of what has it now.
    fn link_moves(&mut self) {
        let (tree, mut heirs) = (self.entities.tree, Heirs::default());
        for (index, statement) in tree.statements.iter().enumerate().rev() {
            let &Statement::Move(syntax::Move { from, to }) = statement else { continue };
            let (owner, (old, within)) = (self.entities.owner(index), parts(tree, from));
            let (trail, rest) = self.start_of_move(owner, to, &heirs);
            let moved = self.follow(trail, &rest, Role::Moved).members;
            match within.split_last() {
                None => {
                    moved.iter().for_each(|&entity| self.mention(old.span, entity, Role::Former));
                    heirs.insert((owner, old.symbol), moved.into_vec());
                }
                Some((last, around)) => {
                    let (trail, _) = self.start_of_move(owner, from, &heirs);
                    self.follow(trail, around, Role::Moved);
                    if let Part::Name(name) = last {
                        moved.iter().for_each(|&entity| self.mention(name.span, entity, Role::Former));
                    }
                }
            }
            let within = self.entities.definition_of(owner);
            self.moves.push(Move { within, from: tree.span(from), to: tree.span(to) });
        }
        self.moves.reverse();
    }

    fn start_of_move(&mut self, owner: Owner, path: Path, heirs: &Heirs) -> (Trail, Vec<Part>) {
        let ((first, rest), mut trail) = (parts(self.entities.tree, path), Trail::default());
        self.offer_members(owner, first);
        if let Some(heirs) = heirs.get(&(owner, first.symbol)) {
            heirs.iter().for_each(|&heir| self.reach(first, heir, Role::Former, &mut trail));
        } else {
            let own = [Space::Members, Space::Labels].map(|it| self.entities.own(owner, first.symbol, it));
            own.into_iter().flatten().for_each(|entity| self.reach(first, entity, Role::Moved, &mut trail));
        }
        (trail, rest)
    }
}
