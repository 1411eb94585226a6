//! `--do` and `--script`, kept in the order in which they were given.

use std::path::PathBuf;

use clap::{ArgMatches, Args, Command, FromArgMatches};

#[derive(Clone, Debug)]
pub enum Given {
    Line(String),
    File(PathBuf),
}

#[derive(Debug)]
pub struct Actions(pub Vec<Given>);

#[derive(Args)]
struct Flags {
    /// Do this just before that step (repeatable). The actions: activate NODE, fire NODE [TIMES],
    /// fire NODE(ARGUMENTS) [TIMES], set POOL N, add POOL N, reload FILE, amend FILE, forget
    #[arg(long = "do", value_name = "STEP ACTION")]
    #[allow(rustdoc::broken_intra_doc_links, reason = "this is the text of --help")]
    lines: Vec<String>,
    /// A file with a STEP ACTION on each line (repeatable)
    #[arg(long = "script", value_name = "FILE")]
    scripts: Vec<PathBuf>,
}

impl FromArgMatches for Actions {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let Flags { lines, scripts } = Flags::from_arg_matches(matches)?;
        let places = |id| matches.indices_of(id).into_iter().flatten();
        let mut given: Vec<_> = places("lines").zip(lines.into_iter().map(Given::Line)).collect();
        given.extend(places("scripts").zip(scripts.into_iter().map(Given::File)));
        given.sort_by_key(|(place, _)| *place);
        Ok(Self(given.into_iter().map(|(_, given)| given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|actions| *self = actions)
    }
}

impl Args for Actions {
    fn augment_args(command: Command) -> Command {
        Flags::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Flags::augment_args_for_update(command)
    }
}
