//! What is compared: each player, with each combination of swept values.

use std::collections::HashSet;
use std::rc::Rc;

use anyhow::{Result, ensure};
use micromach::Program;
use micromach_balance::{Milestone, Scenario, Script, Setup, Sweep, Tuning};

use super::Arguments;
use crate::messages;
use crate::players::PlayerName;

#[derive(Clone)]
pub struct Variant {
    pub player: PlayerName,
    /// With the milestones, and with the player's rules.
    model: Program,
    script: Rc<Script>,
    /// One for each sweep.
    pub swept: Vec<Tuning>,
}

/// The last sweep varies fastest. Each variant is checked here, so that none fails after a long wait.
pub fn all(model: &Program, arguments: &Arguments) -> Result<Vec<Variant>> {
    let mut names: HashSet<_> = arguments.tune.iter().map(|tuning| &tuning.name).collect();
    let mut count = arguments.players.len();
    for Sweep { name, tunings } in &arguments.sweeps {
        ensure!(names.insert(name), "`{name}` is swept, and swept or tuned again");
        count = count.saturating_mul(tunings.len());
    }
    let most = Sweep::MOST_VALUES;
    ensure!(count <= most, "the players and sweeps make {count} combinations; the limit is {most}");

    let (model, mut variants) = (Milestone::attach_all(&arguments.milestones, model)?, Vec::new());
    for player in &arguments.players {
        let script = player.script()?;
        if let Some(late) = script.cues().iter().find(|cue| cue.step > arguments.steps) {
            let (place, last) = (&late.place, arguments.steps);
            messages::warning(format_args!("actions left out, from {place} on: the last step is {last}"));
        }
        let model = player.prepare(&model)?;
        variants.push(Variant { player: player.clone(), model, script: script.into(), swept: Vec::new() });
    }
    for sweep in &arguments.sweeps {
        variants =
            variants.iter().flat_map(|it| sweep.tunings.iter().map(|tuning| it.with(tuning))).collect();
    }
    variants.iter().skip(1).try_for_each(|variant| variant.scenario(arguments).map(drop))?;
    Ok(variants)
}

impl Variant {
    fn with(&self, tuning: &Tuning) -> Self {
        let mut variant = self.clone();
        variant.swept.push(tuning.clone());
        variant
    }

    pub fn scenario(&self, arguments: &Arguments) -> Result<Scenario> {
        let setup = Setup::new(&self.model, &[&arguments.tune[..], &self.swept].concat(), &arguments.watch)?;
        let player = self.player.player(&setup.program, arguments.flags.press)?;
        Ok(Scenario::new(setup, player, Script::clone(&self.script))?)
    }
}
