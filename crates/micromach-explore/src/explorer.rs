//! What can follow one world.

use std::collections::HashSet;

use micromach::World;
use micromach::tooling::{drive, reading};

use crate::step::{Flow, Outcome, Setting, Stepper};
use crate::{Action, Limit, Limits, Recorder, Rules, Transition};

/// A state without what its future does not depend on. Keys compare only within one [`Explorer`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateKey(Box<[u64]>);

/// One way in which a world can go on.
#[derive(Debug)]
pub struct Successor {
    /// What the player does.
    pub action: Action,
    /// What then happens.
    pub transition: Transition,
    /// The world after that. Its instances have kept their numbers; it has no watches or events.
    pub world: World,
    /// Its state.
    pub key: StateKey,
}

/// Finds the successors of a world, and of any world that steps and firings can make of it.
///
/// ```
/// # use micromach::{Options, Program, Source, World};
/// # use micromach_explore::{Explorer, Limits, Rules};
/// let model = "pool cake at 1   auto pool ann   auto pool bob   cake --> ann   cake --> bob";
/// let world = World::new(&Program::compile(&[Source::new("cake.mm", model)])?, Options::default())?;
/// let successors = Explorer::new(&world, Rules::default(), Limits::default())?.successors(&world)?;
/// let eaters: Vec<_> = successors.iter().map(|next| &next.transition.moves[0].target).collect();
/// assert_eq!(eaters, ["ann", "bob"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Explorer {
    stepper: Stepper,
    rules: Rules,
}

impl Explorer {
    /// An explorer of all that can follow `start`. Of the limits, `states` bounds the successors of
    /// one world, and `branching` and `memory` apply too.
    ///
    /// # Errors
    /// [`Limit::Memory`].
    pub fn new(start: &World, rules: Rules, limits: Limits) -> Result<Self, Limit> {
        Ok(Self { stepper: Stepper::new(&Setting::new(start, limits, &[]), start)?, rules })
    }

    /// The state of a world.
    pub fn key(&self, world: &World) -> StateKey {
        StateKey(self.stepper.setting.packed(world).into())
    }

    /// Every transition that the rules allow, once for each action and state, with `wait` first. A
    /// world that has ended loops on itself. Nodes that were activated already stay so in each step.
    ///
    /// # Errors
    /// The limit that was reached.
    pub fn successors(&mut self, world: &World) -> Result<Vec<Successor>, Limit> {
        let (mut successors, here) = (self.collect(world, None)?, self.key(world));
        if self.rules.progress && successors.iter().any(|next| next.key != here) {
            successors.retain(|next| next.key != here);
        }
        Ok(successors)
    }

    /// Every outcome of one action, whatever the rules. A firing that is always refused has none, nor has one with bad arguments.
    ///
    /// # Errors
    /// The limit that was reached.
    pub fn outcomes(&mut self, world: &World, action: &Action) -> Result<Vec<Successor>, Limit> {
        self.collect(world, Some(action))
    }

    fn collect(&mut self, world: &World, only: Option<&Action>) -> Result<Vec<Successor>, Limit> {
        let budget = world.options().memory_budget;
        if world.ended().is_some() {
            let (transition, key) = (Transition::default(), self.key(world));
            return Ok(vec![Successor {
                action: Action::WAIT,
                transition,
                world: drive::bare_copy(world, budget)?,
                key,
            }]);
        }
        let (setting, before) = (self.stepper.setting.clone(), reading::state(world));
        let (mut successors, mut seen, mut words, mut result) =
            (Vec::new(), HashSet::new(), Vec::new(), Ok(()));
        // A world's scratch space grows with its model.
        let graph = &setting.model().graph;
        let bytes =
            4096 + 256 * (graph.nodes.len() + graph.flows.len()) as u64 + 16 * before.used(setting.model());
        let mut add = |outcome: Outcome<'_, Recorder>| {
            setting.packer.pack(reading::state(outcome.world), &mut words);
            let (action, key) = (outcome.action.clone(), StateKey(words.as_slice().into()));
            if !seen.insert((action.clone(), key.clone())) {
                return Ok(());
            }
            match successors.len() as u64 {
                count if count >= setting.limits.states => return Err(Limit::States),
                count if count * bytes > setting.limits.memory => return Err(Limit::Memory),
                _ => {}
            }
            let transition = outcome.witness.transition(before, &action);
            successors.push(Successor {
                action,
                transition,
                world: drive::bare_copy(outcome.world, budget)?,
                key,
            });
            Ok(())
        };
        let mut visit = |outcome: Outcome<'_, Recorder>| {
            result = add(outcome);
            if result.is_ok() { Flow::Continue(()) } else { Flow::Break(()) }
        };
        let mut recorder = Recorder::new(world.program());
        self.stepper.go_to(before)?;
        match only {
            Some(action) if !self.stepper.can_try(action) => {}
            Some(action) => drop(self.stepper.outcomes(action, &mut recorder, &mut visit)?),
            None => self.stepper.transitions(self.rules, true, &mut recorder, &mut visit)?,
        }
        result.map(|()| successors)
    }
}
