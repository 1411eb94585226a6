//! Reading files and standard input, and compiling a model with the files that it names.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{MAIN_SEPARATOR, Path};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, bail, ensure};
use micromach::tooling::names::is_table_file;
use micromach::{CompileError, Diagnostic, Program, Source};

/// The language allows 16 MiB of text, which may take four times as much in UTF-16 with two-part line ends.
pub const MODEL_BYTES: u64 = 64 << 20;

/// A file's name and content.
pub type NamedBytes = (String, Vec<u8>);

/// Reads the files of a model, without those that they name.
pub fn read_model(files: &[impl AsRef<Path>]) -> Result<Vec<NamedBytes>> {
    expect_text(files)?;
    let (mut texts, mut left) = (Vec::new(), MODEL_BYTES);
    for path in files.iter().map(AsRef::as_ref) {
        let Some(bytes) = read_up_to(path, left)? else {
            bail!("`{}` is too large: a model may have 16 MiB of text", name(path));
        };
        left -= bytes.len() as u64;
        texts.push((name(path), bytes));
    }
    Ok(texts)
}

/// The same files, as the compiler takes them.
pub fn sources(files: &[NamedBytes]) -> Vec<Source<'_>> {
    files.iter().map(|(name, bytes)| Source::new(name, bytes)).collect()
}

/// Refuses tables alone, which would compile to an empty model, or amend nothing.
pub fn expect_text(files: &[impl AsRef<Path>]) -> Result<()> {
    let names = files.iter().map(|path| name(path.as_ref()));
    if let Some(table) = names.clone().next().filter(|_| names.clone().all(|name| is_table_file(&name))) {
        bail!("`{table}` is a table, not a model; give the file that names it by `table`");
    }
    Ok(())
}

/// What came of compiling a model with the files and tables that it names.
pub struct Fetched {
    /// The program, or its errors.
    pub result: Result<Program, CompileError>,
    /// Each of those by its name, with its bytes or why they could not be read.
    pub files: Vec<(String, Result<Vec<u8>, String>)>,
}

impl Fetched {
    /// Why files that are there could not be read. The compiler has said only where they are missing.
    pub fn unread(&self) -> impl Iterator<Item = &String> {
        let unread = self.files.iter().filter_map(|(name, bytes)| Some((name, bytes.as_ref().err()?)));
        unread.filter(|(name, _)| Path::new(name).exists()).map(|(_, reason)| reason)
    }

    /// The result, and the files that were read.
    pub fn into_parts(self) -> (Result<Program, CompileError>, impl Iterator<Item = NamedBytes>) {
        (self.result, self.files.into_iter().filter_map(|(name, bytes)| Some((name, bytes.ok()?))))
    }
}

/// Compiles, and again with the files that were missing, until no more can be had.
pub fn fetching(
    given: &[Source<'_>],
    compile: impl Fn(&[Source<'_>]) -> Result<Program, CompileError>,
) -> Fetched {
    fetching_by(given, compile, |name, limit| read(Path::new(name), limit))
}

/// The same, where `read` gives the file of a name, of at most so many bytes.
pub fn fetching_by(
    given: &[Source<'_>],
    compile: impl Fn(&[Source<'_>]) -> Result<Program, CompileError>,
    mut read: impl FnMut(&str, u64) -> Result<Vec<u8>>,
) -> Fetched {
    let (mut files, mut asked, mut left) =
        (Vec::<(String, Result<Vec<u8>, _>)>::new(), HashSet::new(), MODEL_BYTES);
    loop {
        let fetched = files.iter().filter_map(|(name, bytes)| Some(Source::new(name, bytes.as_ref().ok()?)));
        let result = compile(&given.iter().copied().chain(fetched).collect::<Vec<_>>());
        let diagnostics = result.as_ref().err().map_or(&[][..], CompileError::diagnostics);
        let known = files.len();
        for name in diagnostics.iter().filter_map(Diagnostic::missing_source) {
            if asked.insert(name.to_owned()) {
                let bytes = read(name, left).map_err(|error| format!("{error:#}"));
                left -= bytes.as_ref().map_or(0, Vec::len) as u64;
                files.push((name.to_owned(), bytes));
            }
        }
        if files[known..].iter().all(|(_, bytes)| bytes.is_err()) {
            return Fetched { result, files };
        }
    }
}

/// What messages call a file. The compiler finds its folder by the `/`.
pub fn name(path: &Path) -> String {
    if path == "-" { "<stdin>".into() } else { path.display().to_string().replace(MAIN_SEPARATOR, "/") }
}

/// Reads a file, or standard input for `-`, of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    read_up_to(path, limit)?
        .with_context(|| format!("`{}` is too large: the limit is {} MiB", name(path), limit >> 20))
}

/// Reads a script or trace, in any encoding that a model may have. Its lines end in `\n`.
pub fn read_text(path: &Path) -> Result<String> {
    const LIMIT: u64 = 256 << 20;
    micromach::tooling::text::decode(&read(path, LIMIT)?, LIMIT as usize)
        .map(|decoded| decoded.text)
        .with_context(|| format!("`{}` is too large: the limit is {} MiB", name(path), LIMIT >> 20))
}

fn read_up_to(path: &Path, limit: u64) -> Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    open(path)
        .and_then(|reader| Ok(reader.take(limit.saturating_add(1)).read_to_end(&mut bytes)?))
        .with_context(|| format!("cannot read `{}`", name(path)))?;
    Ok((bytes.len() as u64 <= limit).then_some(bytes))
}

fn open(path: &Path) -> Result<Box<dyn Read>> {
    static STDIN_IS_USED: AtomicBool = AtomicBool::new(false);
    if path == "-" {
        ensure!(!STDIN_IS_USED.swap(true, Ordering::Relaxed), "`-` may be given only once");
        return Ok(Box::new(io::stdin()));
    }
    ensure!(!path.is_dir(), "it is a folder; name the files in it");
    match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => bail!("there is no such file"),
        file => Ok(Box::new(file?)),
    }
}
