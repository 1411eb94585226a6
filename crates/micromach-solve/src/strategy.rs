//! What to do in every position that can come about.

use std::collections::HashMap;

use micromach::tooling::graph::{Kind, NodeId, TableId};
use micromach::tooling::model;
use micromach_explore::{Action, Edge, Held, Limit, StateId, Trace};

use crate::arena::Arena;
use crate::attractor::Distances;

/// A way to reach the goal whatever the opponent and luck do.
#[derive(Debug)]
pub struct Strategy {
    /// The play in which they hold out longest.
    pub trace: Trace,
    /// False if a limit was reached, and a faster strategy may lie beyond it.
    pub is_fastest: bool,
    /// The paths of the pools, delays and choices outside spawned instances.
    pub pools: Vec<String>,
    /// Every position that can come about, from the first.
    pub positions: Vec<Position>,
    /// Whether it may need a refused action to draw anew, as none does in a game.
    pub(crate) is_doubtful: bool,
}

/// A state that a [`Strategy`] can meet.
#[derive(Debug)]
pub struct Position {
    /// The value of each of [`Strategy::pools`].
    pub values: Vec<Held>,
    /// The most moves, of both sides, that the goal can still take.
    pub moves_left: u32,
    /// What the player does; `None` at the goal.
    pub action: Option<Action>,
    /// What can happen then: whose move is made, and the place of the position that follows.
    pub next: Vec<(Action, usize)>,
}

impl Strategy {
    pub(crate) fn new(arena: &Arena<'_>, to_goal: &Distances, is_fastest: bool) -> Result<Self, Limit> {
        let graph = arena.graph();
        let (mut states, mut places) = (vec![StateId::FIRST], HashMap::from([(StateId::FIRST, 0)]));
        let mut positions = Vec::new();
        while let Some(&state) = states.get(positions.len()) {
            let choice = best_choice(arena, to_goal, state);
            let next = choice.iter().flat_map(|&choice| arena.outcomes(choice)).map(|edge| {
                let place = *places.entry(edge.target).or_insert_with(|| {
                    states.push(edge.target);
                    states.len() - 1
                });
                (graph.label(edge.label).action.clone(), place)
            });
            let (action, moves_left) = (choice.map(|choice| arena.action(choice)), to_goal.rank(state));
            positions.push(Position { values: Vec::new(), moves_left, action, next: next.collect() });
        }

        let is_doubtful = states.iter().any(|&state| arena.may_lock(state));
        let model = &model::compiled(graph.program()).graph;
        let is_shown = |&id: &NodeId| {
            let node = &model.nodes[id];
            matches!(node.kind, Kind::Pool | Kind::Delay | Kind::Choice) && node.table == TableId::TOP
        };
        let pools: Vec<_> = model.nodes.ids().filter(is_shown).collect();
        graph.visit(states, |state, world| {
            positions[places[&state]].values = pools.iter().map(|&pool| Held::of(world, pool)).collect();
        })?;
        let trace = graph.trace(&longest_play(arena, to_goal))?;
        Ok(Self {
            trace,
            is_fastest,
            pools: pools.iter().map(|&pool| model.node_path(pool)).collect(),
            positions,
            is_doubtful,
        })
    }
}

/// The player hurries and the others delay, from a first state that has a distance.
pub(crate) fn longest_play(arena: &Arena<'_>, to_goal: &Distances) -> Vec<Edge> {
    let next = |state| best_choice(arena, to_goal, state).map(|choice| worst_outcome(arena, to_goal, choice));
    std::iter::successors(next(StateId::FIRST), |edge| next(edge.target)).collect()
}

fn best_choice(arena: &Arena<'_>, to_goal: &Distances, state: StateId) -> Option<usize> {
    arena.choices(state).min_by_key(|&choice| to_goal.rank(worst_outcome(arena, to_goal, choice).target))
}

fn worst_outcome(arena: &Arena<'_>, to_goal: &Distances, choice: usize) -> Edge {
    let outcomes = arena.outcomes(choice);
    let worse = |worst: Edge, &edge: &Edge| {
        if to_goal.rank(edge.target) > to_goal.rank(worst.target) { edge } else { worst }
    };
    outcomes.iter().fold(outcomes[0], worse)
}
