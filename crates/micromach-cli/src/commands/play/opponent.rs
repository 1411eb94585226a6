//! `--opponent`: the side that the program plays.

use std::collections::HashSet;

use anyhow::{Context, Result};
use micromach::tooling::model;
use micromach::{Node, Program, World};
use micromach_balance::{Call, find_node};
use micromach_explore::{Limits, Search};
use micromach_solve::Game;

use super::activity::Deed;
use super::edition::Edition;
use crate::arguments::positive;
use crate::sides;

/// For each state that it may store, the search may try so many steps.
const WORK_EACH: u64 = 50;

/// Why the designer cannot fire one of its nodes.
pub const REFUSAL: &str = "it is the opponent's, which moves when you take a step";

#[derive(clap::Args, Clone, Default)]
pub struct OpponentFlags {
    #[arg(long, value_name = "NODE", num_args = 1.., value_delimiter = ',', requires = "goal", help = sides::HELP)]
    opponent: Vec<String>,
    /// What you want to make true, and the opponent tries to prevent
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true, requires = "opponent")]
    goal: Option<String>,
    /// How many states the opponent looks ahead for each move
    #[arg(long, value_name = "N", default_value = "100000", value_parser = positive::<u64>, requires = "opponent")]
    max_states: u64,
}

pub struct Opponent {
    game: Game,
    search: Search,
    nodes: HashSet<Node>,
}

/// Whether a path, which may have instances and arguments, names one of the opponent's nodes.
pub fn owns(edition: &Edition, call: &str) -> bool {
    edition.opponent.as_ref().is_some_and(|opponent| {
        find_node(&edition.program, Call::path(call)).is_ok_and(|it| opponent.nodes.contains(&it.handle()))
    })
}

/// What the opponent does if the player waits.
pub struct Move {
    /// A step, or a firing of an action with parameters.
    pub deed: Deed,
    /// Whether it has a move and the player has none.
    pub is_its_turn: bool,
}

impl Opponent {
    /// Compiles the goal into `program`.
    pub fn new(flags: &OpponentFlags, program: &mut Program) -> Result<Option<Self>> {
        let Some(goal) = &flags.goal else { return Ok(None) };
        let game = Game::new(program, goal, None).context("the goal does not compile")?;
        *program = game.program().clone();
        let (states, work) = (flags.max_states, flags.max_states.saturating_mul(WORK_EACH));
        let search = Search { limits: Limits { states, work, ..Limits::default() }, ..Search::default() };
        let (ids, graph) = (sides::opponent(program, &flags.opponent)?, &model::compiled(program).graph);
        let nodes = ids.iter().map(|&id| Node::from_bits(graph.nodes[id].handle)).collect();
        Ok(Some(Self { game: game.against(ids), search, nodes }))
    }

    pub fn choose(&self, world: &mut World) -> Result<Move> {
        let reply = self.game.reply(world, &self.search).context("the opponent cannot find a move")?;
        let waiting = Move { deed: Deed::Step(Vec::new()), is_its_turn: false };
        let Some(reply) = reply else { return Ok(waiting) };
        let deed = Deed::from(reply.deed);
        let is_move = match &deed {
            Deed::Step(nodes) => !nodes.is_empty(),
            // The search allows for any luck. The seed's own may refuse the firing, and would on every try.
            Deed::Fire(call) => Call::locate(world, call)?.refusal(world)?.is_none(),
            _ => false,
        };
        Ok(if is_move { Move { deed, is_its_turn: !reply.player_can_move } } else { waiting })
    }
}
