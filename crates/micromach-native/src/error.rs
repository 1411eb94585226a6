//! Why native code cannot be had.

use std::path::PathBuf;
use std::{fmt, io};

const WHAT_TO_INSTALL: &str = if cfg!(windows) {
    "install clang, as by `winget install LLVM.LLVM`, or gcc from MSYS2"
} else if cfg!(target_os = "macos") {
    "install clang, by `xcode-select --install`"
} else {
    "install gcc or clang, as by `apt install build-essential` or `dnf install gcc`"
};

/// Why native code cannot be had.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// No compiler has one of the usual names.
    NoCompiler,
    /// This command does not run, or is no compiler.
    NotCompiler(String),
    /// This compiler has failed, with these words.
    Build(String, String),
    /// The system gives this reason for not loading what was built.
    Load(String),
    /// The library does not take what was built.
    Unfit,
    /// The system names no folder for the user's caches.
    NoHome,
    /// Another user could put code into this folder.
    NotPrivate(PathBuf),
    /// This folder cannot be written.
    Folder(PathBuf, io::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoCompiler => {
                write!(out, "there is no C compiler: {WHAT_TO_INSTALL}, or name yours in the variable CC")
            }
            Self::NotCompiler(command) => {
                write!(
                    out,
                    "cannot run `{command}` as a C compiler: correct CC, or unset it and {WHAT_TO_INSTALL}"
                )
            }
            Self::Build(command, words) => write!(out, "`{command}` cannot build the model's C: {words}"),
            Self::Load(reason) => write!(out, "the built model does not load: {reason}"),
            Self::Unfit => write!(out, "the built model does not fit this library: check the flags in CC"),
            Self::NoHome => write!(out, "there is no home folder"),
            Self::NotPrivate(folder) => write!(out, "other users can write to `{}`", folder.display()),
            Self::Folder(folder, error) => write!(out, "`{}` cannot be written: {error}", folder.display()),
        }
    }
}

impl std::error::Error for Error {}
