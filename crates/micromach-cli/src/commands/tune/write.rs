//! `--write`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use micromach::Program;
use micromach_tune::{Files, Variable, Verdict};

use super::Report;
use crate::{messages, output};

pub struct Writer<'a>(Files<'a>);

impl<'a> Writer<'a> {
    /// Refuses what could not be written, before the search takes its time.
    pub fn new(
        model: &'a Program,
        contents: &'a [(String, Vec<u8>)],
        variables: &[Variable],
    ) -> Result<Self> {
        let files = Files { model, contents };
        for (variable, place) in variables.iter().zip(files.check(variables)?) {
            let (name, file) = (variable.name(), &contents[place].0);
            let is_file = output::is_replaceable(Path::new(file));
            ensure!(is_file, "cannot use --write: `{name}` is in `{file}`, which is no file");
            output::check_writable(Path::new(file))?;
            // The search takes them for two files, so one edit would undo the other, or change more than was tuned.
            if let Some(other) = other_name(file, contents) {
                bail!(
                    "cannot use --write: `{file}` is also read as `{other}`; give it one name in the model"
                );
            }
        }
        Ok(Self(files))
    }

    pub fn write(&self, Report { task, outcome, .. }: &Report<'_>) -> Result<()> {
        if outcome.verdict != Verdict::Met {
            messages::note("nothing is written, as the goals are not met");
            return Ok(());
        }
        let values = outcome.values.iter().filter(|found| found.is_new);
        let changed = self.0.with(&values.map(|found| found.tuning.clone()).collect::<Vec<_>>());
        let changed = changed.context("nothing is written")?;
        for &(place, _) in &changed {
            let (name, old) = &self.0.contents[place];
            let is_unchanged = fs::read(name).is_ok_and(|present| present == *old);
            ensure!(is_unchanged, "nothing is written, as `{name}` has changed during the search");
            output::check_writable(Path::new(name)).context("nothing is written")?;
        }
        for (place, content) in &changed {
            let name = &self.0.contents[*place].0;
            output::write_file(Path::new(name), content)?;
            messages::note(format_args!("`{name}` is written"));
        }
        if changed.is_empty() {
            messages::note("nothing is written, as the model has these values already");
        } else if !task.tunings.is_empty() {
            messages::note("the values of --tune are not written, so give them again for the same results");
        }
        Ok(())
    }
}

/// Another of the model's files that is this one, through a link.
fn other_name<'a>(file: &str, contents: &'a [(String, Vec<u8>)]) -> Option<&'a String> {
    let real = fs::canonicalize(file).ok()?;
    let mut others = contents.iter().map(|(name, _)| name).filter(|&name| name != file);
    others.find(|name| fs::canonicalize(name).is_ok_and(|other| other == real))
}
