//! A gate whose conditions are more than weights is a pool that an action empties.

use super::plan::Lane;
use super::{Translator, shares};
use crate::diagram::Luck;
use crate::expr::{Comparison, Expr};
use crate::label::{Share, Test};
use crate::model::{Slot, Stage, arrow, block};

/// For how many resources a die is thrown in one step.
const MOST_THROWS: u32 = 50;

impl Translator<'_> {
    /// Gives each output a copy of every resource that meets its condition, and returns the action that does.
    pub(super) fn write_tests(
        &mut self,
        node: usize,
        lane: &Lane,
        luck: Option<Luck>,
        shares: Vec<(usize, Share)>,
        turn: usize,
    ) -> String {
        let mut tests: Vec<(usize, Option<Test>)> = Vec::new();
        for (link, share) in shares {
            if matches!(share, Share::Weight(_)) {
                self.note_link(link, "beside conditions, a number is taken for `==` that number");
            }
            tests.push((link, shares::as_test(share).map(|test| self.modified_test(link, test))));
        }
        let (held, rolled) = (Expr::node(&lane.name, 0.0), Expr::word(&self.names.local("rolled"), 0.0));
        let arrived = Expr::word(&self.names.local("arrived"), 0.0);
        let count = |test: &Test| {
            if luck.is_some() { test.of(rolled.clone()) } else { shares::ranks(test, &arrived) }
        };
        let met = Expr::sum(tests.iter().filter_map(|(_, test)| test.as_ref().map(count)));
        let (unmet, mut commands) = (Expr::word(&self.names.local("unmet"), 0.0), Vec::new());
        if tests.iter().any(|(_, test)| test.is_none()) {
            let all = if luck.is_some() { 1.0.into() } else { arrived.clone() };
            commands.push(format!("let {unmet} = {}", all - met));
        }
        for (link, test) in tests {
            let count = test.as_ref().map_or(unmet.clone(), count).only_if(self.is_open(link));
            if self.diagram.links[link].is_flow {
                commands.extend(self.deliver(link, lane.colours, &count));
            } else {
                let picks = self.helper(node, "picks");
                self.model.write(Slot::Flow(link), block(&format!("action {picks}"), &[]));
                self.write_trigger(&picks, link);
                commands.push(block(
                    &format!("if {}", count.compare(Comparison::Greater, 0.0)),
                    &[format!("do {picks}")],
                ));
            }
        }
        let mut all = vec![format!("require {held} > 0"), format!("let {arrived} = {held}")];
        match luck {
            Some(luck) => {
                let note =
                    format!("it throws for at most {MOST_THROWS} resources a step, and the others wait");
                self.model.note(Slot::Node(node), &note);
                let die = format!("let {rolled} = {}", self.die(node, luck));
                commands.splice(0..0, [arrow(&lane.name, &1.0.into(), "drain"), die]);
                let throw = self.names.local("draw");
                let once = block(&format!("if {arrived} >= {throw}"), &commands);
                all.push(block(&format!("for {throw} in 1..{MOST_THROWS}"), &[once]));
            }
            None => all.extend(commands.into_iter().chain([arrow(&lane.name, &arrived, "drain")])),
        }
        let action = self.helper(node, "sorts");
        self.model
            .write(Slot::Action(Stage::Deliveries, turn), block(&format!("auto action {action}"), &all));
        action
    }
}
