//! An artificial player is an action that runs the first line of its script that applies.

use std::collections::HashMap;

use super::Translator;
use crate::diagram::{Activation, Kind};
use crate::expr::Expr;
use crate::formula;
use crate::model::{Slot, Stage, block, string};
use crate::script::{self, Line};

/// Each line is a level of nesting.
const MOST_LINES: usize = 100;

struct Player {
    node: usize,
    /// For each node that it fires, the action whose trigger does that.
    fingers: HashMap<usize, String>,
}

impl Translator<'_> {
    pub(super) fn write_player(&mut self, node: usize, script: &str) {
        let (name, slot, mut player) =
            (self.name(node), Slot::Node(node), Player { node, fingers: HashMap::new() });
        self.model.quote(slot, "Script", script);
        self.model.note(slot, "it decides after a step, and what it fires acts in the next");
        let (mut branches, mut is_settled) = (Vec::new(), false);
        for line in script::lines(script) {
            let branch = match is_settled || branches.len() == MOST_LINES {
                true => Err("it is never reached, or there are too many before it".into()),
                false => self.branch(&mut player, &line),
            };
            match branch {
                Ok(branch) => {
                    is_settled = line.condition.is_none();
                    branches.push(branch);
                }
                Err(why) => self.model.note(slot, &format!("the line `{}` is left out, as {why}", line.text)),
            }
        }
        let commands = match &branches[..] {
            [] => Vec::new(),
            [(None, commands)] => commands.clone(),
            _ => {
                let blocks = branches.iter().map(|(test, commands)| {
                    block(&test.as_ref().map_or(String::new(), |test| format!("if {test}")), commands)
                        .trim()
                        .to_owned()
                });
                vec![blocks.collect::<Vec<_>>().join(" else ")]
            }
        };
        let when = self.diagram.nodes[node].activation.word();
        self.model
            .write(Slot::Action(Stage::Players, node), block(&format!("{when}action {name}"), &commands));
        self.model.place(&name, self.diagram.nodes[node].centre, false);
    }

    fn branch(
        &mut self,
        player: &mut Player,
        line: &Line<'_>,
    ) -> Result<(Option<Expr>, Vec<String>), String> {
        let test = line.condition.map(|text| self.script_condition(text)).transpose()?;
        let node = player.node;
        if line.command == "stopDiagram" {
            let (stopped, end) = (self.declare_helper(node, "stopped", "pool"), self.names.fresh("stop"));
            let message = string(&line.arguments.join(", "));
            self.model.write(Slot::End(node), format!("end {end} : {stopped} > 0 {message}"));
            return Ok((test, vec![format!("set {stopped} = 1")]));
        }
        if !matches!(
            line.command,
            "fire" | "fireAll" | "fireRandom" | "fireSequence" | "increase" | "decrease" | "endTurn"
        ) {
            return Err("there is no such command here".into());
        }
        let mut commands = Vec::new();
        for &caption in &line.arguments {
            let &target =
                self.wiring.captions.get(caption).ok_or_else(|| format!("no node is called `{caption}`"))?;
            commands.push(format!("do {}", self.finger(player, target, line.command)?));
        }
        if line.command == "fireAll" && commands.is_empty() {
            let nodes = self.diagram.nodes.iter().enumerate();
            for (target, _) in nodes.filter(|(_, it)| it.activation == Activation::Interactive) {
                commands
                    .extend(self.finger(player, target, "fire").ok().map(|finger| format!("do {finger}")));
            }
        }
        let (count, which) = (commands.len() as f64, self.names.local("which"));
        let mut first = match line.command {
            _ if commands.len() < 2 => return Ok((test, commands)),
            "fireRandom" => vec![format!("let {which} = roll(1, {count})")],
            "fireSequence" => {
                let last = self.declare_helper(node, "sequence", "pool");
                vec![format!("let {which} = mod({last}, {count}) + 1"), format!("set {last} = {which}")]
            }
            _ => return Ok((test, commands)),
        };
        first.extend(
            commands.into_iter().zip(1..).map(|(it, place)| block(&format!("if {which} == {place}"), &[it])),
        );
        Ok((test, first))
    }

    fn script_condition(&self, text: &str) -> Result<Expr, String> {
        let variable = |name: &str| match self.wiring.captions.get(name) {
            Some(&node) => self.values[node].clone(),
            None if name == "random" => Some(Expr::uniform()),
            None => (name == "steps").then(|| Expr::word("now", 0.0)),
        };
        let formula = formula::read(text, &variable)?;
        match formula.unknown.first() {
            Some(name) => Err(format!("`{name}` has no value")),
            None => Ok(formula.value),
        }
    }

    /// The action that does a command to a node.
    fn finger(&mut self, player: &mut Player, target: usize, command: &str) -> Result<String, String> {
        let body = &self.plan.bodies[target];
        match (self.kind(target), command) {
            (Kind::Dial { .. }, "increase") => return Ok(body.buttons[0].clone()),
            (Kind::Dial { .. }, "decrease") => return Ok(body.buttons[1].clone()),
            (Kind::Dial { .. } | Kind::Register { .. } | Kind::End, _) | (_, "increase" | "decrease") => {
                return Err(format!("that cannot be done to `{}`", body.name));
            }
            _ => {}
        }
        if !player.fingers.contains_key(&target) {
            let lead = body.lead.clone();
            let finger = self.helper(player.node, &format!("fires_{}", self.name(target)));
            self.model.write(Slot::Node(player.node), block(&format!("action {finger}"), &[]));
            self.model.write(Slot::Control(player.node), format!("{finger} .*.> {lead}"));
            player.fingers.insert(target, finger);
        }
        Ok(player.fingers[&target].clone())
    }
}
