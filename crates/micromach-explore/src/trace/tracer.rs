//! Finding out what happened on a path of packed states.

use std::sync::Arc;

use micromach::World;
use micromach::tooling::graph::NodeId;
use micromach::tooling::reading::{self, State};
use micromach::tooling::storage;

use super::playable::is_playable;
use super::{Breach, Recorder, Trace, Transition};
use crate::step::{Flow, Outcome, Setting, Stepper};
use crate::{Action, Label, Limit, Luck, Rules};

/// Follows a path from a world, whose instances keep their numbers.
pub(crate) struct Tracer {
    stepper: Stepper,
    recorder: Recorder,
    transitions: Vec<Transition>,
    /// The action of each, and the state that it leads to.
    path: Vec<(Action, Vec<u64>)>,
    /// The first action that may have been refused after a draw on the way.
    refused: Option<NodeId>,
}

impl Tracer {
    pub(crate) fn new(setting: &Arc<Setting>, start: &World) -> Result<Self, Limit> {
        let mut stepper = Stepper::new(setting, start)?;
        stepper.forget_activations();
        Ok(Self {
            stepper,
            recorder: Recorder::new(start.program()),
            transitions: Vec::new(),
            path: Vec::new(),
            refused: None,
        })
    }

    /// Takes a transition with this label to a state.
    pub(crate) fn follow(&mut self, label: &Label, target: &[u64]) -> Result<(), Limit> {
        if self.stepper.is_final()? {
            self.transitions.push(Transition::default());
            return Ok(());
        }
        self.take(target, Some(&label.acted), |stepper, recorder, mut visit| {
            stepper.outcomes(&label.action, recorder, &mut visit).map(drop)
        })
    }

    /// Takes the transition to a state that has the smallest action.
    pub(crate) fn go_to(&mut self, rules: Rules, target: &[u64]) -> Result<(), Limit> {
        self.take(target, None, |stepper, recorder, mut visit| {
            stepper.transitions(rules, false, recorder, &mut visit)
        })
    }

    fn take(
        &mut self,
        target: &[u64],
        acted: Option<&[NodeId]>,
        list: impl FnOnce(
            &mut Stepper,
            &mut Recorder,
            &mut dyn FnMut(Outcome<'_, Recorder>) -> Flow,
        ) -> Result<(), Limit>,
    ) -> Result<(), Limit> {
        let (setting, mut words) = (self.stepper.setting.clone(), Vec::new());
        let mut found: Option<(Action, Luck, Result<State, _>)> = None;
        list(&mut self.stepper, &mut self.recorder, &mut |outcome| {
            setting.packer.pack(reading::state(outcome.world), &mut words);
            if words != target || acted.is_some_and(|acted| acted != outcome.acted) {
                return Flow::Continue(());
            }
            found = Some((outcome.action.clone(), outcome.luck, storage::copy_of_state(outcome.world)));
            Flow::Break(())
        })?;
        let (action, luck, next) = found.expect("a path has only transitions that the model allows");
        self.transitions.push(self.recorder.transition(self.stepper.state(), &action));
        self.refused = self.refused.or(self.stepper.take_refused_draw().filter(|_| luck == Luck::Refused));
        self.path.push((action, words));
        self.stepper.go_to(&next?)
    }

    /// The path of an action that is refused after a draw, if the way from `start` may need it to draw anew.
    pub(crate) fn doubt(&self, start: &World) -> Result<Option<String>, Limit> {
        let setting = &self.stepper.setting;
        Ok(match self.refused {
            Some(action) if !is_playable(setting, start, &self.path)? => {
                Some(setting.model().graph.node_path(action))
            }
            _ => None,
        })
    }

    pub(crate) fn finish(mut self) -> Result<Trace, Limit> {
        Ok(Trace { breaches: Breach::all(self.stepper.world()?), transitions: self.transitions })
    }
}
