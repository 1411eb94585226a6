//! The model's files as they were read at one time.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, bail};
use micromach::Source;
use micromach::tooling::names::is_table_file;
use micromach::tooling::text;
use micromach_tasks::files::NamedBytes;
use serde_json::{Value, json};

use super::reach::Reach;
use crate::commands::play::files::Files;

pub struct Document {
    /// Tells it from the same files with other contents, and from other files.
    pub version: String,
    /// In the order of the program's sources: those that were given, and then those that they name.
    pub texts: Vec<Text>,
    pub given: usize,
    pub reach: Reach,
}

pub struct Text {
    pub path: PathBuf,
    pub name: String,
    /// `None` for a file that is not there.
    pub bytes: Option<Vec<u8>>,
    why_not_ours: Option<String>,
}

impl Document {
    /// The files as they were last compiled. `earlier` is what the model could name before.
    pub fn new(files: &Files, earlier: Option<&Reach>) -> Self {
        let reach = Reach::new(files, earlier);
        let given = files.given().iter().map(|it| (it, true));
        let used = files.used().iter().filter(|it| it.content().is_some()).map(|it| (it, false));
        let texts = given.chain(used).map(|(file, is_given)| {
            let why_not_ours = if !file.is_watched {
                Some("is no file, so it cannot be changed: save the model, and give `play` its name")
            } else if is_table_file(&file.name) {
                Some("is a table: change it in a spreadsheet")
            } else if !is_given && !reach.may_write(&file.path) {
                Some("lies outside the model's folder, so the page does not change it")
            } else {
                None
            };
            let why_not_ours = why_not_ours.map(|why| format!("`{}` {why}", file.name));
            let bytes = file.content().map(Vec::from);
            Text { path: file.path.clone(), name: file.name.clone(), bytes, why_not_ours }
        });
        let texts: Vec<_> = texts.collect();
        let version = digest(texts.iter().map(|it| (it.id(), &it.bytes)).collect::<Vec<_>>());
        Self { version, texts, given: files.given().len(), reach }
    }

    pub fn sources(&self) -> Vec<Source<'_>> {
        self.texts.iter().map(|it| Source::new(&it.name, it.bytes())).collect()
    }

    pub fn named_bytes(&self) -> Vec<NamedBytes> {
        self.texts.iter().map(|it| (it.name.clone(), it.bytes().into())).collect()
    }

    /// The last text that was given, which is where a model goes on.
    pub fn home(&self) -> usize {
        self.texts[..self.given].iter().rposition(|it| !is_table_file(&it.name)).unwrap_or(0)
    }

    /// A file that the page may write.
    pub fn writable(&self, index: usize) -> Result<&Text> {
        let text = self.texts.get(index).context("the model has no such file")?;
        match &text.why_not_ours {
            Some(why) => bail!("{why}"),
            None => Ok(text),
        }
    }

    /// The files that the text pane offers.
    pub fn listed(&self) -> Vec<Value> {
        let texts = self.texts.iter().enumerate().filter(|(_, it)| !is_table_file(&it.name));
        let listed = texts.map(|(index, it)| {
            let is_read_only = it.path.metadata().is_ok_and(|it| it.permissions().readonly());
            let why = it.why_not_ours.clone().or(is_read_only.then(|| format!("`{}` is read-only", it.name)));
            json!({"index": index, "id": it.id(), "name": it.name, "text": it.decoded(), "whyReadOnly": why})
        });
        listed.collect()
    }
}

impl Text {
    pub fn bytes(&self) -> &[u8] {
        self.bytes.as_deref().unwrap_or_default()
    }

    pub fn decoded(&self) -> String {
        text::decode(self.bytes(), usize::MAX).unwrap_or_default().text
    }

    fn id(&self) -> String {
        digest(path::absolute(&self.path).as_deref().unwrap_or(Path::new(&self.name)))
    }
}

fn digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}
