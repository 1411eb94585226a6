//! The client's buffers and the files on disk, and which models they make.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::fs;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use micromach::tooling::names::{is_model_file, is_table_file};

use crate::model::{Cursor, Model};
use crate::text::{Columns, Text};

/// The most that a model's 16 MiB of text can take on disk.
const MAX_BYTES: u64 = 64 << 20;
/// How many entries of the client's folders a search looks at, the shallowest first.
const MAX_ENTRIES: usize = 50_000;
/// An open file's own folder and the next ones up are searched too, without those within them.
const NEAR_FOLDERS: usize = 3;

/// What tells that a file has changed. There is none if it cannot be a model's.
type Stamp = Option<(Option<SystemTime>, u64)>;

pub struct Workspace {
    pub columns: Columns,
    pub folders: Vec<String>,
    /// These win over the disk.
    pub buffers: BTreeMap<String, Rc<Text>>,
    disk: HashMap<String, (Stamp, Option<Rc<Text>>)>,
    /// The files that may use an open one.
    found: BTreeSet<String>,
    /// By the name of the first file.
    models: HashMap<String, Rc<Model>>,
}

impl Workspace {
    pub fn new(columns: Columns, folders: Vec<String>) -> Self {
        let (buffers, disk, found, models) = Default::default();
        Self { columns, folders, buffers, disk, found, models }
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

    /// Forgets the files that have changed on disk, and tells whether there were any.
    pub fn notice_changes(&mut self) -> bool {
        let known = self.disk.len();
        self.disk.retain(|name, (old, _)| *old == stamp(name));
        self.disk.len() < known
    }

    /// Has a file read again, whatever its stamp says.
    pub fn forget(&mut self, name: &str) {
        self.disk.remove(name);
    }

    /// Looks for the files that may use an open one.
    pub fn search(&mut self) {
        let open = self.buffers.keys().map(Path::new).filter(|path| path.is_absolute());
        let near: BTreeSet<_> = open.flat_map(|path| path.ancestors().skip(1).take(NEAR_FOLDERS)).collect();
        let near = near.into_iter().map(|folder| (folder.to_owned(), false));
        let mut waiting: VecDeque<_> =
            near.chain(self.folders.iter().map(|it| (PathBuf::from(it), true))).collect();
        let mut left = MAX_ENTRIES;
        self.found.clear();
        while let Some((folder, is_deep)) = waiting.pop_front().filter(|_| left > 0) {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten().take(left) {
                left -= 1;
                let Ok(name) = entry.file_name().into_string() else { continue };
                if !entry.file_type().is_ok_and(|it| it.is_dir()) {
                    let path = is_model_file(&name).then(|| entry.path());
                    self.found.extend(path.and_then(|it| Some(it.to_str()?.replace(MAIN_SEPARATOR, "/"))));
                } else if is_deep && !name.starts_with('.') && !["node_modules", "target"].contains(&&*name) {
                    waiting.push_back((entry.path(), true));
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

    /// The models that some files are part of.
    fn models_of(&mut self, names: Vec<String>) -> Vec<Rc<Model>> {
        let known: BTreeSet<_> = self.found.iter().chain(self.buffers.keys()).cloned().collect();
        let texts: Vec<_> = known.iter().filter_map(|name| self.text(name)).collect();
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
