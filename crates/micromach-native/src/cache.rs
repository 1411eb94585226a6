//! Keeps built models from one command to the next.
//!
//! An entry is a folder, named by the hash of the C and the compiler, with the library and its checksum. It is
//! built under another name and then renamed, so no lock is needed and no entry is ever seen half made.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use etcetera::BaseStrategy;
use sha2::{Digest, Sha256};

use crate::compiler::{draft_in, library_in};
use crate::{Compiler, Error, Library};

const MOST_BYTES: u64 = 256 << 20;
/// What a small entry counts for, which bounds their number.
const LEAST_BYTES: u64 = 256 << 10;
/// A draft of this age was left by a command that was killed.
const ABANDONED: Duration = Duration::from_secs(24 * 3600);
/// This file's time is that of the entry's last use.
const CHECKSUM: &str = "checksum";

/// A folder of built models that only this user can write to. Those that were used least lately give way.
#[derive(Debug)]
pub struct Cache(PathBuf);

impl Cache {
    /// The one in the folder that the system has for this user's caches.
    ///
    /// # Errors
    /// [`Error::NoHome`], and those of [`Cache::within`].
    pub fn of_user() -> Result<Self, Error> {
        Self::within(&etcetera::choose_base_strategy().map_err(|_| Error::NoHome)?.cache_dir())
    }

    /// The one at `micromach/native` in this folder.
    ///
    /// # Errors
    /// [`Error::Folder`] and [`Error::NotPrivate`].
    pub fn within(caches: &Path) -> Result<Self, Error> {
        make_private(&caches.join("micromach").join("native")).map(Self)
    }

    /// Loads a [`Library::source`], which it builds unless this compiler has done so before.
    ///
    /// # Errors
    /// Those of [`Compiler::load`].
    pub fn load(&self, compiler: &Compiler, source: &str) -> Result<Library, Error> {
        let key = Sha256::new().chain_update(compiler.identity()).chain_update(source).finalize();
        let entry = self.0.join(format!("{key:x}"));
        if let Some(library) = reuse(&entry) {
            return Ok(library);
        }
        self.make_room();

        let draft = draft_in(&self.0)?;
        let file = compiler.build(source, draft.path())?;
        let sealed = checksum(&file).and_then(|sum| fs::write(draft.path().join(CHECKSUM), sum));
        sealed.map_err(|error| Error::Folder(self.0.clone(), error))?;
        // It fails if another command was first.
        Library::open(&if fs::rename(draft.path(), &entry).is_ok() { library_in(&entry) } else { file })
    }

    /// Others may be doing the same, so what cannot be read or removed is passed over.
    fn make_room(&self) {
        let mut entries = Vec::new();
        for folder in fs::read_dir(&self.0).into_iter().flatten().flatten().map(|entry| entry.path()) {
            let time = |path: &Path| path.metadata().and_then(|it| it.modified()).ok();
            if let Some(used) = time(&folder.join(CHECKSUM)) {
                let bytes = library_in(&folder).metadata().map_or(0, |it| it.len());
                entries.push((Reverse(used), bytes.max(LEAST_BYTES), folder));
            } else if time(&folder).and_then(|made| made.elapsed().ok()) > Some(ABANDONED) {
                _ = fs::remove_dir_all(folder);
            }
        }
        entries.sort();
        let mut total = 0;
        for (_, bytes, folder) in entries {
            total += bytes;
            if total > MOST_BYTES {
                _ = fs::remove_dir_all(folder);
            }
        }
    }
}

/// An entry that is damaged, as by a power cut, is removed. To load it could crash.
fn reuse(entry: &Path) -> Option<Library> {
    let (file, sum) = (library_in(entry), entry.join(CHECKSUM));
    if !entry.exists() {
        return None;
    }
    let is_whole = matches!((fs::read(&sum), checksum(&file)), (Ok(kept), Ok(found)) if kept == found);
    let library = is_whole.then(|| Library::open(&file).ok()).flatten();
    _ = match library {
        Some(_) => File::options().write(true).open(sum).and_then(|sum| sum.set_modified(SystemTime::now())),
        None => fs::remove_dir_all(entry),
    };
    library
}

fn checksum(file: &Path) -> io::Result<Vec<u8>> {
    Ok(Sha256::digest(fs::read(file)?).to_vec())
}

/// On Windows the user's folders are private by inheritance.
#[cfg(not(unix))]
fn make_private(folder: &Path) -> Result<PathBuf, Error> {
    fs::create_dir_all(folder).map(|()| folder.into()).map_err(|error| Error::Folder(folder.into(), error))
}

/// Gives its path without links. Whoever can write to a folder above it could put another in its place, so those are
/// checked too. That comes first, so that `sudo` leaves nothing of root's in another user's home.
#[cfg(unix)]
fn make_private(folder: &Path) -> Result<PathBuf, Error> {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};

    use rustix::process::{getegid, geteuid};

    let (user, group) = (geteuid().as_raw(), getegid().as_raw());
    let failure = |error| Error::Folder(folder.into(), error);
    let check_from = |lowest: &Path| {
        lowest.ancestors().try_for_each(|above| {
            let it = above.metadata().map_err(failure)?;
            // Many systems give each user a group of their own, and let it write to all their folders.
            let writers = it.mode() & if it.gid() == group { 0o002 } else { 0o022 };
            let is_sticky = it.mode() & 0o1000 != 0;
            let is_safe = [user, 0].contains(&it.uid()) && (writers == 0 || is_sticky);
            if is_safe { Ok(()) } else { Err(Error::NotPrivate(above.into())) }
        })
    };
    folder
        .ancestors()
        .find_map(|above| above.canonicalize().ok())
        .iter()
        .try_for_each(|it| check_from(it))?;
    fs::DirBuilder::new().mode(0o700).recursive(true).create(folder).map_err(failure)?;

    let real = folder.canonicalize().map_err(failure)?;
    check_from(&real)?;
    let it = real.metadata().map_err(failure)?;
    if it.uid() == user && it.mode() & 0o022 == 0 { Ok(real) } else { Err(Error::NotPrivate(real)) }
}
