//! Searches, checks the best candidate on fresh seeds, and finds out why goals are missed.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::atomic::Ordering;

use crate::bench::{Bench, Trial};
use crate::search::Search;
use crate::space::{Candidate, moved};
use crate::trials::{Stop, Trials};
use crate::{Error, Finding, Flaw, Found, Measure, Outcome, Progress, Stage, Verdict};

/// Where noise leaves a goal in doubt, the search goes on with so many times the runs.
const MORE_RUNS: u64 = 4;

pub(crate) fn find(bench: &Bench<'_>) -> Result<Outcome, Error> {
    let threads = rayon::ThreadPoolBuilder::new().num_threads(bench.task.study.threads.get());
    threads.build().map_err(Error::other)?.install(|| Inquiry::new(bench)?.answer())
}

struct Inquiry<'a> {
    bench: &'a Bench<'a>,
    /// Those of the first search and of the second, and then those that check each.
    seeds: [Range<u64>; 4],
    is_cut_short: bool,
}

impl<'a> Inquiry<'a> {
    fn new(bench: &'a Bench<'a>) -> Result<Self, Error> {
        let (first, runs) = (bench.task.study.options.seed, bench.task.study.runs);
        if runs.checked_mul(2 * MORE_RUNS + 1).and_then(|all| first.checked_add(all)).is_none() {
            return Err(Error::other(format!("the last run's seed would be above {}", u64::MAX)));
        }
        let parts = [0..1, 0..MORE_RUNS, MORE_RUNS..MORE_RUNS + 1, MORE_RUNS + 1..2 * MORE_RUNS + 1];
        let seeds = parts.map(|part| first + part.start * runs..first + part.end * runs);
        Ok(Self { bench, seeds, is_cut_short: false })
    }

    fn answer(mut self) -> Result<Outcome, Error> {
        let (bench, goals) = (self.bench, Vec::from_iter(0..self.bench.task.goals.len()));
        let [seeds, more_seeds, mut fresh_seeds, more_fresh_seeds] = self.seeds.clone();
        let trials = Trials::new(bench, seeds);
        let mut search = Search { trials: &trials, goals: &goals };
        self.unless_stopped(search.run())?;
        let (mut best, searched) = search.best();
        if let Some(Flaw::Refused(reason)) = &searched.flaw {
            return Err(Error::other(format!("no candidate could be played; for example, {reason}")));
        }
        let mut idle = self.put_back_idle(&trials, &mut best, 0..bench.space.axes.len())?;
        let mut fresh = self.check(&trials, &best, fresh_seeds.clone())?;

        let closer = Trials::new(bench, more_seeds);
        let is_clear = fresh.measures.iter().all(Measure::is_clear);
        let pairs = || searched.measures.iter().zip(&fresh.measures);
        // A single run has no interval, so only the fresh one shows that there is noise.
        let was_blind = bench.task.study.runs == 1 && pairs().any(|(a, b)| a.value != b.value);
        let is_hopeless = !was_blind && pairs().any(|(a, b)| !a.is_near && !b.is_near);
        if is_clear {
            if let Some(nearer) = self.unless_stopped(search.retreat(&best))?.filter(|it| *it != best) {
                let checked = self.check(&trials, &nearer, more_fresh_seeds.clone())?;
                if checked.is_met() {
                    (best, fresh, fresh_seeds) = (nearer, checked, more_fresh_seeds);
                }
            }
        } else if !is_hopeless && self.unless_stopped(closer.get(&best))?.is_some() {
            let again = Search { trials: &closer, goals: &goals };
            self.unless_stopped(again.improve())?;
            // A lucky candidate has ended the first search, so most of the ranges are yet to be seen.
            if (was_blind || search.is_met()) && !again.all_at_best(Measure::is_fitted) {
                self.unless_stopped(again.run())?;
                search.trials = &closer;
            }
            best = again.best().0;
            idle = self.put_back_idle(&closer, &mut best, idle.into_iter())?;
            fresh_seeds = more_fresh_seeds;
            fresh = self.check(&closer, &best, fresh_seeds.clone())?;
        }

        let verdict = match fresh.is_met() {
            true => Verdict::Met,
            false if self.is_cut_short => Verdict::Undecided,
            false => Verdict::Missed,
        };
        let mut findings = Vec::new();
        if verdict == Verdict::Missed {
            self.unless_stopped(explain(&search, &fresh, &mut findings))?;
        }
        let played = trials.played().into_iter().chain(closer.played());
        let bad: Vec<_> =
            played.filter_map(|(candidate, trial)| Some((candidate, trial.flaw.clone()?))).collect();
        let distance = |(candidate, _): &&(Candidate, _)| bench.space.distance(candidate, &best);
        let nearest_bad = bad.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let found = bench.tunings(&best).into_iter().enumerate().map(|(axis, tuning)| Found {
            is_new: bench.present_values[axis].is_none_or(|was| !tuning.is(was)),
            tuning,
            was: bench.present_values[axis].map(Into::into),
            has_effect: !idle.contains(&axis),
        });
        Ok(Outcome {
            verdict,
            values: found.collect(),
            measures: fresh.measures,
            fresh_seeds,
            flaw: fresh.flaw,
            findings,
            candidates: bench.candidates.load(Ordering::Relaxed),
            bad_candidates: bad.len() as u64,
            bad_example: nearest_bad.map(|(candidate, flaw)| (bench.tunings(candidate), flaw.clone())),
            runs: bench.runs.load(Ordering::Relaxed),
            native_builds: bench.pace.builds(),
        })
    }

    /// Plays a candidate of these trials on other seeds.
    fn check(
        &mut self,
        trials: &Trials<'_>,
        candidate: &Candidate,
        seeds: Range<u64>,
    ) -> Result<Trial, Error> {
        let runs = (seeds.end - seeds.start).saturating_mul(self.bench.player_count());
        self.bench.host.progress(Progress::Began(Stage::Checking, runs));
        let mut fresh = self.bench.play(candidate, seeds, self.bench.task.study.threads)?;
        if let Some(Flaw::Refused(reason)) = fresh.flaw {
            return Err(Error::other(reason));
        }
        if let Some(searched) = self.unless_stopped(trials.get(candidate))? {
            let pairs = fresh.measures.iter_mut().zip(&searched.measures);
            pairs.for_each(|(fresh, searched)| fresh.checks_a_fit = searched.is_fitted());
        }
        Ok(fresh)
    }

    /// Gives those of the variables that have no effect, and puts them back to the model's values.
    fn put_back_idle(
        &mut self,
        trials: &Trials<'_>,
        best: &mut Candidate,
        axes: impl Iterator<Item = usize>,
    ) -> Result<Vec<usize>, Error> {
        let (space, mut idle) = (&self.bench.space, Vec::new());
        for place in axes.filter(|&place| space.axes[place].last() > 0 && !has_shown_effect(trials, place)) {
            let axis = &space.axes[place];
            let values = [best[place], space.present[place], 0, axis.nearest(0.5), axis.last()];
            let played =
                self.unless_stopped(trials.get_all(&values.map(|strides| moved(best, place, strides))))?;
            if played.is_some_and(|played| played.iter().all(|trial| *trial == played[0])) {
                best[place] = space.present[place];
                idle.push(place);
            }
        }
        Ok(idle)
    }

    /// At the limit there is still a best candidate to tell of.
    fn unless_stopped<T>(&mut self, result: Result<T, Stop>) -> Result<Option<T>, Error> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(Stop::Failed(error)) => Err(error),
            Err(Stop::Limit) => {
                self.is_cut_short = true;
                Ok(None)
            }
        }
    }
}

/// Whether two candidates that differ only in this variable have come out differently.
fn has_shown_effect(trials: &Trials<'_>, axis: usize) -> bool {
    let (played, mut lines) = (trials.played(), HashMap::new());
    played.iter().any(|(candidate, trial)| *lines.entry(moved(candidate, axis, 0)).or_insert(trial) != trial)
}

/// Searches for each goal by itself, and then for the fewest that cannot be met together.
fn explain(search: &Search<'_>, fresh: &Trial, findings: &mut Vec<Finding>) -> Result<(), Stop> {
    let (trials, bench) = (search.trials, search.trials.bench);
    let missed = || search.goals.iter().copied().filter(|&goal| !fresh.measures[goal].is_met());
    if search.is_met() {
        findings.extend(missed().map(Finding::Unconfirmed));
        return Ok(());
    }
    if search.best().1.flaw.is_some() {
        return Ok(());
    }
    let can_meet = |goals: &[usize]| {
        let some = Search { trials, goals };
        if !some.is_met() && goals != search.goals {
            some.run()?;
        }
        Ok(some.is_met())
    };
    let mut reachable = Vec::new();
    for &goal in search.goals {
        let alone = Search { trials, goals: &[goal] };
        if can_meet(&[goal])? {
            reachable.push(goal);
            continue;
        }
        let neighbours = alone.bisect(goal, |measure| measure.is_within)?;
        let neighbours =
            neighbours.filter(|ends| ends.iter().all(|it| !it.1.measures[goal].needs_more_steps));
        findings.push(match (neighbours, alone.best()) {
            (Some(mut ends), _) => {
                ends.sort_by(|a, b| a.0.cmp(&b.0));
                Finding::Between(
                    goal,
                    ends.map(|(end, trial)| (bench.tunings(&end), trial.measures[goal].clone().into())),
                )
            }
            (None, (_, trial)) if trial.measures[goal].needs_more_steps => Finding::TooFewSteps(goal),
            (None, (best, trial)) => {
                Finding::OutOfReach(goal, bench.tunings(&best), trial.measures[goal].clone().into())
            }
        });
    }
    if can_meet(&reachable)? {
        return Ok(());
    }
    for goal in reachable.clone() {
        let others: Vec<_> = reachable.iter().copied().filter(|&other| other != goal).collect();
        if !can_meet(&others)? {
            reachable = others;
        }
    }
    findings.push(Finding::Conflict(reachable));
    Ok(())
}
