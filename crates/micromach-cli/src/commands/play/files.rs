//! Notices that the model, a file or table that it names, the skin or the persona was saved.
//!
//! It compares contents, as that works alike for editors that overwrite, rename or swap a link, and
//! on network drives that send no notice.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use micromach::{CompileError, Program, Source};
use micromach_balance::Persona;
use micromach_tasks::files;
use micromach_tasks::players::PlayerName;

use crate::input;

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
}

struct File {
    path: PathBuf,
    name: String,
    /// Standard input and pipes can be read only once.
    is_watched: bool,
    content: Result<Vec<u8>, String>,
}

impl File {
    fn read(path: &Path) -> Result<Self> {
        let (content, is_watched) = (Ok(files::read(path, MOST_BYTES)?), path != "-" && path.is_file());
        Ok(Self { path: path.into(), name: files::name(path), is_watched, content })
    }

    fn has_changed(&mut self) -> bool {
        self.is_watched && {
            let content = files::read(&self.path, MOST_BYTES).map_err(|error| format!("{error:#}"));
            std::mem::replace(&mut self.content, content) != self.content
        }
    }

    fn bytes(&self) -> &[u8] {
        self.content.as_deref().unwrap_or_default()
    }
}

impl Files {
    pub fn read(model: &[PathBuf], skin: Option<&Path>) -> Result<Self> {
        if let Some(picture) = model.iter().find(|path| path.extension().is_some_and(|it| it == "svg")) {
            bail!("`{0}` is a picture, not a model; give it as `--skin {0}`", picture.display());
        }
        files::expect_text(model)?;
        let model = model.iter().map(|path| File::read(path)).collect::<Result<_>>()?;
        let skin = skin.map(File::read).transpose()?;
        Ok(Self { model, used: Vec::new(), skin, player: PlayerName::Idle, persona: None, unsettled: false })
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
        let mut changed = false;
        for file in self.model.iter_mut().chain(&mut self.used).chain(&mut self.skin).chain(&mut self.persona)
        {
            changed |= file.has_changed();
        }
        let has_settled = std::mem::replace(&mut self.unsettled, changed) && !changed;
        let mut given = self.model.iter().chain(&self.skin).chain(&self.persona);
        let failure = given.find_map(|file| file.content.as_ref().err());
        has_settled.then(|| failure.map_or(Ok(()), |message| Err(anyhow!("{message}"))))
    }

    /// Compiles the model. From then on, the files and tables that it names are watched.
    pub fn compile(&mut self) -> Result<Program, CompileError> {
        let sources: Vec<_> = self.model.iter().map(|file| Source::new(&file.name, file.bytes())).collect();
        let files::Fetched { result, files } = input::fetching(&sources, Program::compile);
        let watched = |(name, content)| File { path: PathBuf::from(&name), name, is_watched: true, content };
        self.used = files.into_iter().map(watched).collect();
        result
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
