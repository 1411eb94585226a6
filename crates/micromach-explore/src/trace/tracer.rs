//! Finding out what happened on a path of packed states.

use std::sync::Arc;

use micromach::World;
use micromach::tooling::graph::NodeId;
use micromach::tooling::reading::{self, State};
use micromach::tooling::storage;

use super::{Breach, Recorder, Trace, Transition};
use crate::step::{Flow, Outcome, Setting, Stepper};
use crate::{Action, Label, Limit, Rules};

/// Follows a path from a world, whose instances keep their numbers.
pub(crate) struct Tracer {
    stepper: Stepper,
    recorder: Recorder,
    transitions: Vec<Transition>,
}

impl Tracer {
    pub(crate) fn new(setting: &Arc<Setting>, start: &World) -> Result<Self, Limit> {
        let mut stepper = Stepper::new(setting, start)?;
        stepper.forget_activations();
        Ok(Self { stepper, recorder: Recorder::new(start.program()), transitions: Vec::new() })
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
        let mut found: Option<(Action, Result<State, _>)> = None;
        list(&mut self.stepper, &mut self.recorder, &mut |outcome| {
            setting.packer.pack(reading::state(outcome.world), &mut words);
            if words != target || acted.is_some_and(|acted| acted != outcome.acted) {
                return Flow::Continue(());
            }
            found = Some((outcome.action.clone(), storage::copy_of_state(outcome.world)));
            Flow::Break(())
        })?;
        let (action, next) = found.expect("a path has only transitions that the model allows");
        self.transitions.push(self.recorder.transition(self.stepper.state(), &action));
        self.stepper.go_to(&next?)
    }

    pub(crate) fn finish(mut self) -> Result<Trace, Limit> {
        Ok(Trace { breaches: Breach::all(self.stepper.world()?), transitions: self.transitions })
    }
}
