//! The client's buffers and the files on disk, and which models they make.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::fs;
use std::path::{MAIN_SEPARATOR, Path};
use std::rc::Rc;
use std::time::SystemTime;

use micromach::tooling::names::{is_model_file, is_table_file};

use crate::model::{Cursor, Model};
use crate::text::{Columns, Text};

/// The most that a model's 16 MiB of text can take on disk.
const MAX_BYTES: u64 = 64 << 20;
/// How many entries of folders a search looks at, the nearest to an open file first.
const MAX_ENTRIES: usize = 50_000;
/// An open file's own folder and the next ones up are searched too, without those within them.
const NEAR_FOLDERS: usize = 3;
/// How many files one poll looks at, beside those of the open models.
const POLLED_FILES: usize = 64;

/// What tells that a file has changed. There is none if it cannot be a model's.
type Stamp = Option<(Option<SystemTime>, u64)>;

pub struct Workspace {
    pub columns: Columns,
    pub folders: Vec<String>,
    /// These win over the disk.
    pub buffers: BTreeMap<String, Rc<Text>>,
    disk: BTreeMap<String, (Stamp, Option<Rc<Text>>)>,
    /// The files that may use an open one.
    found: BTreeSet<String>,
    /// By the name of the first file.
    models: HashMap<String, Rc<Model>>,
    polls: usize,
}

impl Workspace {
    pub fn new(columns: Columns, folders: Vec<String>) -> Self {
        let (buffers, disk, found, models) = Default::default();
        Self { columns, folders, buffers, disk, found, models, polls: 0 }
    }

    pub fn text(&mut self, name: &str) -> Option<Rc<Text>> {
        if let Some(buffer) = self.buffers.get(name) {
            return Some(buffer.clone());
        }
        let read = || {
            let stamp = stamp(name);
            let bytes = stamp.and_then(|_| fs::read(name).ok());
            (stamp, bytes.map(|bytes| Rc::new(Text::of_file(name, bytes, self.columns))))
        };
        self.disk.entry(name.into()).or_insert_with(read).1.clone()
    }

    /// Forgets those of some files that have changed on disk, and tells whether there were any.
    pub fn notice_changes(&mut self, is_wanted: impl Fn(usize, &str) -> bool) -> bool {
        let (known, mut place) = (self.disk.len(), 0);
        self.disk.retain(|name, (old, _)| {
            place += 1;
            !is_wanted(place, name) || *old == stamp(name)
        });
        self.disk.len() < known
    }

    /// The same for the files of the open models. The others, which may be thousands, take turns.
    pub fn poll(&mut self) -> bool {
        let files: Vec<_> = self.models.values().flat_map(|model| model.files.iter().cloned()).collect();
        let names: HashSet<_> =
            files.iter().flat_map(|it| it.named().iter().chain([&it.name])).map(String::as_str).collect();
        let stride = self.disk.len() / POLLED_FILES + 1;
        self.polls += 1;
        let turn = self.polls % stride;
        self.notice_changes(|place, name| place % stride == turn || names.contains(name))
    }

    /// The file may have been made since the last search.
    pub fn close(&mut self, name: &str) {
        self.buffers.remove(name);
        self.forget(name);
        self.found.extend(is_model_file(name).then(|| name.into()));
    }

    /// Has a file read again, whatever its stamp says.
    pub fn forget(&mut self, name: &str) {
        self.disk.remove(name);
    }

    /// Looks for the files that may use an open one.
    pub fn search(&mut self) {
        let open = self.buffers.keys().map(Path::new).filter(|path| path.is_absolute());
        let is_clients = |folder: &Path| self.folders.iter().any(|it| folder.starts_with(it));
        // Going outwards, a search reaches an engine's vast caches only after the folders of the game.
        let above = open.flat_map(|path| path.ancestors().skip(1).enumerate());
        let mut starts: BTreeSet<_> = above.filter(|&(up, it)| up < NEAR_FOLDERS || is_clients(it)).collect();
        starts.extend(self.folders.iter().map(|it| (usize::MAX, Path::new(it))));
        let (mut left, mut seen) = (MAX_ENTRIES, HashSet::new());
        self.found.clear();
        for (_, start) in starts {
            let (mut waiting, is_deep) = (VecDeque::from([start.to_owned()]), is_clients(start));
            while let Some(folder) = waiting.pop_front().filter(|_| left > 0) {
                if !seen.insert(folder.clone()) {
                    continue;
                }
                for entry in fs::read_dir(folder).into_iter().flatten().flatten().take(left) {
                    left -= 1;
                    let Ok(name) = entry.file_name().into_string() else { continue };
                    if !entry.file_type().is_ok_and(|it| it.is_dir()) {
                        let path = is_model_file(&name).then(|| entry.path());
                        self.found
                            .extend(path.and_then(|it| Some(it.to_str()?.replace(MAIN_SEPARATOR, "/"))));
                    } else if is_deep
                        && !name.starts_with('.')
                        && !["node_modules", "target"].contains(&&*name)
                    {
                        waiting.push_back(entry.path());
                    }
                }
            }
        }
    }

    /// The models of all open files. Any others are forgotten.
    pub fn open_models(&mut self) -> Vec<Rc<Model>> {
        let models = self.models_of(self.buffers.keys().cloned().collect());
        self.models = models.iter().map(|model| (model.files[0].name.clone(), model.clone())).collect();
        models
    }

    /// An offset of a file, in each model that the file is part of.
    pub fn cursors(&mut self, name: &str, offset: usize) -> Vec<Cursor> {
        let models = self.models_of(vec![name.into()]).into_iter();
        models.filter_map(|model| Some(Cursor { file: model.find(name)?, model, offset })).collect()
    }

    /// The models in whose text one of some words stands.
    pub fn models_with(&mut self, words: &[&str]) -> Vec<Rc<Model>> {
        let texts = self.known().into_iter().filter(|text| words.iter().any(|word| text.may_name(word)));
        self.models_of(texts.map(|text| text.name.clone()).collect())
    }

    /// The buffers, and the files that the last search has found.
    fn known(&mut self) -> Vec<Rc<Text>> {
        let names: BTreeSet<_> = self.found.iter().chain(self.buffers.keys()).cloned().collect();
        names.iter().filter_map(|name| self.text(name)).collect()
    }

    /// The models that some files are part of.
    fn models_of(&mut self, names: Vec<String>) -> Vec<Rc<Model>> {
        let texts = self.known();
        let mut users = HashMap::<&str, Vec<&str>>::new();
        for text in &texts {
            text.named().iter().for_each(|named| users.entry(named).or_default().push(&text.name));
        }
        let roots: BTreeSet<_> = names.iter().flat_map(|name| roots(name, &users)).collect();
        roots.into_iter().filter_map(|root| self.model(root)).collect()
    }

    fn model(&mut self, root: &str) -> Option<Rc<Model>> {
        let (mut files, mut asked, mut done) = (vec![self.text(root)?], HashSet::from([root.to_owned()]), 0);
        while let Some(file) = files.get(done).cloned() {
            let new = file.named().iter().filter(|&name| asked.insert(name.clone()));
            files.extend(new.filter_map(|name| self.text(name)));
            done += 1;
        }
        let is_same =
            |model: &&Rc<Model>| model.files.iter().map(Rc::as_ptr).eq(files.iter().map(Rc::as_ptr));
        let known = self.models.get(root).filter(is_same).cloned();
        let model = known.unwrap_or_else(|| Rc::new(Model::new(files)));
        self.models.insert(root.into(), model.clone());
        Some(model)
    }
}

/// The files that nothing uses, from which `use` and `table` lead to this one. Of a circle, it is the first by name.
fn roots<'a>(name: &'a str, users: &HashMap<&str, Vec<&'a str>>) -> Vec<&'a str> {
    let (mut seen, mut waiting, mut roots) = (BTreeSet::from([name]), vec![name], Vec::new());
    while let Some(name) = waiting.pop() {
        match users.get(name) {
            Some(users) => waiting.extend(users.iter().filter(|user| seen.insert(user))),
            None => roots.push(name),
        }
    }
    if roots.is_empty() {
        roots.extend(seen.into_iter().find(|name| !is_table_file(name)));
    }
    roots.retain(|root| !is_table_file(root));
    roots
}

fn stamp(name: &str) -> Stamp {
    // What a buffer without a file names has no folder.
    let file = Path::new(name).is_absolute().then(|| fs::metadata(name).ok())??;
    (file.is_file() && file.len() <= MAX_BYTES).then(|| (file.modified().ok(), file.len()))
}
