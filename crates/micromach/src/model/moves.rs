//! `moved` statements: those that can never apply are errors, and the rest go into the graph.

use std::sync::Arc;

use super::layout::Layout;
use super::outline::{Contents, Outline};
use super::sections::{DefinitionId, Key, WrittenMove};
use crate::diagnostic::{Report, report};
use crate::graph::{self, Graph, Id};
use crate::hash::{Map, Set};
use crate::syntax::{MemberKind, Name, Path, Symbol};

/// A path that some move names, or the start of one. The first ids are the definitions' empty paths.
type PathId = usize;

/// The moves that start at a path, each known by its index among those in force.
#[derive(Clone, Copy, Default)]
struct Departures {
    here: Option<usize>,
    /// The last one from here or from within.
    last_within: Option<usize>,
}

struct Checker<'o, 't> {
    outline: &'o Outline<'t>,
    longer: Map<(PathId, Symbol), PathId>,
    departures: Vec<Departures>,
    /// The moves in force, in the order written, each with its second path.
    moves: Vec<(&'o WrittenMove<'t>, PathId)>,
    labels: Set<Key>,
}

/// Reports the moves that can never apply, and gives the rest in the order written.
pub(super) fn check<'o, 't>(outline: &'o Outline<'t>, report: &mut Report<'_>) -> Vec<&'o WrittenMove<'t>> {
    if outline.moves.is_empty() {
        return Vec::new();
    }
    let labels = outline.edges.iter().filter_map(|edge| Some((edge.owner, edge.syntax.label?.symbol)));
    let labels = labels.flat_map(|(owner, label)| {
        outline.tree.words.families(label).chain([label]).map(move |it| (owner, it))
    });
    let mut checker = Checker {
        outline,
        longer: Map::default(),
        departures: vec![Departures::default(); outline.definitions.len()],
        moves: Vec::new(),
        labels: labels.collect(),
    };
    outline.moves.iter().for_each(|written| checker.add(written, report));
    let in_cycle = checker.check_cycles(report);
    for index in (0..checker.moves.len()).filter(|&index| !in_cycle[index]) {
        if checker.stays_in_its_pool(index, report) {
            checker.check_second_path(index, report);
        }
    }
    checker.moves.into_iter().map(|(written, _)| written).collect()
}

/// Gives each instance a copy of its definition's moves.
pub(super) fn copy_into(
    graph: &mut Graph,
    moves: &[&WrittenMove<'_>],
    outline: &Outline<'_>,
    layout: &Layout,
) {
    let tree = outline.tree;
    let words = |path| {
        let names = tree.segments(path).chunk_by(|_, &next| tree.word(next).starts_with('['));
        names
            .map(|parts| parts.iter().map(|&part| &**tree.word(part)).collect::<String>().into())
            .collect::<Arc<[_]>>()
    };
    for written in moves {
        let (from, to) = (words(written.syntax.from), words(written.syntax.to));
        let scopes = layout.copies[written.owner].iter();
        graph.moves.extend(scopes.map(|&scope| graph::Move { scope, from: from.clone(), to: to.clone() }));
    }
    graph.moves.sort_by_key(|it| it.scope);
}

impl<'o, 't> Checker<'o, 't> {
    fn names(&self, path: Path) -> &'t [Name] {
        self.outline.tree.segments(path)
    }

    /// The id of each start of a path, shortest first.
    fn intern(&mut self, owner: DefinitionId, path: Path) -> Vec<PathId> {
        let mut id = owner.index();
        let names = self.names(path).iter();
        let extend = |name: &Name| {
            id = *self.longer.entry((id, name.symbol)).or_insert(self.departures.len());
            if id == self.departures.len() {
                self.departures.push(Departures::default());
            }
            id
        };
        names.map(extend).collect()
    }

    /// A later section's move replaces the one from the same path, and keeps its place.
    fn add(&mut self, written: &'o WrittenMove<'t>, report: &mut Report<'_>) {
        let starts = self.intern(written.owner, written.syntax.from);
        let (Some(&from), Some(to)) = (starts.last(), self.intern(written.owner, written.syntax.to).pop())
        else {
            return;
        };
        match self.departures[from].here {
            Some(earlier) if self.moves[earlier].0.section != written.section => {
                self.moves[earlier] = (written, to)
            }
            Some(earlier) => {
                let (tree, texts) = (self.outline.tree, report.texts);
                let (span, first) =
                    (tree.span(written.syntax.from), tree.span(self.moves[earlier].0.syntax.to));
                report!(
                    report,
                    MovedTwoWays,
                    span,
                    format!("`{}` is already moved to `{}`", texts.slice(span), texts.slice(first)),
                    "its state can go to one place only; to rename it again, move it on from there"
                );
            }
            None => {
                let index = Some(self.moves.len());
                self.departures[from].here = index;
                starts.into_iter().for_each(|start| self.departures[start].last_within = index);
                self.moves.push((written, to));
            }
        }
    }

    /// Reports each cycle once, and tells which moves are in one.
    fn check_cycles(&self, report: &mut Report<'_>) -> Vec<bool> {
        let next = |index: usize| self.departures[self.moves[index].1].here;
        let (mut reached_from, mut in_cycle) = (vec![None; self.moves.len()], vec![false; self.moves.len()]);
        for start in 0..self.moves.len() {
            let mut at = Some(start);
            while let Some(index) = at.filter(|&index| reached_from[index].is_none()) {
                (reached_from[index], at) = (Some(start), next(index));
            }
            let Some(closing) = at.filter(|&index| reached_from[index] == Some(start)) else { continue };
            while let Some(index) = at.filter(|&index| !in_cycle[index]) {
                (in_cycle[index], at) = (true, next(index));
            }
            let span = self.outline.tree.span(self.moves[closing].0.syntax.from);
            report!(
                report,
                MoveCycle,
                span,
                format!("`{}` is moved in a cycle, back to itself", report.texts.slice(span)),
                "to give a node its old name again, keep only the last move"
            );
        }
        in_cycle
    }

    /// The definition of an instance or instance pool, and whether it is a pool.
    fn contents(&self, owner: DefinitionId, name: Name) -> Option<(DefinitionId, bool)> {
        let member = &self.outline.members[self.outline.member(owner, name)?];
        let Contents::Instance { definition, .. } = member.contents else { return None };
        Some((definition, member.syntax.node().is_some()))
    }

    /// The first instance pool that a path enters after its first `shared` names.
    fn pool_entered(&self, mut owner: DefinitionId, names: &[Name], shared: usize) -> Option<Name> {
        let mut rest = names;
        loop {
            let name;
            (name, rest) = self.outline.split_path(owner, rest);
            let (definition, is_pool) = self.contents(owner, name).filter(|_| !rest.is_empty())?;
            if is_pool && names.len() - rest.len() > shared {
                return Some(name);
            }
            owner = definition;
        }
    }

    fn stays_in_its_pool(&self, index: usize, report: &mut Report<'_>) -> bool {
        let written = self.moves[index].0;
        let (from, to) = (self.names(written.syntax.from), self.names(written.syntax.to));
        let around = from[..from.len() - 1].iter().zip(&to[..to.len() - 1]);
        let shared = around.take_while(|(from, to)| from.symbol == to.symbol).count();
        let entered = |names, way| Some((self.pool_entered(written.owner, names, shared)?, way));
        let Some((pool, way)) = entered(to, "into").or_else(|| entered(from, "out of")) else { return true };
        report!(
            report,
            MoveAcrossPool,
            pool.span,
            format!("a move cannot go {way} the instance pool `{}`", self.outline.tree.word(pool)),
            "move the whole pool, or move a member within it"
        );
        false
    }

    /// The last move in a definition that takes along what lies at a path, or some of it.
    fn last_departure(&self, owner: DefinitionId, names: &[Name]) -> Option<usize> {
        let (mut id, mut last) = (owner.index(), None);
        for name in names {
            let Some(&longer) = self.longer.get(&(id, name.symbol)) else { return last };
            (id, last) = (longer, last.max(self.departures[longer].here));
        }
        last.max(self.departures[id].last_within)
    }

    fn check_second_path(&self, index: usize, report: &mut Report<'_>) {
        let (outline, written) = (self.outline, self.moves[index].0);
        let (mut owner, mut names) = (written.owner, self.names(written.syntax.to));
        let moved_on = self.last_departure(owner, names);
        let is_doubted = names.iter().any(|name| outline.tree.doubted.contains(&name.symbol));
        if moved_on > Some(index) || written.is_overtaken || is_doubted {
            return;
        }
        while let (name, rest @ [_, ..]) = outline.split_path(owner, names)
            && let Some((definition, _)) = self.contents(owner, name)
        {
            (owner, names) = (definition, rest);
            // An inner scope's moves come after this one, wherever they are written.
            if self.last_departure(owner, names).is_some() {
                return;
            }
        }
        let (name, rest) = outline.split_path(owner, names);
        let is_last = rest.is_empty();
        let member = outline.member(owner, name).map(|member| &outline.members[member]);
        let span = outline.tree.span(written.syntax.to);
        let path = report.texts.slice(span);
        match member.map(|member| (&member.syntax.kind, member.contents)) {
            Some((_, Contents::Unknown)) => {}
            Some((MemberKind::Node(_) | MemberKind::Instance(_), _)) if is_last => {}
            _ if is_last
                && (self.labels.contains(&(owner, name.symbol))
                    || outline.family(owner, name.symbol).is_some()) => {}
            Some(_) if is_last => {
                let help = "only a node, an instance or a label has state";
                report!(report, MovedToNothing, span, format!("nothing can be moved to `{path}`"), help);
            }
            _ if moved_on.is_some() => report!(
                report,
                MovedToNothing,
                span,
                format!("there is no `{path}`, and no later move takes it on"),
                format!("moves apply in the order written: put this one before the move from `{path}`")
            ),
            _ => report!(report, MovedToNothing, span, format!("there is no `{path}` to move to"), {
                let edges = outline.edges.iter().filter(|edge| edge.owner == owner);
                let labels = edges.filter_map(|edge| Some(&**outline.tree.word(edge.syntax.label?)));
                let known = outline.member_words(owner).chain(labels);
                report.speller.suggest(outline.tree.word(name), known.filter(|_| member.is_none()))
            }),
        }
    }
}
