//! Holds a loop to the definition of an exploit by playing it, round after round, beside waiting.

use micromach::tooling::graph::{Id, Kind, NodeId};
use micromach::tooling::number::{Binary, Value};
use micromach::tooling::reading::Row;
use micromach::{Reason, World};
use micromach_explore::{
    Action, Amount, ENOUGH_ROUNDS, Exploit, Explorer, Limits, Quarry, Recorder, Rules, Trace, Until,
};

use super::player::{Player, arguments};
use super::recipe::Recipe;
use crate::prices::Room;
use crate::stock::copies;

/// So many first rounds may go by as part of the way to the loop, while it settles.
const MOST_REHEARSALS: usize = 3;

struct Trial<'a, 'p> {
    player: &'a mut Player<'p>,
    round: &'a [Action],
    /// The pool to raise, and then each node that may not fall.
    nodes: Vec<NodeId>,
    /// Those nodes, but for the pool, on which the loop's moves depend.
    inputs: Vec<NodeId>,
    draws: bool,
}

/// What came of one round.
enum Outcome {
    /// It left the pool at `played`, where waiting left it at `waited`.
    Paid {
        played: Value,
        waited: Value,
    },
    Full,
    Ended,
    Failed,
}

/// The player stands where the loop begins.
pub(super) fn judge(
    player: &mut Player<'_>,
    room: &Room,
    quarry: Quarry<'_>,
    round: Vec<Action>,
    mix: &[(&Recipe, u32)],
) -> Option<Exploit> {
    let (economy, nodes) = (player.economy, &player.economy.graph().nodes);
    let is_guarded = |&id: &NodeId| {
        nodes[id].holds()
            && nodes[id].kind != Kind::Choice
            && id != quarry.pool
            && !quarry.ignored.contains(&id)
    };
    let movers = mix.iter().map(|(recipe, _)| &economy.movers[recipe.mover]);
    let read = movers
        .clone()
        .flat_map(|it| it.notes.reads.iter().chain(it.notes.fills.iter().filter(|&&it| !room.is_ample(it))));
    let read = read.chain(mix.iter().flat_map(|(recipe, _)| recipe.needs.keys().chain(&recipe.rates_read)));
    let inputs =
        read.filter_map(|&stock| economy.survey.holder(stock)).filter(|&node| node != quarry.pool).collect();
    let nodes = [quarry.pool].into_iter().chain(nodes.ids().filter(is_guarded)).collect();
    let draws = mix.iter().any(|(recipe, _)| recipe.draws);
    // The mix counts each rate at its worst, so only a branch that is drawn can spoil a round.
    let needs_luck = draws && movers.clone().any(|mover| mover.notes.draws && mover.notes.has_conditions);
    let mut trial = Trial { player, round: &round, nodes, inputs, draws };
    for _ in 0..=MOST_REHEARSALS {
        let before = trial.player.checkpoint()?;
        if let Some(exploit) = trial.run() {
            return Some(Exploit { needs_luck, ..exploit });
        }
        trial.player.go_back(&before)?;
        round.iter().try_for_each(|action| trial.player.make(action))?;
    }
    None
}

impl Trial<'_, '_> {
    fn amounts(&self, nodes: &[NodeId]) -> Vec<Value> {
        let total = |&node: &NodeId| {
            copies(&self.player.world, node).fold(0.into(), |sum: Value, it| sum.binary(Binary::Add, it))
        };
        nodes.iter().map(total).collect()
    }

    fn run(&mut self) -> Option<Exploit> {
        let (stem, inputs) = (self.player.play.len(), self.amounts(&self.inputs));
        let mut amounts = self.amounts(&self.nodes[..1]);
        let (mut first, mut last_gain, mut rounds) = (None, None, 0);
        let (mut is_steady, mut has_matched) = (true, false);
        let until = loop {
            let (played, waited) = match self.play_round(rounds < 2)? {
                Outcome::Paid { played, waited } => (played, waited),
                // Only a loop that is back where it began is known to go on for as long as there is room and time.
                Outcome::Full if is_steady => break Until::Full,
                Outcome::Ended if is_steady => break Until::End,
                _ => return None,
            };
            let gain = played.binary(Binary::Subtract, waited);
            let matches = |earlier: Value| waited.binary(Binary::Add, earlier).compare(played).is_le();
            if last_gain.is_some_and(|last| !matches(last)) && !self.draws {
                // The last round to fit may be cut short.
                if is_steady && self.is_full() {
                    break Until::Full;
                }
                return None;
            }
            let (first_gain, _) = *first.get_or_insert((gain, waited));
            // With dice the gains differ, and good luck must be able to match the first to the last.
            has_matched |= rounds >= ENOUGH_ROUNDS / 10 * 9 && matches(first_gain);
            is_steady &= self.amounts(&self.inputs) == inputs;
            amounts.extend((rounds < 2).then_some(played));
            (last_gain, rounds) = (Some(gain), rounds + 1);
            self.player.play.truncate(stem + 2 * self.round.len());
            if rounds == ENOUGH_ROUNDS {
                break has_matched.then_some(Until::Enough)?;
            }
        };
        let (amounts, (gain, waited)) = (<[Value; 3]>::try_from(amounts).ok()?.map(Amount::from), first?);
        let trace = record(self.player.economy.start, &self.player.play[..stem + 2 * self.round.len()])?;
        let (gain, waited, round) = (gain.into(), waited.into(), self.round.len());
        Some(Exploit { trace, stem, round, amounts, gain, waited, rounds, until, needs_luck: false })
    }

    /// Gives `None` if it cannot be told whether the round pays.
    fn play_round(&mut self, checks_waiting: bool) -> Option<Outcome> {
        let waited = self.wait(checks_waiting)?;
        for action in self.round {
            if self.player.world.ended().is_some() {
                return Some(Outcome::Ended);
            } else if self.lacks_room(action) {
                return Some(Outcome::Full);
            } else if self.player.make(action).is_none() {
                return Some(if self.is_full() { Outcome::Full } else { Outcome::Failed });
            }
        }
        self.player.spend_on_world()?;
        let played = self.amounts(&self.nodes);
        let pays = played[0].compare(waited[0]).is_gt()
            && played.iter().zip(&waited).all(|(a, b)| a.compare(*b).is_ge());
        Some(match pays {
            true => Outcome::Paid { played: played[0], waited: waited[0] },
            false if self.is_full() => Outcome::Full,
            false => Outcome::Failed,
        })
    }

    /// The amounts after waiting as long as a round. A loop must beat the best of waiting's outcomes, so this
    /// gives `None` if there may be several.
    fn wait(&mut self, checks: bool) -> Option<Vec<Value>> {
        let steps = self.round.iter().filter(|action| matches!(action, Action::Step(_))).count();
        if steps == 0 {
            return Some(self.amounts(&self.nodes));
        }
        let before = self.player.checkpoint()?;
        let limits = Limits { states: 1, branching: 200, ..Limits::default() };
        let mut explorer =
            checks.then(|| Explorer::new(&self.player.world, Rules::default(), limits)).transpose().ok()?;
        for _ in 0..steps {
            if self.player.world.ended().is_some() {
                break;
            }
            if let Some(explorer) = &mut explorer {
                explorer.outcomes(&self.player.world, &Action::WAIT).ok()?;
            }
            self.player.make(&Action::WAIT)?;
        }
        let amounts = self.amounts(&self.nodes);
        self.player.go_back(&before).map(|()| amounts)
    }

    /// Whether an action would be refused for want of room in the pool.
    fn lacks_room(&mut self, action: &Action) -> bool {
        let (pool, world) = (&self.player.economy.graph().nodes[self.nodes[0]], &mut self.player.world);
        let given = if let Action::Fire(_, given) = action { &given[..] } else { &[] };
        let Some((member, arguments)) = action
            .members()
            .first()
            .filter(|it| pool.max.is_some() && it.row == Row::TOP)
            .zip(arguments(world, given))
        else {
            return false;
        };
        let refusal = world.can_fire_with(member.target(world), &arguments).ok().flatten();
        refusal.is_some_and(|it| it.reason == Reason::NoRoom && it.node.to_bits() == pool.handle)
    }

    fn is_full(&self) -> bool {
        let (pool, world) =
            (micromach_explore::Member { node: self.nodes[0], row: Row::TOP }, &self.player.world);
        let max = world.capacity(pool.target(world)).ok().flatten();
        max.is_some_and(|max| self.player.amount(pool.node.index()) >= max as f64)
    }
}

/// Plays it again from the first state, by the reference, and writes down what happens.
fn record(start: &World, play: &[Action]) -> Option<Trace> {
    let (mut world, mut recorder) = (start.try_clone().ok()?, Recorder::new(start.program()));
    world.mute_events(true);
    let transitions = play.iter().map(|action| match action {
        Action::Step(members) => {
            members.iter().try_for_each(|member| world.activate(member.target(&world))).ok()?;
            recorder.step(&mut world).ok()
        }
        Action::Fire(member, given) => {
            let (target, arguments) = (member.target(&world), arguments(&world, given)?);
            recorder.fire(&mut world, target, &arguments).ok()?.1
        }
    });
    Some(Trace { transitions: transitions.collect::<Option<_>>()?, breaches: Vec::new() })
}
