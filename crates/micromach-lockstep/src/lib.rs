//! Plays the examples by a fixed script, to show that every platform reaches the same state.
//!
//! A run can be a relay: one platform plays some steps and hands a *baton* to the next. The baton
//! holds the number of steps so far, and for each scene its program's fingerprint and a save.

#[cfg(feature = "native")]
mod native;
mod script;
#[cfg(target_arch = "wasm32")]
mod wasm;

use std::error::Error;
use std::fmt::Write;

use micromach::{Options, Program, Source, World};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The name and text of each model that is played.
pub const SCENES: &[(&str, &str)] = &[
    ("arithmetic", include_str!("../arithmetic.mm")),
    ("birds", include_str!("../../../examples/birds.mm")),
    ("chess", include_str!("../../../examples/chess.mm")),
    ("gamblers_ruin", include_str!("../../../examples/gamblers_ruin.mm")),
    ("guild", include_str!("../guild.mm")),
    ("idle", include_str!("../../../examples/idle.mm")),
    ("lightbot", include_str!("../../../examples/lightbot.mm")),
    ("mud", include_str!("../../../examples/mud.mm")),
    ("nim", include_str!("../../../examples/nim.mm")),
    ("pacman", include_str!("../../../examples/pacman.mm")),
    ("rpg_shop", include_str!("../../../examples/rpg_shop.mm")),
    ("simwar", include_str!("../../../examples/simwar.mm")),
    ("simwar_duel", include_str!("../../../examples/simwar_duel.mm")),
    ("tic_tac_toe", include_str!("../../../examples/tic_tac_toe.mm")),
    ("tower_defence", include_str!("../../../examples/tower_defence.mm")),
];

/// The name and text of each table that a scene uses.
const TABLES: &[(&str, &str)] = &[("guild.csv", include_str!("../guild.csv"))];

const SEED: u64 = 2013;

/// A world for each scene, all after the same number of steps.
#[derive(Debug)]
pub struct Relay {
    steps: u64,
    worlds: Vec<World>,
}

impl Relay {
    /// Takes over from a baton, or starts if that is empty.
    ///
    /// # Errors
    /// If the baton is damaged, or its fingerprints are not those of this platform.
    pub fn resume(mut baton: &[u8]) -> Result<Self> {
        let is_start = baton.is_empty();
        let steps = if is_start { 0 } else { take_word(&mut baton)? };
        let worlds = SCENES.iter().map(|&(name, text)| {
            let sources = [(name, text)].into_iter().chain(TABLES.iter().copied());
            let program =
                Program::compile(&sources.map(|(name, text)| Source::new(name, text)).collect::<Vec<_>>())?;
            if is_start {
                return Ok(World::new(&program, Options::default().seed(SEED).event_capacity(0))?);
            }
            if take_word(&mut baton)? != program.fingerprint() {
                return Err(format!("{name} has another fingerprint here").into());
            }
            let length = usize::try_from(take_word(&mut baton)?)?;
            Ok(World::from_save(&program, take(&mut baton, length)?, 0)?.0)
        });
        #[cfg(feature = "native")]
        let worlds = worlds.map(|world: Result<World>| native::attach(world?));
        Ok(Self { steps, worlds: worlds.collect::<Result<_>>()? })
    }

    /// Plays every scene for so many more steps.
    ///
    /// # Errors
    /// If the system refuses memory.
    pub fn play(&mut self, steps: u64) -> Result<()> {
        for world in &mut self.worlds {
            (self.steps..self.steps + steps).try_for_each(|step| script::play(world, step))?;
        }
        self.steps += steps;
        Ok(())
    }

    /// What the next platform resumes from.
    ///
    /// # Errors
    /// If the system refuses memory.
    pub fn baton(&self) -> Result<Vec<u8>> {
        let mut baton = Vec::from(self.steps.to_le_bytes());
        for world in &self.worlds {
            let save = world.save()?;
            baton.extend(world.program().fingerprint().to_le_bytes());
            baton.extend((save.len() as u64).to_le_bytes());
            baton.extend(save);
        }
        Ok(baton)
    }

    /// The worlds, in the order of [`SCENES`].
    pub fn worlds(&self) -> &[World] {
        &self.worlds
    }

    /// A line for each scene, with its state hash.
    pub fn hashes(&self) -> String {
        let mut lines = String::new();
        for ((name, _), world) in SCENES.iter().zip(&self.worlds) {
            _ = writeln!(lines, "{:016x} {name}", world.state_hash());
        }
        lines
    }
}

fn take<'a>(baton: &mut &'a [u8], length: usize) -> Result<&'a [u8]> {
    Ok(baton.split_off(..length).ok_or("the baton is cut short")?)
}

fn take_word(baton: &mut &[u8]) -> Result<u64> {
    Ok(u64::from_le_bytes(take(baton, size_of::<u64>())?.try_into()?))
}
