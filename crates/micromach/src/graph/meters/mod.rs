//! What counts the totals of pools: a meter for each pool, cause and side.
//!
//! A meter counts in nameless pools at the top level that nothing reads. An action fills those by commands that are
//! added here, and a flow by moves that lowering adds. So skipping, native code and undoing treat them as any pool.
//! After each step and firing the world empties them into its books.

mod commands;
mod refusals;

use super::{
    Expr, ExprId, FlowId, Graph, Id, IdVec, Kind, MeterId, Named, Node, NodeId, ScopeId, Span, TableId, When,
};
use crate::error::Error;
use crate::handle;
use crate::hash::{Map, PathHash, chain};
use crate::number::Real;

/// A meter counts the fractions of `carry` flows in so many parts of a whole.
pub(crate) const FRACTION_PARTS: i64 = 705_600_000;

/// All that a model has for its totals.
#[derive(Debug, Default)]
pub struct Meters {
    /// One for each pool that was asked for, in that order.
    pub accounts: Vec<Account>,
    pub(crate) all: IdVec<MeterId, Meter>,
    /// So many of those, from the first, are for flows and actions.
    written: usize,
    /// The place of each pool's account.
    places: Map<NodeId, usize>,
    ids: Map<(NodeId, Cause, Side), MeterId>,
    /// The flow of each label that is a cause.
    pub(crate) labels: Map<u64, FlowId>,
    /// The `auto` actions that are `passive` here, as another stands in for each. They ascend.
    pub(crate) replaced: Vec<NodeId>,
}

/// The totals of a pool or delay, in all its instances.
#[derive(Debug)]
pub struct Account {
    /// That node.
    pub pool: NodeId,
    /// The game's own calls come last.
    pub(crate) lines: Vec<Line>,
}

/// The handle of what changes a pool, or `None` for the game.
pub(crate) type Cause = Option<u64>;

#[derive(Debug)]
pub(crate) struct Line {
    pub cause: Cause,
    /// By [`Side`].
    pub meters: [Option<MeterId>; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    Earned,
    Spent,
    Lost,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Meter {
    pub pool: NodeId,
    pub cause: Cause,
    pub side: Side,
    /// What is not yet in the books. It is real if the pool is, and empty between calls.
    pub recent: NodeId,
    /// Takes the place of `recent` for the flows of a step, at a whole pool without instances. These lie side by side,
    /// and are emptied all at once before the next step.
    pub in_step: Option<NodeId>,
    /// A real running total. It gets each amount by itself, so that it rounds alike however many steps are skipped.
    pub running: Option<NodeId>,
    /// As `recent`, for the fractions that `carry` flows lose.
    pub fractions: Option<NodeId>,
}

impl Meters {
    /// Each way in which flows and then actions can change a pool, in the order of the text: the place of the
    /// cause among the pool's totals, its handle, and whether it brings amounts.
    pub fn ways(&self, account: &Account) -> Vec<(usize, u64, bool)> {
        let mut ways = Vec::new();
        for (place, line) in account.lines.iter().enumerate() {
            for side in [Side::Earned, Side::Spent] {
                let found = line.meters[side as usize].filter(|it| it.index() < self.written).zip(line.cause);
                ways.extend(found.map(|(meter, cause)| (meter, (place, cause, side == Side::Earned))));
            }
        }
        ways.sort_unstable();
        ways.into_iter().map(|(_, way)| way).collect()
    }

    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.accounts.is_empty()
    }

    pub(crate) fn account(&self, pool: NodeId) -> Option<&Account> {
        Some(&self.accounts[*self.places.get(&pool)?])
    }

    pub(crate) fn find(&self, pool: NodeId, cause: Cause, side: Side) -> Option<MeterId> {
        self.ids.get(&(pool, cause, side)).copied()
    }
}

impl Graph {
    /// Keeps totals for the pools and delays with these handles, or in these families. Any other is passed over, as an
    /// amendment may have deleted it. The meters do not depend on the order of the handles.
    pub(crate) fn add_meters(&mut self, handles: &[u64]) {
        let pools: Vec<_> = handles.iter().flat_map(|&handle| self.pools_of(handle)).flatten().collect();
        for pool in pools {
            let Meters { accounts, places, .. } = &mut self.meters;
            places.entry(pool).or_insert_with(|| {
                accounts.push(Account { pool, lines: Vec::new() });
                accounts.len() - 1
            });
        }
        if self.meters.is_empty() {
            return;
        }
        self.flows.ids().for_each(|flow| self.meter_flow(flow));
        self.add_step_counts();
        commands::add_to_actions(self);
        self.meters.written = self.meters.all.len();
        for pool in self.nodes.ids() {
            if self.has_totals(pool) {
                // A pool is itself the cause of what comes and goes with instances.
                let node = &self.nodes[pool];
                if node.instances.is_some() || node.table != TableId::TOP {
                    let own = Some(node.handle);
                    _ = [Side::Earned, Side::Spent].map(|side| self.meter(pool, own, side));
                }
                _ = [Side::Earned, Side::Spent, Side::Lost].map(|side| self.meter(pool, None, side));
            }
        }
        self.list_lines();
    }

    /// The pool or delay with this handle, or each member of that family.
    pub(crate) fn pools_of(&self, handle: u64) -> Vec<Result<NodeId, Error>> {
        let pool = |member: u64| match self.named(member) {
            Some(Named::Node(id)) if matches!(self.nodes[id].kind, Kind::Pool | Kind::Delay) => Ok(id),
            _ => Err(Error::NotPool(handle::Node(member))),
        };
        if self.named(handle).is_some() {
            return vec![pool(handle)];
        }
        match self.families.iter().find(|family| family.handle == handle) {
            Some(it) => it.members.iter().map(|name| pool(self.handle_of(it.scope, name))).collect(),
            None => vec![Err(Error::UnknownNode(handle::Node(handle)))],
        }
    }

    fn handle_of(&self, scope: ScopeId, name: &str) -> u64 {
        PathHash::EMPTY.then(&self.path(scope, name)).handle()
    }

    pub(crate) fn has_totals(&self, pool: NodeId) -> bool {
        self.meters.places.contains_key(&pool)
    }

    /// Whether it matters what does not fit in a pool.
    fn counts_losses(&self, pool: NodeId) -> bool {
        self.has_totals(pool) && self.nodes[pool].max.is_some()
    }

    fn meter_flow(&mut self, id: FlowId) {
        let (origin, target) = (self.flows[id].origin, self.flows[id].target);
        // A converter that is not `instant` delivers by a source of its own.
        let is_source =
            matches!(self.nodes[origin].kind, Kind::Source | Kind::Converter) && !self.nodes[origin].instant;
        let sides = [
            (Side::Spent, origin, target, self.has_totals(origin)),
            (Side::Earned, target, origin, self.has_totals(target)),
            (Side::Lost, target, origin, is_source && self.counts_losses(target)),
        ];
        for (side, pool, other, _) in sides.into_iter().filter(|it| it.3) {
            let cause = match &self.flows[id].label {
                Some(label) => {
                    let handle = self.handle_of(self.flows[id].scope, label);
                    self.meters.labels.insert(handle, id);
                    handle
                }
                // A timer is the cause of its own running down.
                None if self.nodes[other].name.is_empty() => self.nodes[pool].handle,
                None => self.nodes[other].handle,
            };
            let meter = self.meter(pool, Some(cause), side);
            self.flows[id].meters[side as usize] = Some(meter);
            if side == Side::Lost && self.flows[id].carry && self.meters.all[meter].fractions.is_none() {
                self.meters.all[meter].fractions = Some(self.add_count(false, self.flows[id].span));
            }
        }
    }

    /// Those of buttons come last, so that what a quiet step counts lies together.
    fn add_step_counts(&mut self) {
        let mut flows: Vec<_> = self.flows.ids().collect();
        let is_button = |node: NodeId| self.nodes[node].when == When::User;
        flows.sort_by_key(|&id| is_button(self.flows[id].origin) || is_button(self.flows[id].target));
        for flow in flows {
            for id in self.flows[flow].meters.into_iter().flatten() {
                let (meter, pool) = (self.meters.all[id], &self.nodes[self.meters.all[id].pool]);
                if meter.in_step.is_none() && !pool.is_real() && pool.instances.is_none() {
                    self.meters.all[id].in_step = Some(self.add_count(false, pool.span));
                }
            }
        }
    }

    /// It is made if there is none.
    fn meter(&mut self, pool: NodeId, cause: Cause, side: Side) -> MeterId {
        self.meters.find(pool, cause, side).unwrap_or_else(|| {
            let (is_real, span) = (self.nodes[pool].is_real(), self.nodes[pool].span);
            let (recent, running) =
                (self.add_count(is_real, span), is_real.then(|| self.add_count(true, span)));
            let meter = Meter { pool, cause, side, recent, in_step: None, running, fractions: None };
            let id = self.meters.all.push(meter);
            self.meters.ids.insert((pool, cause, side), id);
            id
        })
    }

    fn list_lines(&mut self) {
        let (Meters { accounts, all, places, .. }, mut rows) = (&mut self.meters, Map::default());
        for (id, meter) in all.entries() {
            let Some(&place) = places.get(&meter.pool) else { continue };
            let lines = &mut accounts[place].lines;
            let row = *rows.entry((place, meter.cause)).or_insert_with(|| {
                lines.push(Line { cause: meter.cause, meters: [None; 3] });
                lines.len() - 1
            });
            lines[row].meters[meter.side as usize] = Some(id);
        }
    }

    fn add_count(&mut self, is_real: bool, span: Span) -> NodeId {
        let at = self.exprs.push_constant(if is_real { Real::default().into() } else { 0.into() });
        // Without a `max`, a full one would be a fault of the game.
        let max = (!is_real).then(|| self.exprs.push(Expr::Whole(i64::MAX)));
        let node = Node { max, real_min: is_real.then(Real::default), ..self.nameless_pool(at, span) };
        self.nodes.push(node)
    }

    /// One that can follow the last node.
    fn nameless_pool(&self, at: ExprId, span: Span) -> Node {
        Node {
            name: "".into(),
            scope: ScopeId::TOP,
            table: TableId::TOP,
            handle: chain(0, self.nodes.len() as u64),
            place: self.nodes.last().map_or(0, |last| last.place + 1),
            kind: Kind::Pool,
            when: When::Passive,
            pushes: false,
            all: false,
            instant: false,
            random: false,
            at,
            at_span: None,
            min: 0,
            real_min: None,
            keys: None,
            action: None,
            max: None,
            add: None,
            by: 1,
            gate_depth: 0,
            instances: None,
            unit: None,
            span,
        }
    }
}
