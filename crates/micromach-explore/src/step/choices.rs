//! The player's actions in one state.

use micromach::tooling::drive;
use micromach::tooling::graph::NodeId;
use micromach::tooling::reference::Mover;

use super::{Flow, Outcome, Stepper, Witness};
use crate::{Action, Actions, Limit, Member, Rules};

impl Stepper {
    /// Visits the transitions of a state that is not final, smaller actions first, and perhaps some twice.
    ///
    /// Unless `every_action` is asked for, one is left out if it is sure to do what a smaller one does.
    pub(crate) fn transitions<W: Witness>(
        &mut self,
        rules: Rules,
        every_action: bool,
        witness: &mut W,
        visit: &mut impl FnMut(Outcome<'_, W>) -> Flow,
    ) -> Result<(), Limit> {
        if self.outcomes(&Action::WAIT, false, witness, visit)?.is_break() || self.user_nodes().is_empty() {
            return Ok(());
        }
        let (mut users, is_one) = (self.users(), rules.actions == Actions::One);
        if (is_one || !every_action) && !self.setting.traits.reads_active {
            self.keep_those_that_may_act(&mut users)?;
        }
        let largest = if is_one { 1 } else { users.len() };
        let (mut chosen, mut action) = (Vec::new(), Action::WAIT);
        while next_subset(&mut chosen, users.len(), largest) {
            if let Action::Step(members) = &mut action {
                members.clear();
                members.extend(chosen.iter().map(|&index| users[index]));
            }
            if self.outcomes(&action, is_one, witness, visit)?.is_break() {
                return Ok(());
            }
        }
        if rules.fire { self.firings(witness, visit) } else { Ok(()) }
    }

    /// Visits the outcomes of every firing.
    pub(crate) fn firings<W: Witness>(
        &mut self,
        witness: &mut W,
        visit: &mut impl FnMut(Outcome<'_, W>) -> Flow,
    ) -> Result<(), Limit> {
        for member in self.users() {
            if self.outcomes(&Action::Fire(member), false, witness, visit)?.is_break() {
                break;
            }
        }
        Ok(())
    }

    fn user_nodes(&self) -> &[NodeId] {
        self.setting.piece(self.focus).map_or(&self.setting.traits.users, |piece| &piece.users)
    }

    /// Every `user` node in every instance, sorted.
    pub(crate) fn users(&self) -> Vec<Member> {
        let nodes = &self.setting.model().graph.nodes;
        let copies = |&node| self.here.rows(nodes[node].table).map(move |row| Member { node, row });
        self.user_nodes().iter().flat_map(copies).collect()
    }

    /// Leaves out those whose conditions are false, or that cannot pay.
    fn keep_those_that_may_act(&mut self, users: &mut Vec<Member>) -> Result<(), Limit> {
        self.rewind()?;
        self.is_world_here = false;
        let mut nobody = ();
        let (mut run, mut kept) = (self.begin_step(users, &mut nobody), Vec::new());
        for index in 0..run.space.turns.len() {
            let turn = run.space.turns[index];
            let Mover::Actor(actor) = turn.mover else { continue };
            let actor = &run.step.model.wiring.actors[actor];
            let member = Member { node: actor.node, row: turn.row };
            if !actor.delivers && users.binary_search(&member).is_ok() && !run.is_doomed(turn) {
                kept.push(member);
            }
        }
        drive::abandon(&mut self.world);
        kept.sort_unstable();
        *users = kept;
        Ok(())
    }
}

/// Goes on to the next subset of `0..count`, by size and then in order, if one is left.
pub(crate) fn next_subset(chosen: &mut Vec<usize>, count: usize, largest: usize) -> bool {
    let size = chosen.len();
    if let Some(place) = (0..size).rfind(|&place| chosen[place] + size - place < count) {
        let first = chosen[place] + 1;
        chosen.splice(place.., first..first + size - place);
        return true;
    }
    chosen.clear();
    chosen.extend(0..=size);
    size < largest.min(count)
}
