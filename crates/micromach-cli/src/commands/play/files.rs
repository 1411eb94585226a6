//! Notices that the model, a file or table that it names, the skin or the persona was saved.
//!
//! It compares contents, as that works alike for editors that overwrite, rename or swap a link, and
//! on network drives that send no notice.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use micromach::tooling::names;
use micromach::{CompileError, Program, Source};
use micromach_balance::Persona;
use micromach_tasks::files;
use micromach_tasks::players::PlayerName;

use crate::{input, output};

/// Between two looks. A change counts once two looks agree, so a half-written file is passed over.
pub const PAUSE: Duration = Duration::from_millis(120);

const MOST_BYTES: u64 = 64 << 20;

pub struct Files {
    model: Vec<File>,
    /// What the model named when it was last compiled, whether or not that could be read.
    used: Vec<File>,
    skin: Option<File>,
    pub player: PlayerName,
    persona: Option<File>,
    /// Whether something has changed that has not been told yet.
    unsettled: bool,
    /// Those of the model itself, when it was last compiled.
    errors: Option<CompileError>,
}

pub struct File {
    pub path: PathBuf,
    pub name: String,
    /// Standard input and pipes can be read only once.
    pub is_watched: bool,
    /// It has not been there yet, and counts as empty.
    is_to_be_made: bool,
    content: Result<Vec<u8>, String>,
}

impl File {
    fn read(path: &Path) -> Result<Self> {
        let (content, is_watched) = (Ok(files::read(path, MOST_BYTES)?), output::is_replaceable(path));
        Ok(Self { path: path.into(), name: files::name(path), is_watched, is_to_be_made: false, content })
    }

    /// A model that the first edit will make.
    fn to_be_made(path: &Path) -> Result<Self> {
        output::check_writable(path)?;
        let (name, content) = (files::name(path), Ok(Vec::new()));
        Ok(Self { path: path.into(), name, is_watched: true, is_to_be_made: true, content })
    }

    fn has_changed(&mut self) -> bool {
        if !self.is_watched || (self.is_to_be_made && !self.path.exists()) {
            return false;
        }
        let content = files::read(&self.path, MOST_BYTES).map_err(|error| format!("{error:#}"));
        let has_come = std::mem::take(&mut self.is_to_be_made);
        std::mem::replace(&mut self.content, content) != self.content || has_come
    }

    /// What is on disk, if anything could be read.
    pub fn content(&self) -> Option<&[u8]> {
        self.content.as_deref().ok().filter(|_| !self.is_to_be_made)
    }

    fn bytes(&self) -> &[u8] {
        self.content().unwrap_or_default()
    }
}

pub fn is_named_as_model(path: &Path) -> bool {
    names::is_model_file(&files::name(path))
}

impl Files {
    pub fn read(model: &[PathBuf], skin: Option<&Path>) -> Result<Self> {
        if let Some(picture) = model.iter().find(|path| path.extension().is_some_and(|it| it == "svg")) {
            bail!("`{0}` is a picture, not a model; give it as `--skin {0}`", picture.display());
        }
        files::expect_text(model)?;
        let model = match model {
            [path] if is_named_as_model(path) && path.try_exists().is_ok_and(|exists| !exists) => {
                vec![File::to_be_made(path)?]
            }
            _ => model.iter().map(|path| File::read(path)).collect::<Result<_>>()?,
        };
        let skin = skin.map(File::read).transpose()?;
        let (used, player) = (Vec::new(), PlayerName::Idle);
        Ok(Self { model, used, skin, player, persona: None, unsettled: false, errors: None })
    }

    pub fn played_by(self, player: &PlayerName) -> Result<Self> {
        let persona = match player {
            PlayerName::Script(_) => {
                bail!("`play` follows no script; open what `run --format trace` makes of it")
            }
            PlayerName::Rules(path) => Some(File::read(path)?),
            _ => None,
        };
        Ok(Self { player: player.clone(), persona, ..self })
    }

    pub fn persona(&self) -> Option<Persona> {
        self.persona.as_ref().map(|file| Persona::new(&file.name, file.bytes()))
    }

    /// Reads the files again. Once a change has settled, it gives whether they could all be read.
    pub fn look_for_change(&mut self) -> Option<Result<()>> {
        let changed = self.read_again();
        let has_settled = std::mem::replace(&mut self.unsettled, changed) && !changed;
        has_settled.then(|| self.all_read())
    }

    /// The same, without waiting for a change to settle.
    pub fn look_now(&mut self) -> Option<Result<()>> {
        (self.read_again() | std::mem::take(&mut self.unsettled)).then(|| self.all_read())
    }

    fn read_again(&mut self) -> bool {
        let all = self.model.iter_mut().chain(&mut self.used).chain(&mut self.skin).chain(&mut self.persona);
        all.fold(false, |changed, file| file.has_changed() | changed)
    }

    fn all_read(&self) -> Result<()> {
        let mut given = self.model.iter().chain(&self.skin).chain(&self.persona);
        given.find_map(|file| file.content.as_ref().err()).map_or(Ok(()), |message| Err(anyhow!("{message}")))
    }

    /// Compiles the model. From then on, the files and tables that it names are watched.
    pub fn compile(&mut self) -> Result<Program, CompileError> {
        let sources: Vec<_> = self.model.iter().map(|file| Source::new(&file.name, file.bytes())).collect();
        let files::Fetched { result, files } = input::fetching(&sources, Program::compile);
        let watched = |(name, content)| File {
            path: PathBuf::from(&name),
            name,
            is_watched: true,
            is_to_be_made: false,
            content,
        };
        self.used = files.into_iter().map(watched).collect();
        self.errors = result.as_ref().err().cloned();
        result
    }

    /// The model's errors, if they are in files that can be saved again.
    pub fn errors_to_mend(&self) -> Option<&CompileError> {
        self.errors
            .as_ref()
            .filter(|_| self.model.iter().all(|it| it.is_watched && is_named_as_model(&it.path)))
    }

    pub fn given(&self) -> &[File] {
        &self.model
    }

    pub fn used(&self) -> &[File] {
        &self.used
    }

    /// The names of the model's files.
    pub fn title(&self) -> String {
        self.model.iter().map(|file| file.name.as_str()).collect::<Vec<_>>().join(", ")
    }

    /// The skin's name and content.
    pub fn skin(&self) -> Option<(&str, &[u8])> {
        self.skin.as_ref().map(|file| (file.name.as_str(), file.bytes()))
    }
}
