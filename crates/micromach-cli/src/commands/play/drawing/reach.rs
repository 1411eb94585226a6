//! Which files a text from the page may name. Without a limit, a `use` would open every model and table on
//! the machine to the page.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::commands::play::files::{Files, is_named_as_model};
use crate::output::folder_of;

pub struct Reach {
    /// Those of the files that were given, without links.
    folders: Vec<PathBuf>,
    /// What the model has named on disk.
    named: HashSet<String>,
}

impl Reach {
    pub fn new(files: &Files, earlier: Option<&Self>) -> Self {
        let given = files.given().iter().filter(|it| it.is_watched);
        let earlier = earlier.into_iter().flat_map(|it| &it.named);
        Self {
            folders: given.filter_map(|it| folder_of(&it.path).canonicalize().ok()).collect(),
            named: files.used().iter().map(|it| &it.name).chain(earlier).cloned().collect(),
        }
    }

    /// The answer is the same whether or not the file is there.
    pub fn check(&self, name: &str) -> Result<()> {
        ensure!(
            self.named.contains(name) || self.encloses(Path::new(name)),
            "`{name}` lies outside the model's folder, and the page cannot name such a file: \
            write that line in another editor"
        );
        Ok(())
    }

    /// Whether a file that the model uses is, through any links, a model's text in one of the folders.
    pub fn may_write(&self, path: &Path) -> bool {
        self.encloses(path) && path.canonicalize().is_ok_and(|real| is_named_as_model(&real))
    }

    fn encloses(&self, path: &Path) -> bool {
        let real = path.ancestors().find_map(|it| Path::new(".").join(it).canonicalize().ok());
        real.is_some_and(|real| self.folders.iter().any(|folder| real.starts_with(folder)))
    }
}
