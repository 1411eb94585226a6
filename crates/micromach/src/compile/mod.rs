//! What a step needs to know about a graph, worked out once: where state lives and who moves what.

mod agenda;
mod books;
mod buttons;
mod fingerprint;
mod layout;
mod lists;
mod locals;
mod reach;
mod wiring;

pub(crate) use agenda::ActionFlags;
pub use agenda::{Agenda, Declaration};
pub use books::Books;
pub(crate) use books::{Holding, Page, Words, words_of};
pub(crate) use buttons::Button;
pub(crate) use fingerprint::fingerprint;
pub(crate) use layout::{BATCH_COST, HistoryBit, batch_cost, is_long_delay};
pub use layout::{Flag, Layout, TableLayout};
pub use lists::Lists;
pub use reach::Reach;
pub use wiring::{Actor, ActorId, Phase, Wiring};

use crate::graph::{
    AssertionId, Command, CommandKind, ExprId, Graph, Id, IdVec, Kind, LocalId, Named, TableId, When,
};
use crate::hash::{Map, count};

/// A graph that is ready to run.
#[derive(Debug)]
pub struct Compiled {
    /// The model.
    pub graph: Graph,
    /// Who moves, guards and triggers what.
    pub wiring: Wiring,
    /// Where state lives.
    pub layout: Layout,
    /// For each assertion, how many before it have the same path.
    pub(crate) namesakes: IdVec<AssertionId, u32>,
    /// The order in which actions run.
    pub agenda: Agenda,
    pub(crate) buttons: IdVec<ActorId, Button>,
    free_locals: locals::FreeLocals,
}

impl Compiled {
    pub(crate) fn new(graph: Graph) -> Self {
        let wiring = Wiring::new(&graph);
        let can_be_fired = |actor: &Actor| !actor.delivers && graph.nodes[actor.node].when == When::User;
        let any_to_fire = wiring.actors.iter().any(can_be_fired);
        // A jammed gate tries again in every wave.
        let firing = Reach::new(&graph, &wiring, can_be_fired, |flow| {
            any_to_fire && graph.nodes[graph.flows[flow].origin].kind == Kind::Gate
        });
        let layout = Layout::new(&graph, &wiring, &firing);
        let mut counts = Map::default();
        let namesakes = graph.assertions.map(|it| count(&mut counts, it.handle));
        Self {
            agenda: Agenda::new(&graph, &wiring, &layout),
            buttons: buttons::buttons(&graph, &wiring),
            free_locals: locals::free_locals(&graph),
            graph,
            wiring,
            layout,
            namesakes,
        }
    }

    /// The local names that an expression reads and does not bind itself.
    pub fn free_locals(&self, expr: ExprId) -> &[LocalId] {
        self.free_locals.get(expr.index()).map_or(&[], |locals| locals)
    }

    /// The local names of the instances that a command mentions, but for `this` of its action and one that it binds.
    pub fn mentioned_instances(&self, command: &Command, this: LocalId) -> impl Iterator<Item = LocalId> {
        let (own, removed) = match command.kind {
            CommandKind::For { local, .. } | CommandKind::Pick { local, .. } => (Some(local), None),
            CommandKind::Remove { local } => (None, Some(local)),
            _ => (None, None),
        };
        let places = command.paths().filter_map(|path| path.places().next()).chain(command.pool());
        (command.exprs().flat_map(|expr| self.free_locals(expr)).copied())
            .chain(places.map(|place| place.within))
            .chain(removed)
            .filter(move |&local| {
                local != this && Some(local) != own && self.graph.locals[local].table.is_some()
            })
    }

    /// The actors that a wave can ask, each with its table and the flag that asks it.
    pub(crate) fn wakeable(&self) -> impl Iterator<Item = (ActorId, TableId, Flag)> {
        let flags = self.layout.woken.entries();
        flags.filter_map(|(actor, &flag)| Some((actor, self.wiring.actors[actor].table, flag?)))
    }

    /// The column that is a node's value, if it is whole and has no bonus.
    #[inline]
    pub fn plain_column(&self, named: Named) -> Option<usize> {
        let Named::Node(id) = named else { return None };
        let node = &self.graph.nodes[id];
        (node.holds() && node.add.is_none() && !node.is_real()).then(|| self.layout.nodes[id].amount)
    }
}
