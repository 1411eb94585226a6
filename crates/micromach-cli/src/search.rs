//! The flags of every command that searches the state graph.

use std::sync::Arc;

use micromach_explore::{Actions, Limits, Progress, Rules, Search};

use crate::arguments::{positive, size, whole};
use crate::messages;

#[derive(clap::Args)]
#[command(next_help_heading = "Search")]
pub struct SearchFlags {
    /// What the player may activate for one step [default: one; for verify, any]
    #[arg(long)]
    actions: Option<ActionsName>,
    /// Let the player also fire a `user` node between steps [default: only for verify]
    #[arg(long, overrides_with = "no_fire")]
    fire: bool,
    /// Leave firings out, but for those of actions with parameters
    #[arg(long, overrides_with = "fire")]
    no_fire: bool,
    /// Allow a move that changes nothing only where there is no other
    #[arg(long)]
    progress: bool,
    /// Give up after storing so many states
    #[arg(long, value_name = "N", default_value_t = Limits::default().states, value_parser = positive::<u64>)]
    max_states: u64,
    /// Give up at so much memory, such as 512M [default: 2G]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    max_memory: Option<u64>,
    /// Go no further from the first state than this [default: 1000000]
    #[arg(long, value_name = "N", value_parser = whole::<u64>)]
    max_steps: Option<u64>,
    /// Give up at a state with so many ways to go on
    #[arg(long, value_name = "N", default_value_t = Limits::default().branching, value_parser = positive::<u64>)]
    max_branching: u64,
    /// Give up after trying so many ways in all
    #[arg(long, value_name = "N", default_value_t = Limits::default().work, value_parser = positive::<u64>)]
    max_work: u64,
    /// How many threads search; the answer does not depend on it [default: one for each core]
    #[arg(long, value_name = "N", value_parser = positive::<u16>)]
    threads: Option<u16>,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum ActionsName {
    /// Any set of `user` nodes
    Any,
    /// Nothing, or one `user` node that then acts
    One,
}

impl SearchFlags {
    /// A command's usual rules, as the flags change them.
    pub fn rules(&self, usual: Rules) -> Rules {
        let actions = self.actions.map_or(usual.actions, |name| match name {
            ActionsName::Any => Actions::Any,
            ActionsName::One => Actions::One,
        });
        Rules { actions, fire: self.fire || (usual.fire && !self.no_fire), progress: self.progress }
    }

    /// The search, with a counter on the terminal for as long as it is kept.
    pub fn search(&self, rules: Rules) -> Search {
        let (usual, counter) = (Limits::default(), messages::progress(None, "states"));
        Search {
            rules,
            limits: Limits {
                states: self.max_states,
                steps: self.max_steps.unwrap_or(usual.steps),
                memory: self.max_memory.unwrap_or(usual.memory),
                branching: self.max_branching,
                work: self.max_work,
            },
            threads: self.threads.map_or(0, usize::from),
            progress: Some(Arc::new(move |progress: Progress| counter.set_position(progress.states))),
            stop: Arc::default(),
        }
    }
}
