//! Reading files and standard input, and compiling models.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, bail, ensure};
use micromach::{CompileError, Diagnostic, Program, Source};

use crate::messages;

/// The language allows 16 MiB of text, which may take four times as much in UTF-16 with two-part line ends.
pub const MODEL_BYTES: u64 = 64 << 20;

/// The `FILE…` of a command.
#[derive(clap::Args, Clone, Debug)]
pub struct ModelFiles {
    /// The model: files read in order as one text; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
}

impl ModelFiles {
    pub fn read(&self) -> Result<ModelText> {
        ModelText::read(&self.files)
    }

    /// Reads and compiles the model, and prints its warnings.
    pub fn compile(&self) -> Result<Program> {
        compile(&self.files)
    }
}

/// Reads and compiles a model, and prints its warnings. Its errors are printed when the command ends.
pub fn compile(files: &[impl AsRef<Path>]) -> Result<Program> {
    let program = ModelText::read(files)?.compile()?;
    messages::diagnostics(program.warnings());
    Ok(program)
}

/// The names and bytes of a model's files.
pub struct ModelText(Vec<NamedBytes>);

type NamedBytes = (String, Vec<u8>);

impl ModelText {
    pub fn read(files: &[impl AsRef<Path>]) -> Result<Self> {
        expect_text(files)?;
        let (mut texts, mut left) = (Vec::new(), MODEL_BYTES);
        for path in files.iter().map(AsRef::as_ref) {
            let Some(bytes) = read_up_to(path, left)? else {
                bail!("`{}` is too large: a model may have 16 MiB of text", name(path));
            };
            left -= bytes.len() as u64;
            texts.push((name(path), bytes));
        }
        Ok(Self(texts))
    }

    fn sources(&self) -> Vec<Source<'_>> {
        self.0.iter().map(|(name, bytes)| Source::new(name, bytes)).collect()
    }

    pub fn compile(&self) -> Result<Program, CompileError> {
        fetching(&self.sources(), Program::compile).result
    }

    /// Also gives the name and bytes of each of the program's sources, in its order.
    pub fn compile_with_files(mut self) -> Result<(Program, Vec<NamedBytes>), CompileError> {
        let Fetched { result, files } = fetching(&self.sources(), Program::compile);
        self.0.extend(files.into_iter().filter_map(|(name, bytes)| Some((name, bytes.ok()?))));
        Ok((result?, self.0))
    }

    /// The program with these files as a further section.
    pub fn amend(&self, program: &Program) -> Result<Program, CompileError> {
        fetching(&self.sources(), |sources| program.amend(sources)).result
    }
}

/// Refuses tables alone, which would compile to an empty model, or amend nothing.
pub fn expect_text(files: &[impl AsRef<Path>]) -> Result<()> {
    let names = files.iter().map(|path| name(path.as_ref()));
    let is_table = |name: String| [".csv", ".tsv"].iter().any(|end| name.to_ascii_lowercase().ends_with(end));
    if let Some(table) = names.clone().next().filter(|_| names.clone().all(is_table)) {
        bail!("`{table}` is a table, not a model; give the file that names it by `table`");
    }
    Ok(())
}

/// What came of compiling a model with the files and tables that it names.
pub struct Fetched {
    pub result: Result<Program, CompileError>,
    /// Each of those by its name, with its bytes or why they could not be read.
    pub files: Vec<(String, Result<Vec<u8>, String>)>,
}

/// Compiles, and again with the files that were missing, until no more can be had.
pub fn fetching(
    given: &[Source<'_>],
    compile: impl Fn(&[Source<'_>]) -> Result<Program, CompileError>,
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
                let bytes = read(Path::new(name), left).map_err(|error| format!("{error:#}"));
                left -= bytes.as_ref().map_or(0, Vec::len) as u64;
                files.push((name.to_owned(), bytes));
            }
        }
        if files[known..].iter().all(|(_, bytes)| bytes.is_err()) {
            // The compiler has said where a file is missing, but cannot know why one that is there was not passed.
            let unread = files.iter().filter(|(name, _)| Path::new(name).exists());
            unread.filter_map(|(_, bytes)| bytes.as_ref().err()).for_each(messages::error);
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
