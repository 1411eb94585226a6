//! The players that an option can name.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use micromach::Program;
use micromach_balance::{Persona, Player, Press, Script};

use crate::files;
use crate::words::Wording;

/// Who works the `user` nodes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum PlayerName {
    /// Nobody.
    #[default]
    Idle,
    /// One who presses any button that can be pressed.
    Random,
    /// One who presses the first of these that can be.
    Priority(Vec<String>),
    /// One who follows the script in this file.
    Script(PathBuf),
    /// The persona in this file.
    Rules(PathBuf),
}

impl PlayerName {
    /// The model as this player needs it: with its rules, if it is a persona. It is tuned and watched afterwards.
    pub fn prepare(&self, model: &Program) -> Result<Program> {
        self.persona()?.map_or_else(|| Ok(model.clone()), |persona| Ok(persona.attach(model)?))
    }

    /// Its rules, if it has any.
    pub fn persona(&self) -> Result<Option<Persona>> {
        let Self::Rules(path) = self else { return Ok(None) };
        Ok(Some(Persona::new(files::name(path), files::read(path, files::MODEL_BYTES)?)))
    }

    /// Refuses an output that would replace this player's file.
    pub fn check_spared_by(&self, output: &Path) -> Result<()> {
        let (Self::Script(file) | Self::Rules(file)) = self else { return Ok(()) };
        let is_same = |it: PathBuf| file.canonicalize().is_ok_and(|file| file == it);
        let is_lost = output.is_file() && output.canonicalize().is_ok_and(is_same);
        ensure!(!is_lost, "cannot write `{}`: it is the player", output.display());
        Ok(())
    }

    /// Who chooses before each step, in a program that is prepared. A script player chooses nothing: it follows [`Self::script`].
    pub fn player(&self, program: &Program, press: Press, wording: Wording) -> Result<Player> {
        let player = match self {
            Self::Idle | Self::Script(_) => Player::idle(),
            Self::Rules(_) => Player::rules(program),
            Self::Random => Player::random(program),
            Self::Priority(paths) => {
                Player::priority(program, paths).with_context(|| wording.text("player", self))?
            }
        };
        Ok(player.pressing(press))
    }

    /// Its script, which may be empty.
    pub fn script(&self) -> Result<Script> {
        if let Self::Script(path) = self { read_script(path) } else { Ok(Script::default()) }
    }
}

/// Reads and parses a script.
pub fn read_script(path: &Path) -> Result<Script> {
    Ok(Script::parse(&files::name(path), &files::read_text(path)?)?)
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
            ("rules", file) if !file.is_empty() => Ok(Self::Rules(file.into())),
            _ => Err("a player is `idle`, `random`, `priority:A,B`, `script:FILE` or `rules:FILE`"),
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
            Self::Rules(file) => write!(out, "rules:{}", file.display()),
        }
    }
}
