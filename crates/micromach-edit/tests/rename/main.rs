//! What names mean, and renaming them.

mod properties;
mod refusals;
mod saves;
mod scopes;

use micromach::{Program, Source};
use micromach_edit::apply_to_text;
use micromach_edit::names::Index;
use micromach_edit::rename::{Subject, rename};

const ITEMS: &str = "Item,Price\nIron,2\nCoal,5\n";

/// A model's files, each with its name.
#[derive(Clone)]
struct Files(Vec<(String, String)>);

impl Files {
    /// A text with two tables beside it, of which one has no rows.
    fn of(text: &str) -> Self {
        Self::new(&[("game.mm", text), ("items.csv", ITEMS), ("none.csv", "Item,Price\n")])
    }

    fn new(files: &[(&str, &str)]) -> Self {
        Self(files.iter().map(|&(name, text)| (name.into(), text.into())).collect())
    }

    fn sources(&self) -> Vec<Source<'_>> {
        self.0.iter().map(|(name, text)| Source::new(name, text)).collect()
    }

    fn text(&self) -> &str {
        &self.0[0].1
    }

    #[track_caller]
    fn program(&self) -> Program {
        Program::compile(&self.sources()).unwrap_or_else(|errors| panic!("{}\n{errors}", self.text()))
    }

    fn try_rename(&self, subject: Subject<'_>, new: &str) -> Result<Self, String> {
        let edits = rename(&Index::new(&self.sources()), subject, new).map_err(|it| it.to_string())?;
        let edited =
            self.0.iter().enumerate().map(|(file, it)| (it.0.clone(), apply_to_text(file, &it.1, &edits)));
        Ok(Self(edited.collect()))
    }

    #[track_caller]
    fn renamed(&self, path: &str, new: &str) -> Self {
        self.try_rename(Subject::Path(path), new)
            .unwrap_or_else(|refusal| panic!("{}\n{refusal}", self.text()))
    }
}
