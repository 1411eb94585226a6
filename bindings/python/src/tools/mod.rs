//! `balance`, `tune` and `verify`. `_tools.py` checks their numbers, and passes their options as dicts.

mod arrays;
pub mod balance;
pub mod tune;
pub mod verify;

use std::fmt::Display;
use std::num::NonZero;
use std::str::FromStr;
use std::sync::atomic::AtomicBool;

use micromach_balance::{Press, Study};
use micromach_tasks::words::{self, Wording};
use pyo3::prelude::*;

use crate::errors::{self, ArgumentError, choose, guard};
use crate::{signals, world};

/// The options that say how many runs are played.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct StudyOptions {
    runs: u64,
    steps: u64,
    seed: u64,
    policy: String,
    press: String,
    threads: Option<NonZero<usize>>,
    memory_budget: Option<u64>,
}

impl StudyOptions {
    fn study(&self) -> PyResult<Study> {
        let mut study = Study::new(self.runs, self.steps);
        study.options = study.options.seed(self.seed).policy(world::policy(&self.policy)?);
        study.options.memory_budget = self.memory_budget.unwrap_or(study.options.memory_budget);
        study.threads = self.threads.unwrap_or(study.threads);
        Ok(study)
    }

    fn press(&self) -> PyResult<Press> {
        choose("press", &self.press, &[Press::Fire, Press::Activate], words::press)
    }
}

fn parse<T: FromStr<Err: Display>>(option: &str, text: &str) -> PyResult<T> {
    let refuse = |error| ArgumentError::new_err(format!("{}: {error}", Wording::Keywords.text(option, text)));
    guard(|| text.parse().map_err(refuse))
}

fn parse_all<T: FromStr<Err: Display>>(option: &str, texts: &[String]) -> PyResult<Vec<T>> {
    texts.iter().map(|text| parse(option, text)).collect()
}

fn run<T: Send + 'static>(
    py: Python<'_>,
    stop: &AtomicBool,
    tool: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
) -> PyResult<T> {
    signals::in_background(py, stop, tool)?.map_err(|error| errors::of_tool(py, &error))
}
