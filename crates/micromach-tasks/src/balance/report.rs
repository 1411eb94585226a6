//! The results of all variants, and what every format says of them.

use micromach_balance::{Outcome, Results};
use serde_json::Value;

use super::variants::Variant;
use super::{Request, json};
use crate::files;
use crate::players::PlayerName;
use crate::words::{self, counted};

/// What was asked, and what came of it.
pub struct Report<'a> {
    /// What was asked.
    pub request: &'a Request,
    /// At least one. All have the same steps, but not always the same values and outcomes.
    pub cases: Vec<Case>,
}

/// A variant that has been played.
pub struct Case {
    /// Who played, and with which values.
    pub variant: Variant,
    /// What came of its runs.
    pub results: Results,
}

/// The kinds of outcome.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A milestone is reached.
    Milestone,
    /// An `end` is.
    End,
    /// No `end` is.
    Unfinished,
    /// An assertion is violated.
    Assertion,
}

impl Case {
    /// All its outcomes, in the order in which they are shown.
    pub fn outcomes(&self) -> Vec<(Kind, &Outcome)> {
        let Results { milestones, ends, unfinished, assertions, .. } = &self.results;
        let unfinished = if ends.is_empty() { &[] } else { std::slice::from_ref(unfinished) };
        let kinds = [Kind::Milestone, Kind::End, Kind::Unfinished, Kind::Assertion];
        let lists = kinds.into_iter().zip([milestones, ends, unfinished, assertions]);
        lists.flat_map(|(kind, list)| list.iter().map(move |it| (kind, it))).collect()
    }
}

impl Kind {
    /// What an outcome of this kind is called.
    pub fn title(self, outcome: &Outcome) -> String {
        match self {
            Self::Milestone => format!("milestone {}", outcome.name),
            Self::End => format!("end {}", outcome.name),
            Self::Unfinished => "no end".into(),
            Self::Assertion => format!("{} violated", outcome.name),
        }
    }
}

impl Report<'_> {
    /// As one object.
    pub fn json(&self) -> Value {
        json::of(self)
    }

    /// The first case.
    pub fn first(&self) -> &Case {
        &self.cases[0]
    }

    /// The names of the model's files.
    pub fn files(&self) -> Vec<String> {
        self.request.files.iter().map(|file| files::name(file)).collect()
    }

    /// How the runs were played, in one line.
    pub fn headline(&self) -> String {
        let Request { study, press, players, tune, .. } = self.request;
        let (runs, steps, seed) = (study.runs, study.steps, study.options.seed);
        let each = if self.cases.len() > 1 { " each" } else { "" };
        let (count, steps, last) = (counted(runs, "run"), counted(steps, "step"), seed + (runs - 1));
        let mut parts = vec![format!("{count}{each} of up to {steps}"), format!("seeds {seed} to {last}")];
        parts.push(format!("policy {}", words::policy(study.options.policy)));
        parts.extend((players.len() == 1).then(|| format!("player {}", players[0])));
        parts.extend((*press != Default::default()).then(|| format!("press {}", words::press(*press))));
        parts.extend(tune.iter().map(ToString::to_string));
        parts.join(", ")
    }

    /// The names of what tells the cases apart.
    pub fn axes(&self) -> Vec<String> {
        let player = (self.request.players.len() > 1).then(|| "player".into());
        player.into_iter().chain(self.request.sweeps.iter().map(|sweep| sweep.name.clone())).collect()
    }

    /// A case's place on each of [`Self::axes`].
    pub fn coordinates(&self, Case { variant, .. }: &Case) -> Vec<String> {
        let player = (self.request.players.len() > 1).then(|| variant.player.to_string());
        player.into_iter().chain(variant.swept.iter().map(|tuning| tuning.value.clone())).collect()
    }

    /// Whether any run violated an assertion.
    pub fn has_violations(&self) -> bool {
        self.cases.iter().flat_map(|case| &case.results.assertions).any(|outcome| outcome.runs > 0)
    }

    /// The command that plays one run again, if the model is in files.
    pub fn replay(&self, Case { variant, .. }: &Case, seed: u64) -> Option<String> {
        let (request, options) = (self.request, self.request.study.options);
        if request.files.is_empty() {
            return None;
        }
        let mut words = vec!["micromach".into(), "run".into()];
        words.extend(request.files.iter().map(|file| file.display().to_string()));
        let mut flag = |name: &str, value: String| words.extend([name.into(), value]);
        flag("--steps", request.study.steps.to_string());
        flag("--seed", seed.to_string());
        if options.policy != Default::default() {
            flag("--policy", words::policy(options.policy).into());
        }
        if options.memory_budget != micromach::Options::default().memory_budget {
            flag("--memory-budget", options.memory_budget.to_string());
        }
        if variant.player != PlayerName::Idle {
            flag("--player", variant.player.to_string());
        }
        if request.press != Default::default() {
            flag("--press", words::press(request.press).into());
        }
        request.tune.iter().chain(&variant.swept).for_each(|tuning| flag("--tune", tuning.to_string()));
        words.extend(self.has_violations().then(|| "--keep-going".into()));
        Some(words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" "))
    }

    /// Tells of each kind of fault, with a run that shows it.
    pub fn faults(&self) -> Vec<String> {
        let (mut told, mut sentences) = (micromach::Faults::empty(), Vec::new());
        for case in &self.cases {
            for (fault, outcome) in &case.results.faults {
                if !told.contains(*fault) {
                    told |= *fault;
                    sentences.push(self.incident(words::fault(*fault), case, outcome));
                }
            }
        }
        sentences
    }

    /// The same of the first violated assertion.
    pub fn violation(&self) -> Option<String> {
        let mut assertions =
            self.cases.iter().flat_map(|case| case.results.assertions.iter().map(move |it| (case, it)));
        let (case, outcome) = assertions.find(|(_, outcome)| outcome.runs > 0)?;
        Some(self.incident(&format!("assertion `{}` is violated", outcome.name), case, outcome))
    }

    fn incident(&self, what: &str, case: &Case, outcome: &Outcome) -> String {
        let seed = outcome.seed.unwrap_or_default();
        let place = || [self.coordinates(case), vec![format!("seed {seed}")]].concat().join(", ");
        let replay = self.replay(case, seed).unwrap_or_else(place);
        format!("in {}, {what}\nto see one: {replay}", counted(outcome.runs, "run"))
    }
}

/// A word as a shell must be given it.
fn quoted(word: &str) -> String {
    let is_plain = word.chars().all(|it| it.is_alphanumeric() || "-_./:,=".contains(it));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
