//! The folder of built models.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use micromach::{Options, Policy, World};
use micromach_native::{Cache, Compiler, Error, Library};
use micromach_testkit::compile;
use tempfile::TempDir;

struct Home(TempDir);

impl Home {
    /// It has a compiler that notes each build.
    fn new() -> Self {
        let home = Self(TempDir::new().unwrap());
        let script = r#"[ "$1" = --version ] || echo >>"$0.log"; exec cc "$@""#;
        fs::write(home.0.path().join("cc"), script).unwrap();
        home
    }

    fn folder(&self) -> PathBuf {
        self.0.path().join("micromach/native")
    }

    fn entries(&self) -> Vec<PathBuf> {
        fs::read_dir(self.folder()).unwrap().map(|entry| entry.unwrap().path()).collect()
    }

    fn builds(&self) -> usize {
        fs::read(self.0.path().join("cc.log")).unwrap().len()
    }

    fn load(&self, rate: u32, flags: &str) {
        let program = compile(&format!("auto source s  pool a  s -{rate}-> a"));
        let compiler =
            Compiler::new(&format!("sh {}/cc", self.0.path().display())).unwrap().with_flags(flags);
        let (cache, source) =
            (Cache::within(self.0.path()).unwrap(), Library::source(&program, Some(Policy::Fair)));
        cache.load(&compiler, &source).unwrap().attach(&program).unwrap();
        assert!(World::new(&program, Options::default()).unwrap().is_native());
    }
}

fn age(path: &Path, hours: u64) {
    File::open(path).unwrap().set_modified(SystemTime::now() - Duration::from_secs(hours * 3600)).unwrap();
}

#[test]
fn only_another_text_or_compiler_is_built_again() {
    let home = Home::new();
    for (rate, flags, builds) in [(1, "-O0", 1), (1, "-O0", 1), (2, "-O0", 2), (1, "-O1", 3), (2, "-O0", 3)] {
        home.load(rate, flags);
        assert_eq!((home.builds(), home.entries().len()), (builds, builds));
    }
}

#[test]
fn builds_at_the_same_time_leave_one_entry() {
    let home = Home::new();
    std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(|| home.load(1, "-O0"))));
    assert_eq!(home.entries().len(), 1);
}

#[test]
fn a_damaged_entry_is_built_again() {
    let home = Home::new();
    home.load(1, "-O0");
    let file = home.entries()[0].join("model").with_extension(std::env::consts::DLL_EXTENSION);
    let bytes = fs::read(&file).unwrap();
    // The file that is loaded must stay whole.
    fs::remove_file(&file).unwrap();
    fs::write(&file, &bytes[..bytes.len() / 3]).unwrap();
    (0..2).for_each(|_| home.load(1, "-O0"));
    assert_eq!(home.builds(), 2);
}

#[test]
fn what_was_used_least_lately_or_abandoned_gives_way() {
    let home = Home::new();
    home.load(1, "-O0");
    let used = home.entries().remove(0);
    age(&used.join("checksum"), 9000);
    for hours in 1..=1100 {
        let entry = home.folder().join(hours.to_string());
        fs::create_dir(&entry).and_then(|()| fs::write(entry.join("checksum"), "")).unwrap();
        age(&entry.join("checksum"), hours);
    }
    for (draft, hours) in [("under way", 1), ("abandoned", 30)] {
        fs::create_dir(home.folder().join(draft)).unwrap();
        age(&home.folder().join(draft), hours);
    }
    [1, 2].into_iter().for_each(|rate| home.load(rate, "-O0"));
    let is_kept =
        ["1", "1000", "under way", "1050", "abandoned"].map(|name| home.folder().join(name).exists());
    assert_eq!((used.exists(), is_kept), (true, [true, true, true, false, false]));
}

#[test]
fn it_is_private() {
    let home = Home::new();
    Cache::within(home.0.path()).unwrap();
    for folder in [home.folder(), home.0.path().join("micromach")] {
        assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);
        allow(&folder, 0o777);
        assert_refuses(home.0.path(), &folder);
        allow(&folder, 0o700);
    }
    allow(&home.folder(), 0o1777);
    assert_refuses(home.0.path(), &home.folder());
}

#[test]
fn nobody_else_may_be_able_to_replace_it() {
    let home = Home::new();
    let (shared, link) = (home.0.path().join("shared"), home.0.path().join("link"));
    fs::create_dir_all(shared.join("caches")).unwrap();
    std::os::unix::fs::symlink(shared.join("caches"), &link).unwrap();
    allow(&shared, 0o777);
    assert_refuses(&shared.join("caches"), &shared);
    assert_refuses(&link, &shared);
    assert!(!link.join("micromach").exists());

    // The first is as `/tmp` is, and the second is what a umask of 002 makes.
    for mode in [0o1777, 0o775] {
        allow(&shared, mode);
        Cache::within(&link).unwrap();
    }
}

fn allow(folder: &Path, mode: u32) {
    fs::set_permissions(folder, Permissions::from_mode(mode)).unwrap();
}

fn assert_refuses(caches: &Path, open: &Path) {
    let outcome = Cache::within(caches);
    assert!(
        matches!(&outcome, Err(Error::NotPrivate(it)) if *it == open.canonicalize().unwrap()),
        "{outcome:?}"
    );
}
