//! Plays one candidate, and measures every goal.

mod checks;

use std::num::NonZero;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::Instant;

use micromach::Faults;
use micromach::tooling::graph::ExprId;
use micromach::tooling::model;
use micromach::tooling::number::{Binary, Unary, Value};
use micromach_balance::{Results, Scenario, Setup, Study, Tuning};

use crate::error::words;
use crate::goal::{Goal, Relation, Tolerance};
use crate::native::Pace;
use crate::reader::{Reader, Sample};
use crate::space::Space;
use crate::{Cause, Error, Flaw, Host, Measure, Progress, Seat, Task};

/// A task that fits its model.
pub(crate) struct Bench<'a> {
    pub task: &'a Task,
    pub host: &'a dyn Host,
    pub space: Space,
    /// What the model has for each variable, if that is constant.
    pub present_values: Vec<Option<Value>>,
    players: Vec<Player<'a>>,
    pub pace: Pace,
    /// How many the searches have played.
    pub candidates: AtomicU64,
    pub runs: AtomicU64,
}

struct Player<'a> {
    /// As the goals name it.
    name: Option<&'a str>,
    /// The places of those goals.
    goals: Vec<usize>,
    /// Its model has a pool for each milestone that a goal reads.
    seat: Seat,
}

/// What came of playing a candidate.
#[derive(Debug, PartialEq)]
pub(crate) struct Trial {
    /// One for each goal; none if it was refused.
    pub measures: Vec<Measure>,
    pub flaw: Option<Flaw>,
}

impl Trial {
    pub fn is_met(&self) -> bool {
        self.flaw.is_none() && self.measures.iter().all(Measure::is_met)
    }
}

impl Bench<'_> {
    pub fn tunings(&self, candidate: &[u128]) -> Vec<Tuning> {
        self.task
            .variables
            .iter()
            .zip(candidate)
            .map(|(variable, &strides)| variable.tuning(strides))
            .collect()
    }

    pub fn player_count(&self) -> u64 {
        self.players.len() as u64
    }

    /// Fails only if native code cannot be built, or the host stops the search.
    pub fn play(
        &self,
        candidate: &[u128],
        seeds: Range<u64>,
        threads: NonZero<usize>,
    ) -> Result<Trial, Error> {
        let (runs, options) = (seeds.end - seeds.start, self.task.study.options.seed(seeds.start));
        // Where one player's runs cannot keep the threads busy, the players go side by side.
        let share = NonZero::new(threads.get() / self.players.len()).filter(|_| runs < threads.get() as u64);
        let study =
            Study { runs, options, threads: share.unwrap_or(threads), every: None, ..self.task.study };
        let values = self.tunings(candidate);
        let parts = thread::scope(|scope| {
            let started = self.players.iter().map(|player| {
                let play = || self.play_as(player, &values, &study);
                (play, share.and_then(|_| thread::Builder::new().spawn_scoped(scope, play).ok()))
            });
            let ended = started.collect::<Vec<_>>().into_iter().map(|(play, thread)| {
                thread.map_or_else(play, |it| {
                    it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                })
            });
            ended.collect::<Result<Vec<_>, _>>()
        })?;
        let (mut measures, mut flaw) = (Vec::new(), None);
        for (player, part) in self.players.iter().zip(parts) {
            if part.measures.is_empty() {
                return Ok(part);
            }
            measures.extend(player.goals.iter().zip(part.measures));
            flaw = flaw.or(part.flaw);
        }
        measures.sort_by_key(|&(goal, _)| goal);
        Ok(Trial { measures: measures.into_iter().map(|(_, measure)| measure).collect(), flaw })
    }

    /// Measures only the goals of one player.
    fn play_as(&self, player: &Player<'_>, values: &[Tuning], study: &Study) -> Result<Trial, Error> {
        self.check_stop()?;
        let refusal =
            |cause: Cause| Ok(Trial { measures: Vec::new(), flaw: Some(Flaw::Refused(words(&*cause))) });
        let (scenario, aims) = match self.prepare(values, player) {
            Ok(prepared) => prepared,
            Err(cause) => return refusal(cause),
        };
        let turns = study.runs.div_ceil(study.threads.get() as u64);
        let is_native = self.pace.build(self.host, scenario.program(), turns).map_err(Error::Other)?;
        let (start, progress) = (Instant::now(), |runs| self.host.progress(Progress::Played(runs)));
        let played = study.play_each(&scenario, &progress, &|world, reached| {
            aims.iter().map(|aim| aim.reader.read(world, reached)).collect::<Vec<_>>()
        });
        self.check_stop()?;
        let (results, runs) = match played {
            Ok(played) => played,
            Err(cause) => return refusal(cause.into()),
        };
        if !is_native {
            self.pace.note_interpreted(turns, start.elapsed());
        }
        self.runs.fetch_add(study.runs, Ordering::Relaxed);
        let measures = player.goals.iter().zip(&aims).enumerate().map(|(place, (&goal, aim))| {
            let samples: Vec<_> = runs.iter().map(|run| run[place]).collect();
            Measure::new(&self.task.goals[goal], aim.target, aim.tolerance, &samples)
        });
        Ok(Trial {
            measures: measures.collect(),
            flaw: first_fault(&results, &runs, study.options.seed, player.name),
        })
    }

    fn check_stop(&self) -> Result<(), Error> {
        if self.host.is_stopped() { Err(Error::other("the search was stopped")) } else { Ok(()) }
    }

    /// A target may read what varies, so it is worked out for each candidate.
    fn prepare(&self, values: &[Tuning], player: &Player<'_>) -> Result<(Scenario, Vec<Aim>), Cause> {
        let (task, goals) = (self.task, player.goals.iter().map(|&goal| &self.task.goals[goal]));
        let parts = goals.clone().flat_map(|goal| parts_of(goal).map(|part| goal.part(part)));
        let watched: Vec<_> = parts.map(as_probe).collect();
        let mut setup = Setup::new(&player.seat.model, &[&task.tunings[..], values].concat(), &watched)?;
        // Only the readers need these, and tallying them would take time.
        let gauges = std::mem::take(&mut setup.gauges);
        let scenario = (player.seat.scenario)(setup)?;

        let program = scenario.program();
        let compiled = |text: &str| -> ExprId {
            let name = as_probe(text);
            let probe = gauges.iter().find(|gauge| gauge.name == name).and_then(|gauge| gauge.probe());
            model::compiled(program).graph.probes[probe.expect("it is watched, and is no path")]
        };
        let aim = |goal: &Goal| -> Result<Aim, Cause> {
            let constant = |part| {
                let value = model::compiled(program).graph.exprs.constant(compiled(goal.part(part)));
                value
                    .filter(|it| it.faults.is_empty())
                    .ok_or_else(|| format!("`{}` has no value", goal.part(part)))
            };
            let target = constant(&goal.target)?;
            let share = |share: f64| {
                let size = if target.sign().is_eq() { 1.into() } else { target };
                size.binary(Binary::Multiply, share.into())
            };
            let tolerance = match &goal.tolerance {
                Some(Tolerance::Amount(part)) => constant(part)?,
                Some(Tolerance::Share(own)) => share(*own),
                None if goal.relation == Relation::Equal => share(task.tolerance),
                None => 0.into(),
            };
            let reader = Reader::new(program, goal, compiled(goal.part(&goal.expression)), task.study.steps);
            Ok(Aim { reader, target, tolerance: tolerance.unary(Unary::Abs) })
        };
        let aims: Vec<_> = goals.map(aim).collect::<Result<_, _>>()?;
        // An assertion must hold to the last step, whatever the goals read.
        let may_stop =
            program.assertions().next().is_none() && aims.iter().all(|it| it.reader.reads_only_milestones());
        Ok((if may_stop { scenario.until_milestones() } else { scenario }, aims))
    }
}

/// A goal, in one candidate's program.
struct Aim {
    reader: Reader,
    target: Value,
    tolerance: Value,
}

/// A goal's expression, and then its constants.
fn parts_of(goal: &Goal) -> impl Iterator<Item = &Range<usize>> {
    let tolerance = if let Some(Tolerance::Amount(part)) = &goal.tolerance { Some(part) } else { None };
    [&goal.expression, &goal.target].into_iter().chain(tolerance)
}

/// In brackets even a lone path is compiled as an expression. The line end closes any comment.
fn as_probe(text: &str) -> String {
    format!("({text}\n)")
}

fn first_fault(
    results: &Results,
    samples: &[Vec<Sample>],
    first_seed: u64,
    player: Option<&str>,
) -> Option<Flaw> {
    let violations = results.assertions.iter().map(|it| (Faults::ASSERTION, Some(&it.name), it.seed));
    let faults = results.faults.iter().map(|(fault, outcome)| (*fault, None, outcome.seed));
    let of_goals = samples.iter().zip(first_seed..).filter_map(|(run, seed)| {
        Some((run.iter().find_map(|sample| sample.faults.iter().next())?, None, Some(seed)))
    });
    violations.chain(faults).chain(of_goals).find_map(|(fault, assertion, seed)| {
        Some(Flaw::Fault {
            fault,
            seed: seed?,
            assertion: assertion.cloned(),
            player: player.map(Into::into),
        })
    })
}
