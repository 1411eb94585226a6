//! Running totals of what each flow and action brings to a pool, and takes from it.
//!
//! A meter is a nameless pool at the top level that nothing reads. An action fills it by commands that are added here,
//! and a flow by a move that lowering adds. So skipping, native code and undoing keep it right as they do any pool.

use super::{
    Command, CommandKind, Expr, ExprId, FlowId, Graph, Kind, Local, LocalId, Named, Node, NodeId, Path,
    Place, ScopeId, Span, TableId, When,
};
use crate::hash::{Map, PathHash, Set, chain};
use crate::number::{Binary, Real};

/// One line of a pool's accounts.
#[derive(Clone, Copy, Debug)]
pub struct Meter {
    /// The pool or delay, in all its instances.
    pub pool: NodeId,
    /// What changes it.
    pub cause: Cause,
    /// Whether it counts what arrives, and not what leaves.
    pub is_gain: bool,
    /// The nameless pool that holds the total. A whole one stops at the greatest amount.
    pub total: NodeId,
}

/// What changes a pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// A flow, with all its copies.
    Flow(FlowId),
    /// The flows, `set`s and `reset`s of the action with this node. What it runs by `do` is another cause.
    Action(NodeId),
}

impl Graph {
    /// Gives the pools and delays with these handles, or in these families, a meter for each way in which a flow or
    /// action can change them. Any other handle is passed over.
    pub(crate) fn add_meters(&mut self, handles: &[u64]) {
        if handles.is_empty() {
            return;
        }
        let mut pools = Set::default();
        let named = handles.iter().flat_map(|&handle| self.nodes_of(handle));
        self.metered = named.filter(|&id| self.nodes[id].is_currency() && pools.insert(id)).collect();
        let mut fitter = Fitter { graph: self, pools, totals: Map::default() };
        fitter.graph.flows.ids().for_each(|flow| fitter.fit_flow(flow));
        for id in fitter.graph.actions.ids() {
            let action = &mut fitter.graph.actions[id];
            let (site, mut body) =
                (Site { action: action.node, this: action.this }, std::mem::take(&mut action.body));
            fitter.fit_block(&mut body, site);
            fitter.graph.actions[id].body = body;
        }
    }

    fn nodes_of(&self, handle: u64) -> impl Iterator<Item = NodeId> {
        let families = self.families.iter().filter(move |family| family.handle == handle);
        let paths = families.flat_map(|it| it.members.iter().map(|name| self.path(it.scope, name)));
        let handles = paths.map(|path| PathHash::EMPTY.then(&path).handle()).chain([handle]);
        handles.filter_map(|handle| if let Named::Node(id) = self.named(handle)? { Some(id) } else { None })
    }
}

struct Fitter<'a> {
    graph: &'a mut Graph,
    pools: Set<NodeId>,
    /// By action, pool, and whether it is a gain.
    totals: Map<(NodeId, NodeId, bool), NodeId>,
}

/// The action whose commands are being metered.
#[derive(Clone, Copy)]
struct Site {
    action: NodeId,
    this: LocalId,
}

impl Fitter<'_> {
    fn fit_flow(&mut self, id: FlowId) {
        let flow = &self.graph.flows[id];
        let (ends, is_real, span) =
            ([(flow.origin, false), (flow.target, true)], self.graph.is_real(flow), flow.span);
        for (pool, is_gain) in ends {
            if self.pools.contains(&pool) {
                let known = self.graph.flows[id].meter;
                let total = known.unwrap_or_else(|| self.add_total(chain(0, id.0.into()), is_real, span));
                self.graph.flows[id].meter = Some(total);
                self.graph.meters.push(Meter { pool, cause: Cause::Flow(id), is_gain, total });
            }
        }
    }

    /// Most totals are counted last in their block, so that a refusal costs no more than it would without them.
    fn fit_block(&mut self, block: &mut Vec<Command>, site: Site) {
        let mut last = Vec::new();
        for mut command in std::mem::take(block) {
            let (mut kinds_before, mut kinds_after, span) = (Vec::new(), Vec::new(), command.span);
            match &mut command.kind {
                CommandKind::Flow { origin, target, rate, is_any, label } => {
                    for (path, is_gain) in [(&*origin, false), (&*target, true)] {
                        let Some(path) = path.as_ref().filter(|path| self.meters(path)) else { continue };
                        let is_known = !*is_any && self.graph.exprs.whole(*rate).is_some();
                        let amount = if is_known { *rate } else { self.name(label) };
                        let kind = match path {
                            Path::Fixed(_) => self.count(path, is_gain, amount, site),
                            // The flow may end the instance that holds the choice, and a later command may change it.
                            Path::Chosen { index, members } => {
                                let local = self.add_local();
                                kinds_before.push(CommandKind::Let { local, value: *index });
                                let index = self.graph.exprs.push(Expr::Local(local));
                                self.count(
                                    &Path::Chosen { index, members: members.clone() },
                                    is_gain,
                                    amount,
                                    site,
                                )
                            }
                        };
                        last.push(Command { kind, span });
                    }
                }
                CommandKind::Set { .. } | CommandKind::Reset { .. } => {
                    let mut seen = Set::default();
                    let places = command.paths().flat_map(Path::places);
                    for place in places.filter(|it| seen.insert((it.node, it.within))) {
                        if self.pools.contains(&place.node) {
                            let [before, after] = self.count_change(place, site, span);
                            kinds_before.push(before);
                            kinds_after.push(after);
                        }
                    }
                }
                CommandKind::If { then: first, otherwise: second, .. }
                | CommandKind::Pick { then: first, otherwise: second, .. }
                | CommandKind::Try { first, second } => {
                    self.fit_block(first, site);
                    self.fit_block(second, site);
                }
                CommandKind::For { body, .. } => self.fit_block(body, site),
                _ => {}
            }
            block.extend(kinds_before.into_iter().map(|kind| Command { kind, span }));
            block.push(command);
            block.extend(kinds_after.into_iter().map(|kind| Command { kind, span }));
        }
        block.append(&mut last);
    }

    fn meters(&self, path: &Path) -> bool {
        path.places().any(|place| self.pools.contains(&place.node))
    }

    /// The expression that reads a label, which is made if there is none.
    fn name(&mut self, label: &mut Option<LocalId>) -> ExprId {
        let local = *label.get_or_insert_with(|| self.add_local());
        self.graph.exprs.push(Expr::Local(local))
    }

    fn add_local(&mut self) -> LocalId {
        self.graph.locals.push(Local { name: "".into(), table: None })
    }

    /// The command that adds an amount to the meter of where a path leads.
    fn count(&mut self, path: &Path, is_gain: bool, amount: ExprId, site: Site) -> CommandKind {
        let mut total_of =
            |place: Place| Place { node: self.total(site.action, place.node, is_gain), within: site.this };
        let target = match path {
            &Path::Fixed(place) => Path::Fixed(total_of(place)),
            Path::Chosen { index, members } => Path::Chosen {
                index: *index,
                members: members.iter().map(|it| it.map(&mut total_of)).collect(),
            },
        };
        CommandKind::Flow { origin: None, target: Some(target), rate: amount, is_any: true, label: None }
    }

    /// The commands that go before and after one that overwrites an amount.
    fn count_change(&mut self, place: Place, site: Site, span: Span) -> [CommandKind; 2] {
        let (local, [before, after]) = (self.add_local(), [(); 2].map(|()| self.amount(place, site)));
        let old = self.graph.exprs.push(Expr::Local(local));
        // A flow of less than 0 moves nothing, so only one of the two counts.
        let first = [(true, after, old), (false, old, after)].map(|(is_gain, more, less)| {
            let change = self.graph.exprs.push(Expr::Binary(Binary::Subtract, more, less));
            Command { kind: self.count(&Path::Fixed(place), is_gain, change, site), span }
        });
        // A `reset` may have ended the instance, and to name it then must not refuse the action.
        [
            CommandKind::Let { local, value: before },
            CommandKind::Try { first: first.into(), second: Vec::new() },
        ]
    }

    /// What changes as the amount does. The value of a pool with a bonus would not.
    fn amount(&mut self, Place { node, within }: Place, site: Site) -> ExprId {
        let read =
            if self.graph.nodes[node].add.is_some() { Expr::Takeable(node) } else { Expr::Value(node) };
        let read = self.graph.exprs.push(read);
        if within == site.this { read } else { self.graph.exprs.push(Expr::Inside(within, read)) }
    }

    fn total(&mut self, action: NodeId, pool: NodeId, is_gain: bool) -> NodeId {
        if let Some(&total) = self.totals.get(&(action, pool, is_gain)) {
            return total;
        }
        let nodes = &self.graph.nodes;
        let handle = chain(chain(nodes[action].handle, nodes[pool].handle), is_gain.into());
        let total = self.add_total(handle, nodes[pool].is_real(), nodes[action].span);
        self.totals.insert((action, pool, is_gain), total);
        if self.pools.contains(&pool) {
            self.graph.meters.push(Meter { pool, cause: Cause::Action(action), is_gain, total });
        }
        total
    }

    fn add_total(&mut self, handle: u64, is_real: bool, span: Span) -> NodeId {
        let Graph { nodes, exprs, .. } = &mut *self.graph;
        let place = nodes.iter().next_back().map_or(0, |last| last.place + 1);
        nodes.push(Node {
            name: "".into(),
            scope: ScopeId::TOP,
            table: TableId::TOP,
            handle,
            place,
            kind: Kind::Pool,
            when: When::Passive,
            pushes: false,
            all: false,
            instant: false,
            random: false,
            at: exprs.push_constant(if is_real { Real::default().into() } else { 0.into() }),
            at_span: None,
            min: 0,
            real_min: is_real.then(Real::default),
            keys: None,
            action: None,
            // Without a `max`, a full meter would be a fault of the game.
            max: (!is_real).then(|| exprs.push(Expr::Whole(i64::MAX))),
            add: None,
            by: 1,
            gate_depth: 0,
            instances: None,
            unit: None,
            span,
        })
    }
}
