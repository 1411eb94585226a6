//! Goes on to the next step at which there is something to do or to note.

use micromach::tooling::graph::Graph;
use micromach::tooling::model;
use micromach::tooling::skipping::{self, Lookout, Outlook, Stop};
use micromach::{Error, World};

use crate::milestone;
use crate::persona::Judge;

/// The least nanoseconds that a value or a refusal takes to work out.
const QUESTION_COST: u64 = 48;

struct Waiting<'a> {
    graph: &'a Graph,
    /// Present if a persona plays.
    judge: Option<Judge<'a>>,
    milestones: &'a [usize],
}

/// `milestones` has the places of those that are still to be reached.
pub(crate) fn wait(
    world: &mut World,
    steps: u64,
    has_rules: bool,
    milestones: &[usize],
    stop: Stop<'_>,
) -> Result<(), Error> {
    let program = world.program().clone();
    let graph = &model::compiled(&program).graph;
    let mut waiting = Waiting { graph, judge: has_rules.then(|| Judge::new(graph)), milestones };
    let is_needed = has_rules || !milestones.is_empty();
    skipping::advance_until(world, steps, if is_needed { Some(&mut waiting) } else { None }, stop)
}

impl Lookout for Waiting<'_> {
    fn is_due(&mut self, outlook: &mut dyn Outlook) -> bool {
        self.judge.as_ref().inspect(|judge| judge.questions.set(0));
        self.milestones.iter().any(|&place| milestone::is_reached(self.graph, place, outlook))
            || self.judge.as_mut().is_some_and(|judge| judge.would_act(outlook))
    }

    fn cost(&self) -> u64 {
        QUESTION_COST
            * (self.milestones.len() as u64 + self.judge.as_ref().map_or(0, |it| it.questions.get()))
    }
}
