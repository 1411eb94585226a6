//! What the runs so far have shown.

use micromach::{AssertionInfo, Faults, World};

use crate::currency::Book;
use crate::statistics::Sample;
use crate::{Account, Milestone, Reading, Setup, Share, Summary};

/// Below so many different values, percentiles are exact: at the last step, and at the many before it.
const LAST_VALUES: usize = 4096;
const EARLIER_VALUES: usize = 512;

/// What came of all runs of a [`Scenario`](crate::Scenario).
#[derive(Clone, Debug, PartialEq)]
pub struct Results {
    /// The steps at which values were read, ascending. A run that has ended keeps its last values.
    pub steps: Vec<u64>,
    /// One for each gauge.
    pub values: Vec<Series>,
    /// One for each name of an `end`, in the order of the text.
    pub ends: Vec<Outcome>,
    /// One for each milestone, in the order given.
    pub milestones: Vec<Outcome>,
    /// One for each name of an assertion: the runs that violate it.
    pub assertions: Vec<Outcome>,
    /// The runs that reached no `end`.
    pub unfinished: Outcome,
    /// The kinds of fault that were met, besides violated assertions.
    pub faults: Vec<(Faults, Outcome)>,
    /// One for each of the program's [currencies](crate::with_currencies).
    pub accounts: Vec<Account>,
}

/// A watched value over time.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    /// The path or expression.
    pub name: String,
    /// One for each of [`Results::steps`]; `None` where its instance was alive in no run.
    pub summaries: Vec<Option<Summary>>,
}

/// Something that happens in some runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// The path of its `end` or assertion, or the name of its milestone; otherwise empty.
    pub name: String,
    /// In how many runs it happened.
    pub runs: u64,
    /// What part of all runs that is.
    pub share: Share,
    /// The step at which it first happened, over those runs.
    pub step: Option<Summary>,
    /// The lowest seed of those in which it happened soonest.
    pub seed: Option<u64>,
}

/// How one run went.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    /// How many steps it took.
    pub steps: u64,
    /// The place of its `end` among [`Results::ends`].
    pub end: Option<usize>,
    /// The step at which it reached each milestone.
    pub milestones: Box<[Option<u64>]>,
    /// Whether it violated each of [`Results::assertions`].
    pub violations: Box<[bool]>,
}

/// One thread's share of the results.
pub(crate) struct Tally {
    /// For each step that is read, a sample for each gauge.
    values: Vec<Vec<Sample>>,
    pub(crate) ends: Vec<Occasions>,
    pub(crate) milestones: Vec<Occasions>,
    pub(crate) assertions: Vec<Occasions>,
    pub(crate) unfinished: Occasions,
    /// By the fault's bit.
    faults: Vec<Occasions>,
    pub(crate) books: Vec<Book>,
    /// What was read last.
    pub(crate) readings: Vec<Option<Reading>>,
}

#[derive(Clone)]
pub(crate) struct Occasions {
    steps: Sample,
    /// Its step and seed.
    soonest: Option<(u64, u64)>,
    last_seed: Option<u64>,
}

/// The different paths of some `end`s or assertions, and for each of those the place of its path.
pub(crate) struct Names {
    paths: Vec<String>,
    pub(crate) places: Vec<usize>,
}

impl Names {
    pub(crate) fn of<'a>(all: impl Iterator<Item = AssertionInfo<'a>>) -> Self {
        let (mut paths, mut known) = (Vec::new(), std::collections::HashMap::new());
        let mut place = |it: AssertionInfo<'_>| {
            *known.entry(it.handle()).or_insert_with(|| {
                paths.push(it.path());
                paths.len() - 1
            })
        };
        let places = all.map(&mut place).collect();
        Self { paths, places }
    }
}

impl Tally {
    pub(crate) fn new(setup: &Setup, readings: usize) -> Self {
        let samples = |most_values| vec![Sample::new(most_values); setup.gauges.len()];
        let mut values = vec![samples(EARLIER_VALUES); readings - 1];
        values.push(samples(LAST_VALUES));
        let occasions = |count| vec![Occasions::new(); count];
        Self {
            values,
            ends: occasions(Names::of(setup.program.ends()).paths.len()),
            milestones: occasions(Milestone::names(&setup.program).count()),
            assertions: occasions(Names::of(setup.program.assertions()).paths.len()),
            unfinished: Occasions::new(),
            faults: occasions(Faults::all().iter().count()),
            books: Book::all(&setup.program),
            readings: Vec::new(),
        }
    }

    /// Counts the present values for these of the steps that are read.
    pub(crate) fn read(&mut self, setup: &Setup, world: &World, places: std::ops::Range<usize>) {
        self.readings.clear();
        self.readings.extend(setup.gauges.iter().map(|gauge| gauge.read(world)));
        for samples in &mut self.values[places] {
            for (sample, reading) in samples.iter_mut().zip(&self.readings) {
                reading.map(|reading| sample.add(reading));
            }
        }
    }

    pub(crate) fn note_faults(&mut self, faults: Faults, step: u64, seed: u64) {
        let met = Faults::all().iter().zip(&mut self.faults).filter(|(fault, _)| faults.contains(*fault));
        met.for_each(|(_, occasions)| occasions.note(step, seed));
    }

    pub(crate) fn merge(mut self, other: Self) -> Self {
        let samples = self.values.iter_mut().flatten().zip(other.values.iter().flatten());
        samples.for_each(|(ours, theirs)| ours.merge(theirs));
        let lists = [
            (&mut self.ends, &other.ends),
            (&mut self.milestones, &other.milestones),
            (&mut self.assertions, &other.assertions),
            (&mut self.faults, &other.faults),
        ];
        for (ours, theirs) in lists {
            ours.iter_mut().zip(theirs).for_each(|(ours, theirs)| ours.merge(theirs));
        }
        self.books.iter_mut().zip(&other.books).for_each(|(ours, theirs)| ours.merge(theirs));
        self.unfinished.merge(&other.unfinished);
        self
    }

    pub(crate) fn results(&self, setup: &Setup, steps: Vec<u64>, runs: u64) -> Results {
        let named = |names: Vec<String>, all: &[Occasions]| {
            names.into_iter().zip(all).map(|(name, it)| Outcome { name, ..it.outcome(runs) }).collect()
        };
        let series = setup.gauges.iter().enumerate().map(|(index, gauge)| Series {
            name: gauge.name.clone(),
            summaries: self.values.iter().map(|samples| samples[index].summary()).collect(),
        });
        let faults = Faults::all().iter().zip(self.faults.iter().map(|it| it.outcome(runs)));
        Results {
            steps,
            values: series.collect(),
            ends: named(Names::of(setup.program.ends()).paths, &self.ends),
            milestones: named(Milestone::names(&setup.program).map(Into::into).collect(), &self.milestones),
            assertions: named(Names::of(setup.program.assertions()).paths, &self.assertions),
            unfinished: self.unfinished.outcome(runs),
            faults: faults.filter(|(_, outcome)| outcome.runs > 0).collect(),
            accounts: self.books.iter().map(|book| book.account(&setup.program)).collect(),
        }
    }
}

impl Occasions {
    fn new() -> Self {
        Self { steps: Sample::new(LAST_VALUES), soonest: None, last_seed: None }
    }

    /// Only the first time in a run counts.
    #[inline]
    pub(crate) fn note(&mut self, step: u64, seed: u64) {
        if self.last_seed.replace(seed) != Some(seed) {
            self.steps.add(Reading::Whole(step.try_into().unwrap_or(i64::MAX)));
            self.soonest = self.soonest.into_iter().chain([(step, seed)]).min();
        }
    }

    /// Whether it has happened in the run with this seed, which is the last.
    pub(crate) fn has_noted(&self, seed: u64) -> bool {
        self.last_seed == Some(seed)
    }

    fn merge(&mut self, other: &Self) {
        self.steps.merge(&other.steps);
        self.soonest = self.soonest.into_iter().chain(other.soonest).min();
    }

    fn outcome(&self, of_runs: u64) -> Outcome {
        let step = self.steps.summary();
        let (runs, seed) = (step.as_ref().map_or(0, |it| it.runs), self.soonest.map(|(_, seed)| seed));
        Outcome { name: String::new(), runs, share: Share::of(runs, of_runs), step, seed }
    }
}
