//! What is asked of a search.

use micromach::Program;
use micromach_balance::{Study, Tuning};

use crate::bench::Bench;
use crate::{Error, Goal, Host, Outcome, Variable, answer};

/// What to vary, what to reach, and how to play.
///
/// ```
/// use micromach::{Program, Source};
/// use micromach_balance::Study;
/// use micromach_tune::{Task, Verdict};
///
/// let text = "let wage = 1  auto source job  pool gold  job -wage-> gold";
/// let model = Program::compile(&[Source::new("job.mm", text)])?;
/// let task = Task::new(vec!["wage=1..1000".parse()?], vec!["mean(gold) = 750".parse()?], Study::new(1, 10));
/// let outcome = task.solve(&model, &())?;
/// assert_eq!((outcome.verdict, outcome.values[0].tuning.value.as_str()), (Verdict::Met, "75"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Task {
    /// What may vary.
    pub variables: Vec<Variable>,
    /// What must hold.
    pub goals: Vec<Goal>,
    /// How each candidate is played, by each player. The outcome does not depend on its threads.
    pub study: Study,
    /// Other values, which all candidates share.
    pub tunings: Vec<Tuning>,
    /// By what part of its target an equation may be off, unless it has its own tolerance.
    pub tolerance: f64,
    /// The most candidates that are played.
    pub most_candidates: u64,
}

impl Task {
    /// With a tolerance of 2%, and up to 10,000 candidates.
    pub fn new(variables: Vec<Variable>, goals: Vec<Goal>, study: Study) -> Self {
        Self { variables, goals, study, tunings: Vec::new(), tolerance: 0.02, most_candidates: 10_000 }
    }

    /// Searches, and checks the best values on fresh seeds. In a goal, the name of one of the model's
    /// [milestones](micromach_balance::Milestone) stands for the step at which it was reached.
    ///
    /// # Errors
    /// Before any run, if a range, goal or player does not fit the model. Later, if no candidate can be played.
    pub fn solve(&self, model: &Program, host: &dyn Host) -> Result<Outcome, Error> {
        answer::find(&Bench::new(self, model, host)?)
    }
}
