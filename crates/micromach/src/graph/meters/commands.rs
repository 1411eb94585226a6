//! The commands by which actions count. They never refuse an action, draw or meet a fault.

use super::{Side, refusals};
use crate::graph::{Command, CommandKind, Expr, ExprId, Graph, Local, LocalId, Lookup, NodeId, Path, Place};
use crate::hash::Set;
use crate::number::{Binary, Unary, Value};

pub(super) fn add_to_actions(graph: &mut Graph) {
    let stand_ins = refusals::stand_ins(graph);
    for id in graph.actions.ids() {
        let mut body = std::mem::take(&mut graph.actions[id].body);
        let (action, this) = (graph.actions[id].node, graph.actions[id].this);
        Counter { graph, action, this }.fit_block(&mut body);
        graph.actions[id].body = body;
    }
    refusals::replace(graph, stand_ins);
}

/// Writes the commands for one action.
pub(super) struct Counter<'a> {
    pub graph: &'a mut Graph,
    pub action: NodeId,
    pub this: LocalId,
}

/// The commands that go before one, straight after it, and last in its block.
#[derive(Default)]
struct Additions {
    before: Vec<CommandKind>,
    after: Vec<CommandKind>,
    last: Vec<CommandKind>,
}

impl Counter<'_> {
    /// Most amounts are counted last in their block, so that a refusal costs no more than it would without them.
    fn fit_block(&mut self, block: &mut Vec<Command>) {
        let mut last = Vec::new();
        for mut command in std::mem::take(block) {
            let (added, span) = (self.fit_command(&mut command), command.span);
            let commands = |kinds: Vec<_>| kinds.into_iter().map(move |kind| Command { kind, span });
            block.extend(commands(added.before).chain([command]).chain(commands(added.after)));
            last.extend(commands(added.last));
        }
        block.append(&mut last);
    }

    fn fit_command(&mut self, command: &mut Command) -> Additions {
        let mut added = Additions::default();
        match &mut command.kind {
            CommandKind::Flow { origin, target, rate, is_any, label } => {
                for (path, side) in [(&*origin, Side::Spent), (&*target, Side::Earned)] {
                    let has_totals = |path: &&Path| path.places().any(|it| self.graph.has_totals(it.node));
                    let Some(path) = path.as_ref().filter(has_totals) else { continue };
                    let is_known = !*is_any && self.graph.exprs.whole(*rate).is_some();
                    let (path, amount) =
                        (self.as_it_leads(path, &mut added), if is_known { *rate } else { self.name(label) });
                    added.last.extend(self.count(&path, side, amount));
                    let can_lose = path.places().any(|it| self.graph.counts_losses(it.node));
                    if *is_any && origin.is_none() && can_lose {
                        let offered = self.offered(&path, rate, &mut added);
                        let lost = self.push(Expr::Binary(Binary::Subtract, offered, amount));
                        added.last.extend(self.count_any_size(&path, Side::Lost, lost));
                    }
                }
            }
            CommandKind::Set { .. } | CommandKind::Reset { .. } => {
                let mut seen = Set::default();
                let places = command.paths().flat_map(Path::places);
                for place in places.filter(|it| seen.insert((it.node, it.within))) {
                    if self.graph.has_totals(place.node) {
                        self.count_change(place, command, &mut added);
                    }
                }
            }
            CommandKind::New { pool, .. } => added.last = self.count_one(pool.node, Side::Earned),
            CommandKind::Remove { local } => {
                let pool = self.graph.locals[*local].table.and_then(|table| self.graph.tables[table].pool);
                added.last.extend(pool.into_iter().flat_map(|pool| self.count_one(pool, Side::Spent)));
            }
            CommandKind::If { then: first, otherwise: second, .. }
            | CommandKind::Pick { then: first, otherwise: second, .. }
            | CommandKind::Try { first, second } => {
                self.fit_block(first);
                self.fit_block(second);
            }
            CommandKind::For { body, .. } => self.fit_block(body),
            CommandKind::Require { .. } | CommandKind::Let { .. } | CommandKind::Do { .. } => {}
        }
        added
    }

    pub fn push(&mut self, expr: Expr) -> ExprId {
        self.graph.exprs.push(expr)
    }

    /// The expression that reads a label, which is made if there is none.
    fn name(&mut self, label: &mut Option<LocalId>) -> ExprId {
        let local =
            *label.get_or_insert_with(|| self.graph.locals.push(Local { name: "".into(), table: None }));
        self.push(Expr::Local(local))
    }

    /// The expression for what another gives before the command.
    fn keep(&mut self, value: ExprId, added: &mut Additions) -> ExprId {
        let local = self.graph.locals.push(Local { name: "".into(), table: None });
        added.before.push(CommandKind::Let { local, value });
        self.push(Expr::Local(local))
    }

    /// A flow may end the instance that holds the choice in its path, and a later command may change that.
    fn as_it_leads(&mut self, path: &Path, added: &mut Additions) -> Path {
        match path {
            &Path::Fixed(place) => Path::Fixed(place),
            Path::Chosen { index, members } => {
                Path::Chosen { index: self.keep(*index, added), members: members.clone() }
            }
        }
    }

    /// What a flow from a source wants to bring. Its rate is then worked out before it, as it may draw.
    fn offered(&mut self, target: &Path, rate: &mut ExprId, added: &mut Additions) -> ExprId {
        if !target.places().any(|it| self.graph.nodes[it.node].is_real()) {
            *rate = self.push(Expr::Unary(Unary::Floor, *rate));
        }
        if self.graph.exprs.constant(*rate).is_some_and(|value| value.faults.is_empty()) {
            return *rate;
        }
        // Nothing may be drawn for a flow that is refused as its path leads nowhere, so this looks at the path first.
        let (yes, no) = (self.push(Expr::Whole(1)), self.push(Expr::Whole(0)));
        let mut leads = target.places().next().map_or(no, |place| self.at(place, yes));
        if let Path::Chosen { index, members } = target {
            let exists = members.iter().map(|it| it.is_some()).chain([false]);
            let values = [false].into_iter().chain(exists).map(Value::from).collect();
            let keys = [i64::MIN].into_iter().chain(0..=members.len() as i64).collect();
            let lookup = self.graph.exprs.lookups.push(Lookup { keys, values });
            let exists = self.push(Expr::Lookup(lookup, *index));
            leads = self.push(Expr::And(leads, exists));
        }
        if leads != yes {
            *rate = self.push(Expr::If(leads, *rate, no));
        }
        *rate = self.keep(*rate, added);
        *rate
    }

    /// The commands that add an amount to the meter of where a path leads.
    fn count(&mut self, path: &Path, side: Side, amount: ExprId) -> Vec<CommandKind> {
        let is_real = path.places().any(|it| self.graph.nodes[it.node].is_real());
        let (graph, cause, within) = (&mut *self.graph, self.action, self.this);
        let command = |is_running: bool| {
            let mut count = |Place { node: pool, .. }| {
                let id = graph.meter(pool, Some(graph.nodes[cause].handle), side);
                // In a family of both kinds, a whole member needs a place for the second command too.
                if is_running && graph.meters.all[id].running.is_none() {
                    graph.meters.all[id].running = Some(graph.add_count(true, graph.nodes[pool].span));
                }
                let meter = graph.meters.all[id];
                Place { node: meter.running.filter(|_| is_running).unwrap_or(meter.recent), within }
            };
            let target = match path {
                &Path::Fixed(place) => Path::Fixed(count(place)),
                Path::Chosen { index, members } => Path::Chosen {
                    index: *index,
                    members: members.iter().map(|it| it.map(&mut count)).collect(),
                },
            };
            // A real meter is never full, and native code has a form for its flow only without `any`.
            let is_any = target.places().any(|it| !graph.nodes[it.node].is_real());
            CommandKind::Flow { origin: None, target: Some(target), rate: amount, is_any, label: None }
        };
        [false, true].into_iter().take(1 + usize::from(is_real)).map(command).collect()
    }

    /// The same for an amount that may be more than a whole flow carries without a fault.
    pub fn count_any_size(&mut self, path: &Path, side: Side, mut amount: ExprId) -> Vec<CommandKind> {
        if path.places().any(|it| !self.graph.nodes[it.node].is_real()) {
            let most = self.push(Expr::Whole(i64::MAX));
            amount = self.push(Expr::Binary(Binary::Min, amount, most));
        }
        self.count(path, side, amount)
    }

    fn count_one(&mut self, pool: NodeId, side: Side) -> Vec<CommandKind> {
        if !self.graph.has_totals(pool) {
            return Vec::new();
        }
        let one = self.push(Expr::Whole(1));
        self.count(&Path::Fixed(Place { node: pool, within: self.this }), side, one)
    }

    /// Counts what a command that overwrites an amount adds or takes.
    fn count_change(&mut self, place: Place, command: &Command, added: &mut Additions) {
        let [before, after] = [(); 2].map(|()| self.amount(place));
        let (before, mut first) = (self.keep(before, added), Vec::new());
        // A flow of less than 0 moves nothing, so only one of the two counts.
        for (side, more, less) in [(Side::Earned, after, before), (Side::Spent, before, after)] {
            let change = self.push(Expr::Binary(Binary::Subtract, more, less));
            let kinds = self.count_any_size(&Path::Fixed(place), side, change);
            first.extend(kinds.into_iter().map(|kind| Command { kind, span: command.span }));
        }
        // A `reset` may have ended the instance, and to name it then must not refuse the action.
        added.after.push(CommandKind::Try { first, second: Vec::new() });
    }

    /// A pool's amount. Its value would have its bonus too.
    pub fn amount(&mut self, place: Place) -> ExprId {
        let node = &self.graph.nodes[place.node];
        let (has_bonus, min) = (node.add.is_some(), node.real_min.map_or(node.min.into(), Into::into));
        let mut read =
            self.push(if has_bonus { Expr::Takeable(place.node) } else { Expr::Value(place.node) });
        if has_bonus {
            let min = self.graph.exprs.push_constant(min);
            read = self.push(Expr::Binary(Binary::Add, read, min));
        }
        self.at(place, read)
    }

    /// An expression, worked out in the row of a place.
    pub fn at(&mut self, Place { within, .. }: Place, expr: ExprId) -> ExprId {
        if within == self.this { expr } else { self.push(Expr::Inside(within, expr)) }
    }
}
