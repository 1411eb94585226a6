//! What is compared: each player, with each combination of swept values.

use std::collections::HashSet;
use std::rc::Rc;

use anyhow::{Result, ensure};
use micromach::Program;
use micromach_balance::{Milestone, Scenario, Script, Setup, Sweep, Tuning};

use super::Request;
use crate::players::PlayerName;

/// One player, with one value of each sweep.
#[derive(Clone)]
pub struct Variant {
    /// Who plays.
    pub player: PlayerName,
    /// With the milestones, and with the player's rules.
    model: Program,
    script: Rc<Script>,
    /// One for each sweep.
    pub swept: Vec<Tuning>,
}

impl Request {
    /// The last sweep varies fastest. Each variant is checked here, so that none fails after a long wait.
    pub fn variants(&self, model: &Program, mut warn: impl FnMut(String)) -> Result<Vec<Variant>> {
        let mut names: HashSet<_> = self.tune.iter().map(|tuning| &tuning.name).collect();
        let mut count = self.players.len();
        for Sweep { name, tunings } in &self.sweeps {
            ensure!(names.insert(name), "`{name}` is swept, so it cannot be swept or tuned again");
            count = count.saturating_mul(tunings.len());
        }
        let most = Sweep::MOST_VALUES;
        ensure!(count <= most, "the players and sweeps make {count} combinations; the limit is {most}");

        let (model, mut variants) = (Milestone::attach_all(&self.milestones, model)?, Vec::new());
        for player in &self.players {
            let script = player.script()?;
            if let Some(late) = script.cues().iter().find(|cue| cue.step > self.study.steps) {
                let (place, last) = (&late.place, self.study.steps);
                warn(format!("actions left out, from {place} on: the last step is {last}"));
            }
            let model = player.prepare(&model)?;
            variants.push(Variant {
                player: player.clone(),
                model,
                script: script.into(),
                swept: Vec::new(),
            });
        }
        for sweep in &self.sweeps {
            variants =
                variants.iter().flat_map(|it| sweep.tunings.iter().map(|tuning| it.with(tuning))).collect();
        }
        variants.iter().skip(1).try_for_each(|variant| variant.scenario(self).map(drop))?;
        Ok(variants)
    }
}

impl Variant {
    fn with(&self, tuning: &Tuning) -> Self {
        let mut variant = self.clone();
        variant.swept.push(tuning.clone());
        variant
    }

    /// Compiles it.
    pub fn scenario(&self, request: &Request) -> Result<Scenario> {
        let setup = Setup::new(&self.model, &[&request.tune[..], &self.swept].concat(), &request.watch)?;
        let player = self.player.player(&setup.program, request.press, request.wording)?;
        Ok(Scenario::new(setup, player, Script::clone(&self.script))?)
    }
}
