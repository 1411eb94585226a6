//! Where results go: standard output, and files that are replaced whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use micromach::Program;

/// As many links as Linux follows.
const MOST_LINKS: usize = 40;

/// Buffered standard output. Write to it with `?` and flush it: a closed pipe then ends the command quietly.
pub fn stdout() -> BufWriter<io::Stdout> {
    BufWriter::with_capacity(1 << 16, io::stdout())
}

/// Passes over a closed pipe, for a command whose verdict should still be its exit code.
pub fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    written.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

/// Writes to the file of an `-o FILE`, or else to standard output.
pub fn write_to(path: Option<&Path>, content: &[u8]) -> Result<()> {
    write_file(path.unwrap_or(Path::new("-")), content)
}

/// Replaces a file once its new content is whole. A link stays a link, and `-` is standard output.
pub fn write_file(path: &Path, content: &[u8]) -> Result<()> {
    let write = || match Destination::of(path)? {
        Destination::Stdout => Ok(io::stdout().write_all(content).and_then(|()| io::stdout().flush())?),
        Destination::Stream => Ok(File::options().append(true).open(path)?.write_all(content)?),
        Destination::File(file) => replace(&file, content),
    };
    write().with_context(|| format!("cannot write `{}`", path.display()))
}

/// A file, what it is expected to hold (`None` if it should not be there), and what it is to hold.
pub type Rewrite<'a> = (&'a Path, Option<&'a [u8]>, &'a [u8]);

/// Replaces files, unless one has changed since it was read. All new contents are on disk before the
/// files are compared, so that next to no time lies between the comparison and the replacement.
pub fn rewrite(rewrites: &[Rewrite<'_>]) -> Result<()> {
    let mut drafts = Vec::<(PathBuf, _)>::new();
    for &(path, _, content) in rewrites {
        let draft = || match Destination::of(path)? {
            Destination::File(file) => Ok((filled_draft(&file, content)?, file)),
            _ => anyhow::bail!("it is no file"),
        };
        let (draft, file) = draft().with_context(|| format!("cannot write `{}`", path.display()))?;
        let file = file.canonicalize().unwrap_or(file);
        ensure!(drafts.iter().all(|it| it.0 != file), "`{}` is read under two names", path.display());
        drafts.push((file, draft));
    }
    for &(path, expected, _) in rewrites {
        let present = match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            read => Some(read.with_context(|| format!("cannot read `{}`", path.display()))?),
        };
        ensure!(present.as_deref() == expected, "`{}` has changed on disk meanwhile", path.display());
    }
    drafts.into_iter().try_for_each(|(file, draft)| {
        let written = draft.persist(&file).map(drop).map_err(|failure| failure.error);
        written.with_context(|| format!("cannot write `{}`", file.display()))
    })
}

/// Whether it is a file, and no stream that would be added to.
pub fn is_replaceable(path: &Path) -> bool {
    path.is_file() && matches!(Destination::of(path), Ok(Destination::File(_)))
}

/// Refuses a file that could not be written, before the work that would fill it is done.
pub fn check_writable(path: &Path) -> Result<()> {
    let check = || match Destination::of(path)? {
        Destination::File(file) => draft_beside(&file).map(drop),
        _ => Ok(()),
    };
    check().with_context(|| format!("cannot write `{}`", path.display()))
}

/// Refuses to write a result over one of the model's files or tables.
pub fn check_spares(path: &Path, model: &Program) -> Result<()> {
    let is_model = |file: PathBuf| {
        model.source_names().any(|it| Path::new(it).canonicalize().is_ok_and(|it| it == file))
    };
    let is_lost = path.is_file() && path.canonicalize().is_ok_and(is_model);
    ensure!(!is_lost, "cannot write `{}`: it is the model", path.display());
    Ok(())
}

enum Destination {
    Stdout,
    /// A device, a pipe or an open descriptor, none of which can be replaced.
    Stream,
    File(PathBuf),
}

impl Destination {
    fn of(path: &Path) -> Result<Self> {
        ensure!(!path.is_dir(), "it is a folder");
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            if ["-", "/dev/stdout", "/dev/fd/1"].iter().any(|name| path == Path::new(name)) {
                return Ok(Self::Stdout);
            }
            let is_descriptor = path.starts_with("/dev/fd") || path.starts_with("/proc");
            if is_descriptor || path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
                return Ok(Self::Stream);
            }
            match fs::read_link(&path) {
                Ok(target) => path = folder_of(&path).join(target),
                Err(_) => return Ok(Self::File(path)),
            }
        }
        anyhow::bail!("its links lead in a circle")
    }
}

/// The folder that a file is in, even if its path names none.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn replace(file: &Path, content: &[u8]) -> Result<()> {
    filled_draft(file, content)?.persist(file).map_err(|failure| failure.error)?;
    Ok(())
}

fn filled_draft(file: &Path, content: &[u8]) -> Result<tempfile::NamedTempFile> {
    let mut draft = draft_beside(file)?;
    draft.as_file_mut().write_all(content)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

/// An empty file in the same folder, with the permissions that `file` has or would get.
fn draft_beside(file: &Path) -> Result<tempfile::NamedTempFile> {
    let (folder, permissions) = (folder_of(file), file.metadata().ok().map(|it| it.permissions()));
    ensure!(folder.is_dir(), "there is no folder `{}`", folder.display());
    ensure!(!permissions.as_ref().is_some_and(fs::Permissions::readonly), "it is read-only");
    let draft =
        tempfile::Builder::new().prefix(".micromach-").make_in(folder, |path| File::create_new(path))?;
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    Ok(draft)
}
