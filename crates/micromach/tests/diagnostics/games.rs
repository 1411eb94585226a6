//! Whole games compile, and draw no warning.

use std::fs;
use std::path::Path;

use micromach::Source;

use crate::diagnose_all;

#[test]
fn the_four_games_have_no_diagnostics() {
    for game in ["battle", "clicker", "factory", "live"] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../benches/scenes").join(game);
        let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        let paths = paths.filter(|path| path.extension().is_some_and(|it| it == "mm" || it == "csv"));
        let files: Vec<_> = paths.map(|path| (path.display().to_string(), fs::read(path).unwrap())).collect();
        assert!(files.len() > 1, "{game}");
        let sources: Vec<_> = files.iter().map(|(name, bytes)| Source::new(name, bytes)).collect();
        assert_eq!(diagnose_all(&sources), [], "{game}");
    }
}
