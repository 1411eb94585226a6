//! The values of `--player` and `--press`, which `run` and `balance` share.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result};
use micromach::Program;
use micromach_balance::{Player, Press, Script};

use crate::input;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum PlayerName {
    #[default]
    Idle,
    Random,
    Priority(Vec<String>),
    Script(PathBuf),
}

#[derive(clap::ValueEnum, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PressName {
    /// Just before the step, as games do
    #[default]
    Fire,
    /// For the step
    Activate,
}

impl From<PressName> for Press {
    fn from(name: PressName) -> Self {
        match name {
            PressName::Fire => Self::Fire,
            PressName::Activate => Self::Activate,
        }
    }
}

impl PlayerName {
    /// Who chooses before each step. A script player chooses nothing: it follows [`Self::script`].
    pub fn player(&self, program: &Program, press: PressName) -> Result<Player> {
        let player = match self {
            Self::Idle | Self::Script(_) => Player::idle(),
            Self::Random => Player::random(program),
            Self::Priority(paths) => {
                Player::priority(program, paths).with_context(|| format!("--player {self}"))?
            }
        };
        Ok(player.pressing(press.into()))
    }

    pub fn script(&self) -> Result<Script> {
        if let Self::Script(path) = self { read_script(path) } else { Ok(Script::default()) }
    }
}

pub fn read_script(path: &Path) -> Result<Script> {
    Ok(Script::parse(&input::name(path), &input::read_text(path)?)?)
}

impl FromStr for PlayerName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once(':').unwrap_or((text, "")) {
            ("idle", "") => Ok(Self::Idle),
            ("random", "") => Ok(Self::Random),
            ("priority", list) if calls(list).all(|call| !call.is_empty()) => {
                Ok(Self::Priority(calls(list).map(Into::into).collect()))
            }
            ("script", file) if !file.is_empty() => Ok(Self::Script(file.into())),
            _ => Err("a player is `idle`, `random`, `priority:A,B` or `script:FILE`"),
        }
    }
}

/// Splits a list at the commas that are not between an action's arguments.
fn calls(list: &str) -> impl Iterator<Item = &str> {
    let mut is_inside = false;
    let parts = list.split(move |it| {
        is_inside = it == '(' || is_inside && it != ')';
        it == ',' && !is_inside
    });
    parts.map(str::trim)
}

impl fmt::Display for PlayerName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Idle => out.write_str("idle"),
            Self::Random => out.write_str("random"),
            Self::Priority(paths) => write!(out, "priority:{}", paths.join(",")),
            Self::Script(file) => write!(out, "script:{}", file.display()),
        }
    }
}
