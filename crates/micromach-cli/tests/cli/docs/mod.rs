//! Runs the examples in `README.md` and every page under `docs/`. A new page needs no registration.
//!
//! A page's blocks run from top to bottom in a temporary folder of its own, which starts with copies of
//! `examples/`, `docs/` and `benches/`. The words after a block's opening fence say what is checked:
//!
//! | after the fence | what is checked |
//! |---|---|
//! | `mm` | it compiles, with the files and tables that earlier blocks wrote |
//! | `mm error` | it does not compile |
//! | `mm file=NAME`, `mm append=NAME` | it is written to that file, or added to it, and the file compiles |
//! | any other language with `file=NAME` | nothing, but it is written for later commands |
//! | `console` | each `$ COMMAND` prints what follows it, on both streams; a line `...` stands for any lines |
//! | anything else | nothing: `text` is for fragments of models, and `sh` for commands that are slow or never end |
//!
//! A `console` command starts with `micromach`, `cat`, `echo` or `head`, and `echo $?` shows the last exit code.
//! It runs in a debug build, so keep it small.

mod markdown;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use markdown::{Block, blocks, commands, matches};
use tempfile::TempDir;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const COPIED: [&str; 3] = ["examples", "docs", "benches"];
/// Only so that a command that never ends fails the test instead of hanging it.
const PATIENCE: Duration = Duration::from_secs(200);

#[test]
fn every_example_in_the_docs_holds() {
    let root = Path::new(ROOT);
    let mut pages = files(&root.join("docs"));
    pages.extend(Some(root.join("README.md")).filter(|readme| readme.exists()));
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    assert!(pages.len() >= 2, "the pages were not found");

    let mut failures = Vec::new();
    for page in pages {
        let name = page.strip_prefix(root).unwrap().display();
        let of_page = check_page(&fs::read_to_string(&page).unwrap());
        failures.extend(of_page.iter().map(|failure| format!("{name}:{failure}")));
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n\n"));
}

#[test]
fn a_wrong_example_is_caught() {
    let failures = |page: &str| check_page(page).len();
    let model = "```mm file=a.mm\npool a at 3\n```\n";
    let run = "```console\n$ micromach run a.mm --steps 1 --format csv\n";

    assert_eq!(failures("```mm\npool\n```"), 1);
    assert_eq!(failures("```mm error\npool a\n```"), 1);
    assert_eq!(failures(&format!("{model}```mm append=a.mm\npool a\n```")), 1);
    assert_eq!(failures(&format!("{model}{run}step,a\n0,3\n1,3\n```")), 0);
    assert_eq!(failures(&format!("{model}{run}...\n1,3\n```")), 0);
    assert_eq!(failures(&format!("{model}{run}...\n1,4\n```")), 1);
    assert_eq!(failures(&format!("{model}{run}step,a\n```")), 1);
    assert_eq!(failures("```console\nmicromach --version\n```"), 1);
    assert_eq!(failures("```console\n$ cargo build\n```"), 1);
}

fn check_page(page: &str) -> Vec<String> {
    let folder = TempDir::new().unwrap();
    for file in COPIED.iter().flat_map(|name| files(&Path::new(ROOT).join(name))) {
        let copy = folder.path().join(file.strip_prefix(ROOT).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(file, copy).unwrap();
    }
    let check = |block: &Block| Some(format!("{}: {}", block.line, check_block(block, folder.path()).err()?));
    blocks(page).iter().filter_map(check).collect()
}

fn check_block(block: &Block, folder: &Path) -> Result<(), String> {
    let mut text = block.text.clone();
    if let Some(name) = block.attribute("append") {
        let earlier = fs::read_to_string(folder.join(name)).map_err(|error| format!("{name}: {error}"))?;
        text = format!("{earlier}\n{text}");
    }
    if let Some(name) = block.attribute("file").or(block.attribute("append")) {
        fs::write(folder.join(name), &text).unwrap();
    }
    match block.language() {
        "mm" => {
            fs::write(folder.join(".block.mm"), &text).unwrap();
            match (shell("micromach check .block.mm", folder)?, block.attribute("error")) {
                ((0, _), None) | ((2, _), Some(_)) => Ok(()),
                ((0, _), Some(_)) => Err("this model should have an error".into()),
                ((_, printed), _) => Err(printed),
            }
        }
        "console" => check_console(&text, folder),
        _ => Ok(()),
    }
}

fn check_console(text: &str, folder: &Path) -> Result<(), String> {
    let mut last_code = 0;
    for (command, expected) in commands(text)? {
        if !["micromach ", "cat ", "echo ", "head "].iter().any(|start| command.starts_with(start)) {
            return Err(format!("`{command}` is not run by this test: show it in an `sh` block"));
        }
        // The first part lets a page show `echo $?`.
        let (code, printed) = shell(&format!("(exit {last_code}); {command}"), folder)?;
        if !matches(&expected, &printed.trim_end().lines().collect::<Vec<_>>()) {
            return Err(format!(
                "`{command}` prints:\n{printed}\nbut the page has:\n{}",
                expected.join("\n")
            ));
        }
        last_code = code;
    }
    Ok(())
}

fn shell(command: &str, folder: &Path) -> Result<(i32, String), String> {
    let binaries = Path::new(env!("CARGO_BIN_EXE_micromach")).parent().unwrap().to_owned();
    let path = std::env::var_os("PATH").unwrap_or_default();
    let path = std::env::join_paths([binaries].into_iter().chain(std::env::split_paths(&path))).unwrap();
    // One file for both streams keeps the order that a terminal would show.
    let log = folder.join(".printed");
    let printed = File::create(&log).unwrap();
    let mut child = Command::new("sh")
        .args(["-c", command])
        .current_dir(folder)
        .env("PATH", path)
        .env("NO_COLOR", "1")
        .env("XDG_CACHE_HOME", folder.join(".cache"))
        .stdin(Stdio::null())
        .stdout(printed.try_clone().unwrap())
        .stderr(printed)
        .spawn()
        .unwrap();

    let started = Instant::now();
    while child.try_wait().unwrap().is_none() && started.elapsed() < PATIENCE {
        std::thread::sleep(Duration::from_millis(2));
    }
    child.kill().unwrap();
    let code = child.wait().unwrap().code().ok_or(format!("`{command}` does not end"))?;
    Ok((code, fs::read_to_string(log).unwrap()))
}

/// The files in a folder and below it, without build output. A folder that is missing has none.
fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| !path.ends_with("target"));
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}
