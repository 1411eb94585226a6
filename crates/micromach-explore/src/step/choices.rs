//! The player's actions in one state.

use micromach::tooling::drive;
use micromach::tooling::graph::NodeId;
use micromach::tooling::reference::Mover;

use super::arguments::Arguments;
use super::{Flow, Need, Outcome, Stepper, Witness};
use crate::action::has_parameters;
use crate::{Action, Actions, Limit, Member, Rules};

impl Stepper {
    /// Visits the transitions of a state that is not final, smaller actions first, and perhaps some twice.
    ///
    /// Unless `every_action` is asked for, an outcome may be left out if a smaller action has it too.
    pub(crate) fn transitions<W: Witness>(
        &mut self,
        rules: Rules,
        every_action: bool,
        witness: &mut W,
        visit: &mut impl FnMut(Outcome<'_, W>) -> Flow,
    ) -> Result<(), Limit> {
        match self.steps(rules.actions, every_action, witness, visit)? {
            Flow::Continue(()) => self.firings(rules, witness, visit),
            Flow::Break(()) => Ok(()),
        }
    }

    /// Visits those of the transitions that are steps.
    pub(crate) fn steps<W: Witness>(
        &mut self,
        actions: Actions,
        every_action: bool,
        witness: &mut W,
        visit: &mut impl FnMut(Outcome<'_, W>) -> Flow,
    ) -> Result<Flow, Limit> {
        let flow = self.outcomes(&Action::WAIT, witness, visit)?;
        if flow.is_break() || self.user_nodes().is_empty() {
            return Ok(flow);
        }
        let (mut users, is_one) = (self.users(), actions == Actions::One);
        if (is_one || !every_action) && !self.setting.traits.reads_active {
            self.keep_those_that_may_act(&mut users)?;
        }
        let need = match actions {
            Actions::One => Need::Act,
            _ if every_action || self.setting.traits.reads_active || self.space.watched.is_some() => {
                Need::Nothing
            }
            _ => Need::Novelty,
        };
        let largest = if is_one { 1 } else { users.len() };
        let (mut chosen, mut action) = (Vec::new(), Action::WAIT);
        while next_subset(&mut chosen, users.len(), largest) {
            if let Action::Step(members) = &mut action {
                members.clear();
                members.extend(chosen.iter().map(|&index| users[index]));
            }
            if self.outcomes_that(need, &action, witness, visit)?.is_break() {
                return Ok(Flow::Break(()));
            }
        }
        Ok(Flow::Continue(()))
    }

    /// Visits the outcomes of every firing that the rules allow.
    pub(crate) fn firings<W: Witness>(
        &mut self,
        rules: Rules,
        witness: &mut W,
        visit: &mut impl FnMut(Outcome<'_, W>) -> Flow,
    ) -> Result<(), Limit> {
        if !rules.fire && !self.setting.traits.has_parameters {
            return Ok(());
        } else if self.too_many_arguments().is_some() {
            return Err(Limit::Branching);
        }
        let mut given = Vec::new();
        for member in self.members(|has_parameters| has_parameters || rules.fire) {
            let mut is_first = true;
            given.clear();
            while self.arguments(member).advance(&mut given, std::mem::take(&mut is_first)) {
                if self.outcomes(&Action::Fire(member, given.clone()), witness, visit)?.is_break() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn arguments(&self, member: Member) -> Arguments<'_> {
        Arguments::of(&self.setting.model().graph, &self.here, member)
    }

    /// If there are more sets of arguments than the limit on branching allows: the action that has most, and how many.
    pub(crate) fn too_many_arguments(&self) -> Option<(String, u128)> {
        if !self.setting.traits.has_parameters {
            return None;
        }
        let members = self.members(|has_parameters| has_parameters);
        let counts = members.chunk_by(|a, b| a.node == b.node).map(|copies| {
            (
                copies.iter().map(|&it| self.arguments(it).count()).fold(0, u128::saturating_add),
                copies[0].node,
            )
        });
        let total = counts.clone().map(|(count, _)| count).fold(0, u128::saturating_add);
        let (count, node) =
            (total > u128::from(self.setting.limits.branching)).then(|| counts.max()).flatten()?;
        Some((self.setting.model().graph.node_path(node), count))
    }

    /// Whether the nodes of an action are there, and its arguments are ones that they take.
    pub(crate) fn can_try(&self, action: &Action) -> bool {
        action.members().iter().all(|it| it.row.index < self.here.tables[it.row.table].len)
            && match action {
                Action::Step(members) => members.iter().all(|&it| self.arguments(it).contains(&[])),
                Action::Fire(member, given) => self.arguments(*member).contains(given),
            }
    }

    fn user_nodes(&self) -> &[NodeId] {
        self.setting.piece(self.focus).map_or(&self.setting.traits.users, |piece| &piece.users)
    }

    /// Every `user` node that can be activated, in every instance, sorted.
    pub(crate) fn users(&self) -> Vec<Member> {
        self.members(|has_parameters| !has_parameters)
    }

    fn members(&self, is_wanted: impl Fn(bool) -> bool) -> Vec<Member> {
        let graph = &self.setting.model().graph;
        let copies = |&node| self.here.rows(graph.nodes[node].table).map(move |row| Member { node, row });
        self.user_nodes()
            .iter()
            .filter(|&&node| is_wanted(has_parameters(graph, node)))
            .flat_map(copies)
            .collect()
    }

    /// Leaves out those whose conditions are false, or that cannot pay. That of an action is not known before it runs.
    fn keep_those_that_may_act(&mut self, users: &mut Vec<Member>) -> Result<(), Limit> {
        self.rewind()?;
        self.is_world_here = false;
        let (nodes, mut nobody) = (&self.setting.model().graph.nodes, ());
        let mut kept: Vec<_> = users.extract_if(.., |it| nodes[it.node].action.is_some()).collect();
        let mut run = self.begin_step(users, &mut nobody);
        for index in 0..run.space.turns.len() {
            let turn = run.space.turns[index];
            let Mover::Actor(id) = turn.mover else { continue };
            let actor = &run.step.model.wiring.actors[id];
            let member = Member { node: actor.node, row: turn.row };
            if !actor.delivers
                && users.binary_search(&member).is_ok()
                && (run.traits.actors[id].carries || !run.is_doomed(turn))
            {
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
