//! The results of all variants, and what every format says of them.

use clap::ValueEnum;
use micromach_balance::{Outcome, Results};

use super::Arguments;
use super::variants::Variant;
use crate::input;
use crate::messages::{self, counted};
use crate::players::PlayerName;
use crate::study::StudyFlags;

pub struct Report<'a> {
    pub arguments: &'a Arguments,
    /// At least one. All have the same steps, but not always the same values and outcomes.
    pub cases: Vec<Case>,
}

pub struct Case {
    pub variant: Variant,
    pub results: Results,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Milestone,
    End,
    Unfinished,
    Assertion,
}

impl Case {
    pub fn outcomes(&self) -> Vec<(Kind, &Outcome)> {
        let Results { milestones, ends, unfinished, assertions, .. } = &self.results;
        let unfinished = if ends.is_empty() { &[] } else { std::slice::from_ref(unfinished) };
        let kinds = [Kind::Milestone, Kind::End, Kind::Unfinished, Kind::Assertion];
        let lists = kinds.into_iter().zip([milestones, ends, unfinished, assertions]);
        lists.flat_map(|(kind, list)| list.iter().map(move |it| (kind, it))).collect()
    }
}

impl Kind {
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
    pub fn first(&self) -> &Case {
        &self.cases[0]
    }

    pub fn files(&self) -> Vec<String> {
        self.arguments.model.files.iter().map(|file| input::name(file)).collect()
    }

    pub fn policy(&self) -> String {
        self.arguments.flags.policy.to_possible_value().map(|it| it.get_name().into()).unwrap_or_default()
    }

    pub fn press(&self) -> String {
        self.arguments.flags.press.to_possible_value().map(|it| it.get_name().into()).unwrap_or_default()
    }

    pub fn headline(&self) -> String {
        let Arguments { runs, steps, flags: StudyFlags { seed, .. }, players, tune, .. } = self.arguments;
        let each = if self.cases.len() > 1 { " each" } else { "" };
        let (count, steps, last) = (counted(runs, "run"), counted(steps, "step"), seed + (runs - 1));
        let mut parts = vec![format!("{count}{each} of up to {steps}"), format!("seeds {seed} to {last}")];
        parts.push(format!("policy {}", self.policy()));
        parts.extend((players.len() == 1).then(|| format!("player {}", players[0])));
        parts.extend(
            (self.arguments.flags.press != Default::default()).then(|| format!("press {}", self.press())),
        );
        parts.extend(tune.iter().map(ToString::to_string));
        parts.join(", ")
    }

    /// The names of what tells the cases apart.
    pub fn axes(&self) -> Vec<String> {
        let player = (self.arguments.players.len() > 1).then(|| "player".into());
        player.into_iter().chain(self.arguments.sweeps.iter().map(|sweep| sweep.name.clone())).collect()
    }

    /// A case's place on each of [`Self::axes`].
    pub fn coordinates(&self, Case { variant, .. }: &Case) -> Vec<String> {
        let player = (self.arguments.players.len() > 1).then(|| variant.player.to_string());
        player.into_iter().chain(variant.swept.iter().map(|tuning| tuning.value.clone())).collect()
    }

    pub fn has_violations(&self) -> bool {
        self.cases.iter().flat_map(|case| &case.results.assertions).any(|outcome| outcome.runs > 0)
    }

    /// The command that plays one run again.
    pub fn replay(&self, Case { variant, .. }: &Case, seed: u64) -> String {
        let arguments = self.arguments;
        let mut words = vec!["micromach".into(), "run".into()];
        words.extend(arguments.model.files.iter().map(|file| file.display().to_string()));
        let mut flag = |name: &str, value: String| words.extend([name.into(), value]);
        flag("--steps", arguments.steps.to_string());
        flag("--seed", seed.to_string());
        if arguments.flags.policy != Default::default() {
            flag("--policy", self.policy());
        }
        if arguments.flags.memory_budget != micromach::Options::default().memory_budget {
            flag("--memory-budget", arguments.flags.memory_budget.to_string());
        }
        if variant.player != PlayerName::Idle {
            flag("--player", variant.player.to_string());
        }
        if arguments.flags.press != Default::default() {
            flag("--press", self.press());
        }
        arguments.tune.iter().chain(&variant.swept).for_each(|tuning| flag("--tune", tuning.to_string()));
        words.extend(self.has_violations().then(|| "--keep-going".into()));
        words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
    }

    /// Tells of each kind of fault, and of the first violated assertion, with a run that shows it.
    pub fn tell_incidents(&self) {
        let mut told = micromach::Faults::empty();
        for case in &self.cases {
            for (fault, outcome) in &case.results.faults {
                if !told.contains(*fault) {
                    told |= *fault;
                    messages::warning(self.incident(messages::fault(*fault), case, outcome));
                }
            }
        }
        let mut assertions =
            self.cases.iter().flat_map(|case| case.results.assertions.iter().map(move |it| (case, it)));
        if let Some((case, outcome)) = assertions.find(|(_, outcome)| outcome.runs > 0) {
            messages::error(self.incident(
                &format!("assertion `{}` is violated", outcome.name),
                case,
                outcome,
            ));
        }
    }

    fn incident(&self, what: &str, case: &Case, outcome: &Outcome) -> String {
        let replay = self.replay(case, outcome.seed.unwrap_or_default());
        format!("in {}, {what}\nto see one: {replay}", counted(outcome.runs, "run"))
    }
}

/// A word as a shell must be given it.
fn quoted(word: &str) -> String {
    let is_plain = word.chars().all(|it| it.is_alphanumeric() || "-_./:,=".contains(it));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
