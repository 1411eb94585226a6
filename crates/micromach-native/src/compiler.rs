//! The system's C compiler.

use std::env::consts::DLL_EXTENSION;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use tempfile::TempDir;

use crate::{Error, Library};

/// A failing compiler may have something to say about every line.
const MOST_LINES: usize = 30;

/// A C compiler that takes the flags of gcc.
#[derive(Clone, Debug)]
pub struct Compiler {
    /// The program, and its first arguments.
    words: Vec<String>,
    flags: Vec<String>,
    version: String,
}

impl Compiler {
    /// The one that `CC` names, or else the first of `cc`, `gcc` and `clang`.
    ///
    /// # Errors
    /// [`Error::NotCompiler`] and [`Error::NoCompiler`].
    pub fn find() -> Result<Self, Error> {
        match env::var_os("CC").unwrap_or_default().to_string_lossy().trim() {
            "" => {
                ["cc", "gcc", "clang"].iter().find_map(|name| Self::new(name).ok()).ok_or(Error::NoCompiler)
            }
            command => Self::new(command),
        }
    }

    /// The command is a file's path, or words such as `zig cc`. It builds with `-O2`.
    ///
    /// # Errors
    /// [`Error::NotCompiler`].
    pub fn new(command: &str) -> Result<Self, Error> {
        let words: Vec<String> = match Path::new(command).is_file() {
            true => vec![command.into()],
            false => command.split_whitespace().map(Into::into).collect(),
        };
        let ask = |(program, rest): (&String, &[String])| {
            Command::new(program).args(rest).arg("--version").env("LC_ALL", "C").output().ok()
        };
        let answer = words.split_first().and_then(ask).filter(|answer| answer.status.success());
        let answer = answer.ok_or_else(|| Error::NotCompiler(command.into()))?;
        Ok(Self { words, flags: vec!["-O2".into()], version: String::from_utf8_lossy(&answer.stdout).into() })
    }

    /// The same with these flags in place of `-O2`.
    pub fn with_flags(self, flags: &str) -> Self {
        Self { flags: flags.split_whitespace().map(Into::into).collect(), ..self }
    }

    /// Builds a [`Library::source`] and loads it, keeping no file.
    ///
    /// # Errors
    /// [`Error::Folder`], [`Error::Build`] and [`Error::Load`].
    pub fn load(&self, source: &str) -> Result<Library, Error> {
        Library::open(&self.build(source, draft_in(&env::temp_dir())?.path())?)
    }

    /// All that decides what it makes of a text. Machines of several kinds may share a home folder.
    pub(crate) fn identity(&self) -> String {
        format!("{:?}", (&self.words, &self.flags, &self.version, env::consts::ARCH, env::consts::OS))
    }

    /// Gives the [`library_in`] that folder.
    pub(crate) fn build(&self, source: &str, folder: &Path) -> Result<PathBuf, Error> {
        let (text, library) = (folder.join("model.c"), library_in(folder));
        fs::write(&text, source).map_err(|error| Error::Folder(folder.into(), error))?;
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).args(&self.flags).arg("-shared").arg("-o").arg(&library).arg(&text);
        command.args(if cfg!(windows) { &[][..] } else { &["-fPIC", "-lm"] }).stdin(Stdio::null());

        let failure = |words| Error::Build(self.words.join(" "), words);
        let output = command.output().map_err(|error| failure(error.to_string()))?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            let lines = said.lines().take(MOST_LINES);
            return Err(failure(lines.fold(output.status.to_string(), |text, line| text + "\n" + line)));
        }
        _ = fs::remove_file(text);
        if library.is_file() { Ok(library) } else { Err(failure("it has written no library".into())) }
    }
}

pub(crate) fn library_in(folder: &Path) -> PathBuf {
    folder.join("model").with_extension(DLL_EXTENSION)
}

/// A new folder that only this user can enter, and that goes when it is dropped.
pub(crate) fn draft_in(folder: &Path) -> Result<TempDir, Error> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("micromach-").tempdir_in(folder).map_err(|error| Error::Folder(folder.into(), error))
}
