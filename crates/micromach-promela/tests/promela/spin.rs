//! Runs SPIN on a Promela text.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use micromach::{Options, Program, World};
use micromach_explore::{Limits, replay};
use tempfile::TempDir;

/// In seconds, so that a search that never ends fails its test.
const PATIENCE: &str = "600";

/// A compiled verifier.
pub struct Pan {
    folder: TempDir,
    flags: Vec<String>,
}

impl Pan {
    /// `flags` go to both `spin` and the C compiler.
    pub fn build(promela: &str, flags: &[&str]) -> Self {
        let pan = Self {
            folder: TempDir::new().unwrap(),
            flags: flags.iter().map(|&flag| flag.to_owned()).collect(),
        };
        fs::write(pan.folder.path().join("model.pml"), promela).unwrap();
        pan.run("spin", &[flags, &["-a", "model.pml"]].concat());
        pan.compile("-O0");
        pan
    }

    fn compile(&self, optimisation: &str) {
        let mut arguments = vec![optimisation, "-w", "-DSAFETY", "-DMEMLIM=2000", "-o", "pan", "pan.c"];
        arguments.extend(self.flags.iter().map(String::as_str));
        self.run("cc", &arguments);
    }

    /// Searches every state, past any violation, and gives the different lines that were printed.
    pub fn search(&self) -> Result<BTreeSet<String>, String> {
        // Most searches take less time than optimising would.
        self.search_for("5").or_else(|_| {
            self.compile("-O2");
            self.search_for(PATIENCE)
        })
    }

    fn search_for(&self, seconds: &str) -> Result<BTreeSet<String>, String> {
        let mut command = self.command(seconds, "./pan", &["-c0", "-n", "-w20", "-m300000"]);
        let mut pan = command.stdout(Stdio::piped()).spawn().unwrap();
        let lines: BTreeSet<_> =
            BufReader::new(pan.stdout.take().unwrap()).lines().map(Result::unwrap).collect();
        let status = pan.wait().unwrap();
        let troubles = ["depth too small", "not completed", "invalid end state (", "amounts_fit"];
        match lines.iter().find(|line| troubles.iter().any(|trouble| line.contains(trouble))) {
            Some(trouble) => Err(trouble.clone()),
            None if status.success() => Ok(lines),
            None => Err(format!("pan failed or ran out of time: {status}")),
        }
    }

    /// Searches up to the first violation.
    pub fn report(&self) -> String {
        self.run("./pan", &["-n", "-w20", "-m300000"])
    }

    /// The MMT of the trail that a search has left.
    pub fn trail(&self, flags: &[&str]) -> String {
        let output = self.run("spin", &[flags, &["-t", "-T", "model.pml"]].concat());
        output.lines().filter(|line| line.contains("MM:")).flat_map(|line| [line, "\n"]).collect()
    }

    fn command(&self, seconds: &str, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new("timeout");
        command.args([seconds, program]).args(arguments).current_dir(self.folder.path());
        command
    }

    fn run(&self, program: &str, arguments: &[&str]) -> String {
        let output = self.command(PATIENCE, program, arguments).output().unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(output.status.success(), "{program} {arguments:?} failed:\n{text}");
        text
    }
}

/// The model allows the trail, which ends in a violation.
#[track_caller]
pub fn assert_replays(program: &Program, trail: &str) {
    let start = World::new(program, Options::default()).unwrap();
    let trace = replay(&start, trail, Limits::default()).unwrap_or_else(|error| panic!("{trail}{error:?}"));
    assert!(trail.contains("MM: violate ") && !trace.breaches.is_empty(), "{trail}");
}

/// Replaces each line of the trace by what `probe` gives for it, or by nothing.
pub fn with_probes(promela: &str, probe: impl Fn(&str) -> Option<String>) -> String {
    let rewrite = |line: &str| match line.trim_start().strip_prefix("printf(\"MM: ") {
        Some(rest) => probe(rest.split_once("\\n").unwrap().0).unwrap_or("skip;".into()) + "\n",
        None => format!("{line}\n"),
    };
    promela.lines().map(rewrite).collect()
}

/// A path as it is written in the names of variables.
pub fn identifier(path: &str) -> String {
    path.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")
}
