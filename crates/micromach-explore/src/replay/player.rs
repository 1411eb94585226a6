//! One attempt to play a trace.

use std::collections::{HashMap, HashSet};

use micromach::tooling::graph::{FlowId, TableId};
use micromach::tooling::number::{Binary, Value, big};
use micromach::tooling::reading::{self, State};
use micromach::tooling::{drive, model, reference, storage};
use micromach::{Argument, Policy, World};

use super::matcher::Matcher;
use super::names::{self, Names};
use super::parse::{Claim, Entry, Name};
use super::{Place, ReplayError};
use crate::action::has_parameters;
use crate::step::{Flow, Outcome, Setting, Stepper, Witness, next_subset};
use crate::trace::deed::{argument, split_call};
use crate::{Action, Amount, Breach, Deed, Given, Limit, Limits, Member, Trace, Transition};

/// How many states may fit a trace at one time.
const MOST_CANDIDATES: usize = 10_000;
/// How many runs are looked at to say what the model could have done instead.
const MOST_ALTERNATIVES: usize = 2_000;
const MOST_DIFFERENCES: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Manner {
    /// Only what a world with this seed and policy does.
    Seeded(u64, Policy),
    /// Every order and draw, with the activations that are listed.
    AsListed,
    /// The same, with any activations.
    InferringActions,
}

/// A state that fits the trace so far, and the last link of the way to it.
struct Candidate {
    state: State,
    link: Option<usize>,
}

/// Why an entry cannot be played.
enum Refusal {
    Limit(Limit),
    Because(String),
    OfName(usize, String),
}

impl<E: Into<Limit>> From<E> for Refusal {
    fn from(limit: E) -> Self {
        Self::Limit(limit.into())
    }
}

pub(super) struct Player<'a> {
    names: &'a Names,
    limits: Limits,
    manner: Manner,
    /// Holds each candidate in turn.
    world: World,
    /// Made when it is first needed.
    stepper: Option<Stepper>,
    candidates: Vec<Candidate>,
    /// Transitions, each with the link before it.
    links: Vec<(Option<usize>, Transition)>,
    /// If the states on the way are wanted: the one after each link.
    states: Option<HashMap<usize, State>>,
}

impl<'a> Player<'a> {
    pub(super) fn new(
        start: &World,
        names: &'a Names,
        limits: Limits,
        manner: Manner,
    ) -> Result<Self, ReplayError> {
        let begin = || {
            let mut world = drive::bare_copy(start, start.options().memory_budget)?;
            if let Manner::Seeded(seed, policy) = manner {
                storage::state_mut(&mut world).seed = seed;
                storage::set_policy(&mut world, policy)?;
            }
            let candidates = vec![Candidate { state: storage::copy_of_state(start)?, link: None }];
            Ok(Self {
                names,
                limits,
                manner,
                world,
                stepper: None,
                candidates,
                links: Vec::new(),
                states: None,
            })
        };
        begin().map_err(|refusal: Refusal| refusal.at(1, Place::After(0)))
    }

    pub(super) fn play(
        mut self,
        entries: &[Entry<'_>],
        keeps_states: bool,
    ) -> Result<(Trace, Vec<State>), ReplayError> {
        self.states = keeps_states.then(HashMap::new);
        let mut steps = 0;
        for entry in entries {
            let (line, place) = match entry {
                Entry::Transition(Claim { line, fired: None, .. }) => (*line, Place::Step(steps + 1)),
                Entry::Transition(Claim { line, .. })
                | Entry::Set(Name { line, .. }, _)
                | Entry::Violate(Name { line, .. }) => (*line, Place::After(steps)),
            };
            steps += u64::from(matches!(place, Place::Step(_)));
            self.follow(entry).map_err(|refusal| refusal.at(line, place))?;
        }
        let last = self.candidates.swap_remove(0);
        self.enter(&last.state, last.link).map_err(|refusal| refusal.at(1, Place::After(steps)))?;
        let (mut link, mut transitions, mut states) = (last.link, Vec::new(), Vec::new());
        while let Some(index) = link {
            link = self.links[index].0;
            states.extend(self.states.as_mut().and_then(|states| states.remove(&index)));
            transitions.push(std::mem::take(&mut self.links[index].1));
        }
        transitions.reverse();
        states.reverse();
        Ok((Trace { transitions, breaches: Breach::all(&self.world) }, states))
    }

    fn enter(&mut self, state: &State, link: Option<usize>) -> Result<(), Refusal> {
        storage::put_state(&mut self.world, state)?;
        storage::catch_up(&mut self.world);
        if let (Some(states), Some(link)) = (&mut self.states, link) {
            let size = state.used(model::compiled(self.world.program()));
            if size.saturating_mul(states.len() as u64) > self.limits.memory {
                return Err(Limit::Memory.into());
            }
            states.insert(link, storage::copy_of_state(&self.world)?);
        }
        Ok(())
    }

    /// Replaces the candidates by those that an entry leads to.
    fn follow(&mut self, entry: &Entry<'_>) -> Result<(), Refusal> {
        let (mut seen, mut first_refusal) = (HashSet::new(), None);
        for Candidate { state, link } in std::mem::take(&mut self.candidates) {
            self.enter(&state, link)?;
            let followed = match entry {
                Entry::Transition(claim) => self.take(claim, link, &mut seen, first_refusal.is_none()),
                Entry::Set(pool, amount) => self.set(*pool, *amount, link),
                Entry::Violate(name) => names::check_violated(&self.world, name.text)
                    .map(|()| self.candidates.push(Candidate { state, link }))
                    .map_err(Refusal::Because),
            };
            match followed {
                Err(Refusal::Limit(limit)) => return Err(limit.into()),
                other => first_refusal = first_refusal.or(other.err()),
            }
        }
        first_refusal.filter(|_| self.candidates.is_empty()).map_or(Ok(()), Err)
    }

    fn keep(&mut self, state: State, before: Option<usize>, transition: Transition) {
        self.candidates.push(Candidate { state, link: Some(self.links.len()) });
        self.links.push((before, transition));
    }

    fn set(&mut self, pool: Name<'_>, amount: Amount, link: Option<usize>) -> Result<(), Refusal> {
        let path = self.names.path(pool.text).ok_or_else(|| Refusal::Because(names::unknown(pool.text)))?;
        let world = &mut self.world;
        // A pool outside its bounds can be brought nearer to them, though not set there.
        let result = world.locate(&path).and_then(|pool| {
            amount.put_in(world, pool).or_else(|error| {
                if !matches!(
                    error,
                    micromach::Error::OutOfBounds { .. } | micromach::Error::RealOutOfBounds { .. }
                ) {
                    return Err(error);
                }
                let old = Member::of(world, pool).ok_or(error)?.amount(world);
                let change = Value::from(amount).binary(Binary::Subtract, old.into());
                match change.as_whole() {
                    Some(whole) => world.add(pool, whole),
                    None => world.add_big(pool, big(change.to_inexact())),
                }
            })
        });
        result.map_err(|error| Refusal::Because(world.program().explain(error).to_string()))?;

        let transition = Transition { deed: Deed::Set(path, amount), ..Transition::default() };
        self.keep(storage::copy_of_state(&self.world)?, link, transition);
        Ok(())
    }

    /// Adds the outcomes of a step or firing that fit what is claimed. `seen` has those added so far.
    fn take(
        &mut self,
        claim: &Claim<'_>,
        link: Option<usize>,
        seen: &mut HashSet<Vec<u64>>,
        explains: bool,
    ) -> Result<(), Refusal> {
        let mut matcher = Matcher::new(self.world.program(), self.names, claim)
            .map_err(|name| Refusal::OfName(name.line, names::unknown(name.text)))?;
        let action = self.listed_action(claim)?;
        if let Some(end) = self.world.ended() {
            if claim.fired.is_some() || !matcher.is_match() {
                return Err(Refusal::Because(format!("the game has ended at `{}`", end.path())));
            }
            self.keep(storage::copy_of_state(&self.world)?, link, Transition::default());
            return Ok(());
        }
        if let Manner::Seeded(..) = self.manner {
            return self.take_seeded(&action, &mut matcher, link);
        }
        let mut stepper = match self.stepper.take() {
            Some(stepper) => stepper,
            None => Stepper::new(&Setting::unbounded(self.world.program(), self.limits), &self.world)?,
        };
        stepper.go_to(reading::state(&self.world))?;
        let (setting, mut fits, mut kept) = (stepper.setting.clone(), false, Ok(()));
        let suspects = self.suspects(&stepper, &matcher);
        let (mut chosen, mut tried) = (Vec::new(), action.clone());
        loop {
            let _ = stepper.outcomes(&tried, &mut matcher, &mut |outcome: Outcome<'_, Matcher>| {
                fits |= outcome.witness.is_match();
                if outcome.witness.is_match() && seen.insert(setting.packed(outcome.world)) {
                    let transition =
                        outcome.witness.recorder.transition(reading::state(&self.world), outcome.action);
                    kept =
                        storage::copy_of_state(outcome.world).map(|state| self.keep(state, link, transition));
                }
                if kept.is_ok() && seen.len() <= MOST_CANDIDATES {
                    Flow::Continue(())
                } else {
                    Flow::Break(())
                }
            })?;
            if kept.is_err() || seen.len() > MOST_CANDIDATES {
                return Err(Limit::Memory.into());
            } else if !next_subset(&mut chosen, suspects.len(), usize::MAX) {
                break;
            }
            tried = Action::Step(chosen.iter().map(|&index| suspects[index]).collect());
        }
        let reason =
            (!fits && explains).then(|| self.explain(&mut stepper, &action, &mut matcher)).transpose()?;
        self.stepper = Some(stepper);
        if fits { Ok(()) } else { Err(Refusal::Because(reason.unwrap_or_default())) }
    }

    fn listed_action(&mut self, claim: &Claim<'_>) -> Result<Action, Refusal> {
        if let Some(Name { text, line }) = claim.fired {
            return self.firing(text).map_err(|it| Refusal::OfName(line, it));
        }
        let user = |&Name { text, line }: &Name<'_>| match self.names.user(&self.world, text) {
            Ok(member) if has_parameters(&model::compiled(self.world.program()).graph, member.node) => {
                Err(Refusal::OfName(line, format!("`{text}` has parameters, so it can only be fired")))
            }
            found => found.map_err(|it| Refusal::OfName(line, it)),
        };
        let mut members = claim.activated.iter().map(user).collect::<Result<Vec<_>, _>>()?;
        members.sort_unstable();
        members.dedup();
        Ok(Action::Step(members))
    }

    fn firing(&mut self, call: &str) -> Result<Action, String> {
        let (name, texts) = split_call(call);
        let member = self.names.user(&self.world, name)?;
        let read = |text| {
            argument(&self.world, text).ok_or(format!("`{text}` is neither a whole number nor an instance"))
        };
        let arguments = texts.map(read).collect::<Result<Vec<_>, _>>()?;
        let tried = self.world.can_fire_with(member.target(&self.world), &arguments);
        tried.map_err(|error| self.world.program().explain(error).to_string())?;
        let given = arguments.iter().filter_map(|&it| Given::of(reading::state(&self.world), it));
        Ok(Action::Fire(member, given.collect()))
    }

    fn arguments(&self, given: &[Given]) -> Vec<Argument> {
        given.iter().map(|given| given.argument(reading::state(&self.world))).collect()
    }

    /// The `user` nodes that may have been activated, though the trace does not say so.
    fn suspects(&self, stepper: &Stepper, matcher: &Matcher) -> Vec<Member> {
        if self.manner != Manner::InferringActions {
            return Vec::new();
        }
        let (wiring, ends, mut users) = (&stepper.setting.model().wiring, matcher.ends(), stepper.users());
        // Without moving anything, a node can still fire a trigger or change a remainder.
        let graph = &stepper.setting.model().graph;
        let flows = &graph.flows;
        let acts_unseen = |actor| {
            let may_be_idle = |&flow: &FlowId| {
                flows[flow].table != TableId::TOP
                    || graph.exprs.whole(flows[flow].rate).is_none_or(|rate| rate <= 0)
            };
            (wiring.triggers_anything(actor) && wiring.turn[actor].iter().all(may_be_idle))
                || wiring.turn[actor].iter().any(|&flow| flows[flow].carry)
        };
        users.retain(|member| {
            stepper.setting.traits.reads_active
                || graph.nodes[member.node].action.is_some()
                || acts_unseen(wiring.actor_of[member.node])
                || ends.contains(&member.path(self.world.program(), stepper.state()))
        });
        users
    }

    fn take_seeded(
        &mut self,
        action: &Action,
        matcher: &mut Matcher,
        link: Option<usize>,
    ) -> Result<(), Refusal> {
        let (deed, mut is_refused) = (action.deed(self.world.program(), reading::state(&self.world)), false);
        for member in action.members() {
            let target = member.target(&self.world);
            match action {
                Action::Step(_) => self.world.activate(target)?,
                Action::Fire(_, given) => {
                    let arguments = self.arguments(given);
                    is_refused = reference::fire(&mut self.world, target, &arguments, 1, matcher)?.count == 0
                }
            }
        }
        if let Action::Step(_) = action {
            reference::step(&mut self.world, matcher)?;
        }
        if is_refused || !matcher.is_match() {
            return Err(Refusal::Because(String::new()));
        }
        self.keep(storage::copy_of_state(&self.world)?, link, matcher.recorder.take(deed));
        Ok(())
    }

    /// Says how the nearest thing that the model can do differs from what is claimed.
    fn explain(
        &mut self,
        stepper: &mut Stepper,
        action: &Action,
        matcher: &mut Matcher,
    ) -> Result<String, Refusal> {
        let (mut nearest, mut runs) = (None::<Vec<String>>, 0);
        let inferred = Action::Step(self.suspects(stepper, matcher));
        matcher.restart();
        matcher.is_strict = false;
        stepper.go_to(reading::state(&self.world))?;
        for action in [action].into_iter().chain((!inferred.is_wait()).then_some(&inferred)) {
            // Reaching a limit only leaves the explanation poorer.
            let _ = stepper.outcomes(action, matcher, &mut |outcome: Outcome<'_, Matcher>| {
                let differences = outcome.witness.differences();
                if nearest.as_ref().is_none_or(|nearest| differences.len() < nearest.len()) {
                    nearest = Some(differences);
                }
                runs += 1;
                if runs < MOST_ALTERNATIVES { Flow::Continue(()) } else { Flow::Break(()) }
            });
        }
        Ok(match (nearest, action) {
            (Some(differences), _) => {
                let mut text = "the model does not allow this; the nearest that it does allow".to_owned();
                text.extend(
                    differences.iter().take(MOST_DIFFERENCES).map(|difference| format!("\n  {difference}")),
                );
                if differences.len() > MOST_DIFFERENCES {
                    text += &format!("\n  and differs in {} more ways", differences.len() - MOST_DIFFERENCES);
                }
                text
            }
            (None, Action::Fire(member, given)) => {
                let refusal = self.world.can_fire_with(member.target(&self.world), &self.arguments(given))?;
                let reason =
                    refusal.map(|refusal| format!(": {}", self.world.program().explain_refusal(refusal)));
                format!("the firing is refused{}", reason.unwrap_or_default())
            }
            (None, Action::Step(_)) => "the model does not allow this".to_owned(),
        })
    }
}

impl Refusal {
    fn at(self, line: usize, place: Place) -> ReplayError {
        match self {
            Self::Because(message) => ReplayError::new(line, place, message),
            Self::OfName(line, message) => ReplayError::new(line, place, message),
            Self::Limit(limit) => {
                let message = format!("undecided whether the model allows this: {limit}");
                ReplayError { limit: Some(limit), ..ReplayError::new(line, place, message) }
            }
        }
    }
}
