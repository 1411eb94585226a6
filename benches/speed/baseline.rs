//! The scenes as programs in C and Lua. Each takes a number of steps, and prints the last state.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use micromach::{Node, Source, World};

use crate::timed;

pub struct Baseline(Vec<PathBuf>);

pub fn scene(name: &str, extension: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("scenes").join(name).with_extension(extension)
}

impl Baseline {
    pub fn c(name: &str) -> Self {
        let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name.replace('/', "-"));
        let built =
            Command::new("gcc").arg("-O2").arg(scene(name, "c")).arg("-o").arg(&program).arg("-lm").status();
        assert!(built.is_ok_and(|status| status.success()), "the baselines need gcc");
        Self(vec![program])
    }

    /// `None` if the interpreter is not installed.
    pub fn lua(interpreter: &str, name: &str) -> Option<Self> {
        Command::new(interpreter)
            .arg("-v")
            .output()
            .ok()
            .map(|_| Self(vec![interpreter.into(), scene(name, "lua")]))
    }

    /// The time of its steps, without that of starting and stopping.
    pub fn time(&self, steps: u64, more: &[u64]) -> Duration {
        let overhead = (0..3).map(|_| timed(|| _ = self.run(0, more))).min().unwrap_or_default();
        timed(|| _ = self.run(steps, more)).saturating_sub(overhead)
    }

    /// A ratio means something only if both sides compute the same.
    pub fn assert_agrees(&self, mut world: World, steps: u64, more: &[u64]) {
        (0..steps).for_each(|_| world.step().unwrap());
        let output = self.run(steps, more);
        let (names, values) = output.trim().split_once('\n').expect("a header and a row");
        assert_eq!(names.split(',').count(), values.split(',').count(), "the row does not fit its header");
        let columns = || names.split(',').zip(values.split(',')).enumerate().skip(1);
        let lets: String =
            columns().map(|(place, (name, _))| format!("let shown{place} = {name}\n")).collect();
        world.reload(&world.program().amend(&[Source::new("shown.mm", &lets)]).unwrap()).unwrap();
        for (place, (name, value)) in columns() {
            let shown = Node::from_path(&format!("shown{place}"));
            let (whole, real) = (world.get(shown).unwrap(), world.get_real(shown).unwrap());
            let agrees = match (value.parse::<i64>(), value.parse::<f64>().unwrap()) {
                (Ok(theirs), rounded) => whole == theirs && real == rounded,
                // The C rounds its real amounts in another order.
                (Err(_), theirs) => (real - theirs).abs() <= 1e-9 * theirs.abs(),
            };
            assert!(agrees, "{name} is {real} ({whole} if whole) and not {value} after {steps} steps");
        }
    }

    fn run(&self, steps: u64, more: &[u64]) -> String {
        let numbers = [steps].into_iter().chain(more.iter().copied()).map(|number| number.to_string());
        let output = Command::new(&self.0[0]).args(&self.0[1..]).args(numbers).output().unwrap();
        assert!(output.status.success(), "{:?} failed", self.0);
        String::from_utf8(output.stdout).unwrap()
    }
}
