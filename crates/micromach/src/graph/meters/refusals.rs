//! What an `auto` action loses when it only pays from `source`, and is refused for lack of room.
//!
//! A refusal undoes all that an action has counted. So a nameless one takes its turn, which is
//! `try { do it } else { count what has no room }`. By `do` the action draws, triggers and is heard of as before.

use super::Side;
use super::commands::Counter;
use crate::graph::{
    Action, ActionId, Command, CommandKind, Expr, ExprId, Graph, Id, Kind, Node, NodeId, Path, Place, When,
};
use crate::hash::{Map, Set, chain};
use crate::number::{Binary, Unary};

/// The actions that need a stand-in, each with the commands that count its losses.
pub(super) fn stand_ins(graph: &mut Graph) -> Vec<(ActionId, Vec<Command>)> {
    let triggered: Set<_> = graph.triggers.iter().map(|it| it.target).collect();
    let mut conditions = Map::<NodeId, Vec<_>>::default();
    graph.conditions.iter().for_each(|it| conditions.entry(it.target).or_default().push((it.table, it.test)));
    let (ids, mut chosen): (Vec<_>, _) = (graph.actions.ids().collect(), Vec::new());
    let (place, node) =
        (|id: &ActionId| graph.nodes[graph.actions[*id].node].place, |id: ActionId| graph.actions[id].node);
    // The copies of one declaration take their turns together, so all have a stand-in or none.
    for copies in ids.chunk_by(|first, next| place(first) == place(next)) {
        let is_auto =
            |&id: &ActionId| graph.nodes[node(id)].when == When::Auto && !triggered.contains(&node(id));
        let tests = |id: ActionId| conditions.get(&node(id)).map_or(&[][..], |tests| tests);
        let counts = |id: ActionId| {
            tests(id).iter().all(|it| it.0 == graph.nodes[node(id)].table)
                && can_lose(graph, &graph.actions[id])
        };
        if copies.iter().all(is_auto) && copies.iter().any(|&id| counts(id)) {
            chosen.extend(copies.iter().map(|&id| (id, counts(id).then(|| tests(id)))));
        }
    }
    let losses = |(id, tests): (ActionId, Option<&[(_, ExprId)]>)| {
        let Action { node: action, this, .. } = graph.actions[id];
        let span = graph.nodes[action].span;
        let require = |test| Command { kind: CommandKind::Require { test, message: None }, span };
        let Some(tests) = tests else { return (id, vec![require(graph.exprs.push(Expr::Whole(0)))]) };
        let is_sole = graph.actions[id].commands().filter(|it| is_payment(it)).count() == 1;
        let body = std::mem::take(&mut graph.actions[id].body);
        let losses = Counter { graph, action, this }.losses(&body, is_sole);
        graph.actions[id].body = body;
        (id, tests.iter().map(|it| require(it.1)).chain(losses).collect())
    };
    chosen.into_iter().map(losses).collect()
}

/// Whether a command refuses its action if a pool has no room for what a source gives.
fn is_payment(command: &Command) -> bool {
    matches!(command.kind, CommandKind::Flow { origin: None, is_any: false, .. })
}

fn can_lose(graph: &Graph, action: &Action) -> bool {
    let only_pays = |command: &Command| match command.kind {
        CommandKind::Require { .. } | CommandKind::Let { .. } | CommandKind::If { .. } => true,
        CommandKind::Flow { ref origin, .. } => origin.is_none(),
        _ => false,
    };
    let mut places =
        action.commands().filter(|it| is_payment(it)).flat_map(Command::paths).flat_map(Path::places);
    action.commands().all(only_pays) && places.any(|it| graph.counts_losses(it.node))
}

impl Counter<'_> {
    /// The same block, but that its payments only count what has no room. One that `is_sole` is known to have none.
    fn losses(&mut self, block: &[Command], is_sole: bool) -> Vec<Command> {
        let mut kinds = Vec::new();
        for command @ &Command { span, .. } in block {
            let mut add = |kind| kinds.push(Command { kind, span });
            match command.kind {
                CommandKind::Require { test, message } => add(CommandKind::Require { test, message }),
                CommandKind::Let { local, value } => add(CommandKind::Let { local, value }),
                CommandKind::If { test, .. } => {
                    let [then, otherwise] = command.blocks().map(|block| self.losses(block, is_sole));
                    add(CommandKind::If { test, then, otherwise });
                }
                CommandKind::Flow { ref target, mut rate, label, .. } => {
                    if let Some(local) = label {
                        add(CommandKind::Let { local, value: rate });
                        rate = self.push(Expr::Local(local));
                    }
                    if let Some(target) = target.as_ref().filter(|_| is_payment(command)) {
                        self.count_loss(target, rate, is_sole, command).into_iter().for_each(add);
                    }
                }
                _ => unreachable!("the action only pays"),
            }
        }
        kinds
    }

    fn count_loss(
        &mut self,
        target: &Path,
        rate: ExprId,
        is_sole: bool,
        command: &Command,
    ) -> Vec<CommandKind> {
        let members: Vec<_> = match target {
            &Path::Fixed(place) => vec![Some(place)],
            Path::Chosen { members, .. } => members.to_vec(),
        };
        let mut kinds = Vec::new();
        for (nth, place) in (0..).zip(members) {
            let Some(place) = place.filter(|it| self.graph.counts_losses(it.node)) else { continue };
            let mut test = if is_sole { self.push(Expr::Whole(1)) } else { self.lacks_room(place, rate) };
            if let Path::Chosen { index, .. } = *target {
                let nth = self.push(Expr::Whole(nth));
                let is_chosen = self.push(Expr::Binary(Binary::Equal, index, nth));
                test = if is_sole { is_chosen } else { self.push(Expr::And(is_chosen, test)) };
            }
            let counts = self.count_any_size(&Path::Fixed(place), Side::Lost, rate);
            let then = counts.into_iter().map(|kind| Command { kind, span: command.span }).collect();
            kinds.push(CommandKind::If { test, then, otherwise: Vec::new() });
        }
        kinds
    }

    fn lacks_room(&mut self, place: Place, mut rate: ExprId) -> ExprId {
        let node = &self.graph.nodes[place.node];
        let max = node.max.expect("only a pool with a `max` loses");
        if !node.is_real() {
            rate = self.push(Expr::Unary(Unary::Floor, rate));
        }
        let (max, amount) = (self.at(place, max), self.amount(place));
        let room = self.push(Expr::Binary(Binary::Subtract, max, amount));
        self.push(Expr::Binary(Binary::Less, room, rate))
    }
}

/// Puts each stand-in in its action's place among the actions, and that action after them all.
pub(super) fn replace(graph: &mut Graph, stand_ins: Vec<(ActionId, Vec<Command>)>) {
    let first_place = graph.nodes.last().map_or(0, |last| last.place + 1);
    for (id, second) in stand_ins {
        let Action { node: old, this, every, .. } = graph.actions[id];
        let Node { scope, table, handle, place, at, span, .. } = graph.nodes[old];
        let node = graph.nodes.push(Node {
            scope,
            table,
            handle: chain(handle, 0),
            place: first_place + place,
            kind: Kind::Action,
            when: When::Auto,
            action: Some(id),
            ..graph.nameless_pool(at, span)
        });
        let call =
            CommandKind::Do { action: Path::Fixed(Place { node: old, within: this }), arguments: Vec::new() };
        let body = vec![Command {
            kind: CommandKind::Try { first: vec![Command { kind: call, span }], second },
            span,
        }];
        let stand_in = Action { node, this, parameters: Vec::new(), every, body };
        let action = std::mem::replace(&mut graph.actions[id], stand_in);
        (graph.nodes[old].when, graph.nodes[old].action) =
            (When::Passive, Some(ActionId::new(graph.actions.len())));
        graph.actions.push(action);
        graph.meters.replaced.push(old);
    }
}
