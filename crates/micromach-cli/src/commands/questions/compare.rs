//! `micromach compare`.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use micromach_explore::Rules;
use micromach_logic::{Behaviour, Comparison, Difference, Relation};
use micromach_tasks::coverage::Coverage;
use micromach_tasks::files;
use micromach_tasks::words::counted;
use serde_json::{Value, json};

use super::{Evidence, Observed, give_up, play_json, print, print_covered, story, verdict, why};
use crate::exit::Exit;
use crate::input;
use crate::messages;
use crate::search::SearchFlags;

#[derive(clap::Args)]
pub struct Arguments {
    /// The model before the edit
    old: PathBuf,
    /// The model after it
    new: PathBuf,
    #[command(flatten)]
    observed: Observed,
    /// How alike they must be. A simulation or preorder holds if NEW can match all that OLD does
    #[arg(long, value_name = "R", default_value = Relation::WeakBisimulation.name(), value_parser = relation())]
    relation: Relation,
    #[command(flatten)]
    evidence: Evidence,
    #[command(flatten)]
    search: SearchFlags,
}

fn relation() -> impl TypedValueParser<Value = Relation> {
    let named =
        |name: String| Relation::ALL.into_iter().find(|relation| relation.name() == name).ok_or("unknown");
    PossibleValuesParser::new(Relation::ALL.map(Relation::name)).try_map(named)
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let Arguments { old, new, observed, relation, evidence, search } = arguments;
    evidence.check([old, new])?;
    let programs = [input::compile(&[old])?, input::compile(&[new])?];
    let rules = search.rules(Rules::default());
    let (mut versions, coverage) = (Vec::new(), Coverage::of(rules, &programs.each_ref()));
    for (file, observation) in
        [(old, observed.of(&programs[0], old)?), (new, observed.of(&programs[1], new)?)]
    {
        let behaviour = observation.explore(&search.search(rules));
        match behaviour {
            Ok(behaviour) => versions.push(behaviour),
            Err(undecided) => {
                messages::note(format_args!("`{}` could not be explored to its end", files::name(file)));
                return give_up(&undecided, coverage, evidence.json);
            }
        }
    }
    let comparison = match Comparison::new(&versions[0], &versions[1], *relation) {
        Ok(comparison) => comparison,
        Err(undecided) => return give_up(&undecided, coverage, evidence.json),
    };
    evidence.write_trace(comparison.difference.as_ref().map(|difference| &difference.play))?;
    match evidence.json {
        true => print(coverage.added_to(to_json(*relation, &versions, &comparison)))?,
        false => print_covered(&to_text(*relation, &versions, &comparison, evidence.why), coverage)?,
    }
    match evidence.why.then(|| comparison.game()) {
        Some(Ok(mut game)) => why::play(&mut *game)?,
        Some(Err(undecided)) => {
            messages::warning(format_args!("the game cannot be played: {}", undecided.limit))
        }
        None => {}
    }
    Ok(verdict(comparison.holds))
}

fn to_text(
    relation: Relation,
    versions: &[Behaviour],
    comparison: &Comparison<'_>,
    is_playing: bool,
) -> String {
    let verdict = match (relation.leaders().len(), comparison.holds) {
        (1, true) => "holds: NEW can match all that OLD does",
        (1, false) => "fails: NEW cannot match all that OLD does",
        (_, true) => "holds: OLD and NEW behave alike",
        (_, false) => "fails: OLD and NEW differ",
    };
    let (old, new) = (versions[0].states(), counted(versions[1].states(), "state"));
    let evidence = match &comparison.difference {
        Some(difference) => describe(difference),
        None if comparison.holds || is_playing => String::new(),
        None => "No single play was found that shows it. --why shows it as a game.".into(),
    };
    format!("{verdict} ({}; {old} and {new})\n{evidence}", relation.name())
}

fn describe(Difference { version, play, seen, explanation }: &Difference) -> String {
    if play.trace.transitions.is_empty() {
        return explanation.clone();
    }
    let last = seen.last().map(|last| format!("The last step seen is [{last}].\n")).unwrap_or_default();
    format!("{}{last}{explanation}", story(&format!("a play of {version}"), play))
}

fn to_json(relation: Relation, versions: &[Behaviour], comparison: &Comparison<'_>) -> Value {
    let difference = comparison.difference.as_ref().map(|Difference { version, play, seen, explanation }| {
        let version = version.to_string().to_lowercase();
        json!({"version": version, "seen": seen, "explanation": explanation, "play": play_json(play)})
    });
    json!({
        "holds": comparison.holds,
        "complete": true,
        "states": versions[0].states() + versions[1].states(),
        "relation": relation.name(),
        "difference": difference,
    })
}
