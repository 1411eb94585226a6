//! The ways in which the next step could go: by the order of turns, or by luck.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use micromach::World;
use micromach::tooling::graph::FlowId;
use micromach::tooling::model;
use micromach::tooling::reading::{self, Row};
use micromach_explore::{Action, Amount, Effect, Explorer, Limit, Limits, Rules, Successor};
use serde_json::{Value, json};

use super::activity::{self, Deed};
use super::session::Session;

const MOST_LISTED: u64 = 40;

/// The ways that are tried, times the nodes and flows of all instances. It keeps a step from lagging.
const MOST_WORK: u64 = 200_000;

/// A flow's copy, by the paths of its ends. An action's flow is no edge, and has no id.
type Route<'a> = (Option<FlowId>, &'a str, &'a str);

struct Alternatives {
    all: Vec<Successor>,
    /// The one that the seed and policy give.
    usual: Option<usize>,
}

impl Alternatives {
    fn of(session: &Session) -> Result<Self, Limit> {
        let mut world = session.world.try_clone()?;
        activity::activate(&mut world, &session.activated)?;
        let branching = MOST_WORK / size(&world);
        if branching < 2 {
            return Err(Limit::Branching);
        }
        let limits = Limits { states: MOST_LISTED, branching, ..Limits::default() };
        let mut explorer = Explorer::new(&world, Rules::default(), limits)?;
        let all = explorer.outcomes(&world, &Action::WAIT)?;
        world.step()?;
        let key = explorer.key(&world);
        Ok(Self { usual: all.iter().position(|it| it.key == key), all })
    }
}

fn size(world: &World) -> u64 {
    let (graph, state) = (&model::compiled(world.program()).graph, reading::state(world));
    let tables = graph.nodes.iter().map(|it| it.table).chain(graph.flows.iter().map(|it| it.table));
    tables.map(|table| state.span(Row::TOP, table).len() as u64).sum::<u64>() + 20
}

/// Each alternative by the moves that not all have, or null if there are too many to list.
pub fn list(session: &Session) -> Value {
    // If the player waits, it is for the opponent to say how the step goes.
    if session.edition.opponent.is_some() && session.activated.is_empty() {
        return json!([]);
    }
    let Ok(Alternatives { all, usual }) = Alternatives::of(session) else { return Value::Null };
    let totals: Vec<_> = all.iter().map(totals).collect();
    let describe = |(index, own): (usize, &BTreeMap<Route<'_>, Amount>)| {
        let special =
            own.iter().filter(|&(route, amount)| totals.iter().any(|it| it.get(route) != Some(amount)));
        let (flows, moves): (Vec<_>, Vec<_>) = special
            .map(|((flow, origin, target), amount)| {
                (flow.map(|flow| flow.0), format!("{origin} -{amount}-> {target}"))
            })
            .unzip();
        let flows: Vec<_> = flows.into_iter().flatten().collect();
        json!({"moves": moves, "flows": flows, "isUsual": usual == Some(index)})
    };
    totals.iter().enumerate().map(describe).collect()
}

fn totals(successor: &Successor) -> BTreeMap<Route<'_>, Amount> {
    let mut totals = BTreeMap::new();
    for it in &successor.transition.moves {
        *totals.entry((Some(it.flow), &*it.origin, &*it.target)).or_default() += it.amount;
    }
    for feat in &successor.transition.feats {
        if let Effect::Moved(origin, target, amount) = &feat.effect {
            let route = (None, origin.as_deref().unwrap_or("source"), target.as_deref().unwrap_or("drain"));
            *totals.entry(route).or_default() += *amount;
        }
    }
    totals
}

/// Takes the next step as one of those that [`list`] gives.
pub fn choose(session: &mut Session, index: usize) -> Result<()> {
    let all = Alternatives::of(session)?.all;
    let chosen = all.get(index).context("there is no such alternative")?;
    session.impose(Deed::Step(session.activated.clone()), &chosen.transition, &chosen.world)?;
    session.let_opponent_answer()
}
