//! Whether a formula holds in a model's first state.

pub mod arena;
mod certainty;
mod ltl;
pub mod solver;
mod witness;

use std::rc::Rc;
use std::sync::Arc;

use arena::Side;
use micromach::tooling::reading;
use micromach::{Diagnostic, Program};
use micromach_explore::{Limit, Limits, Search, StateId, Undecided};
use solver::Solution;
use witness::Witness;

use crate::formula::{self, Atom, Logic, Mistakes, Parsed};
use crate::game::{self, Game};
use crate::space::{Play, Readings, Space};

/// How many states a query looks at first, and how many times more each time that is not enough.
const FIRST_LOOK: u64 = 20_000;
const WIDENING: u64 = 32;

/// A formula about a model.
#[derive(Clone, Debug)]
pub struct Query {
    parsed: Arc<Parsed>,
    logic: Logic,
}

/// As much of a model's graph as the limits allow, with the truth of a query's atoms in each state.
#[derive(Clone, Debug)]
pub struct Explored {
    pub(crate) parsed: Arc<Parsed>,
    logic: Logic,
    pub(crate) space: Rc<Space>,
    pub(crate) truths: Arc<Readings<bool>>,
}

/// The verdict on a [`Query`].
#[derive(Debug)]
pub struct Answer {
    /// Whether the formula holds.
    pub holds: bool,
    /// How many states were looked at.
    pub states: usize,
    /// Whether those are all. If not, the rest could not change the verdict.
    pub is_complete: bool,
    /// A witness or a counter-example, where one play can show the verdict.
    pub play: Option<Play>,
    /// What is so where that play stops, such as "`EF won` is false".
    pub conclusion: Option<String>,
    solution: Option<Solution>,
}

impl Query {
    /// A formula of the modal mu-calculus, with CTL on top.
    ///
    /// # Errors
    /// What is wrong with it.
    pub fn formula(program: &Program, text: &str) -> Result<Self, Mistakes> {
        Self::new(program, text, Logic::Branching)
    }

    /// A formula of LTL, which is to hold on every play.
    ///
    /// # Errors
    /// What is wrong with it.
    pub fn ltl(program: &Program, text: &str) -> Result<Self, Mistakes> {
        Self::new(program, text, Logic::Linear)
    }

    fn new(program: &Program, text: &str, logic: Logic) -> Result<Self, Mistakes> {
        Ok(Self { parsed: Arc::new(formula::parse(program, text, logic)?), logic })
    }

    /// What is legal in the formula but probably not meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.parsed.warnings
    }

    /// Explores and checks ever more of the graph, until that decides the formula.
    ///
    /// # Errors
    /// The limit that was reached first.
    pub fn answer(&self, search: &Search) -> Result<Answer, Undecided> {
        let mut states = FIRST_LOOK;
        loop {
            let limits = Limits { states: states.min(search.limits.states), ..search.limits };
            match self.explore(&Search { limits, ..search.clone() })?.check() {
                Err(Undecided { limit: Limit::States, .. }) if states < search.limits.states => {
                    states = states.saturating_mul(WIDENING);
                }
                answer => return answer,
            }
        }
    }

    /// Explores all of the graph that the limits allow.
    ///
    /// # Errors
    /// The limit that left nothing to check.
    pub fn explore(&self, search: &Search) -> Result<Explored, Undecided> {
        let space = Space::explore(&self.parsed.program, search, &self.parsed.noted)?;
        let truths = space.read(|state, world, row| {
            let mut probes = (0..).map(|probe| reading::probe(world, probe).is_true());
            row.extend(self.parsed.atoms.iter().map(|atom| match atom {
                Atom::Final => world.ended().is_some(),
                Atom::Stuck => space.graph.is_stuck(StateId(state)),
                Atom::Expression(_) => probes.next() == Some(true),
            }));
        });
        let truths = Arc::new(truths.map_err(|limit| space.undecided(limit))?);
        Ok(Explored { parsed: self.parsed.clone(), logic: self.logic, space: Rc::new(space), truths })
    }
}

impl Explored {
    /// Decides the formula.
    ///
    /// # Errors
    /// The limit that was reached, if the verdict depends on what lies beyond it, or may not be a game's.
    pub fn check(&self) -> Result<Answer, Undecided> {
        let answer = if self.logic == Logic::Linear { self.check_linear() } else { self.check_branching() };
        answer.map_err(|limit| self.space.undecided(limit))
    }

    fn check_linear(&self) -> Result<Answer, Limit> {
        match (ltl::refute(self)?, &self.space.cut) {
            (None, Some(cut)) => Err(cut.limit),
            (witness, _) => {
                self.make_sure(|| match &witness {
                    Some(witness) => certainty::is_playable(&self.space, &witness.path),
                    None => certainty::has_every_play(self),
                })?;
                self.conclude(witness.is_none(), witness, None)
            }
        }
    }

    fn check_branching(&self) -> Result<Answer, Limit> {
        let mut solution = Solution::new(self, Side::Refuter)?;
        let holds = solution.winner(solution.start()) == Side::Prover;
        if let Some(cut) = self.space.cut.as_ref().filter(|_| !holds) {
            drop(solution);
            solution = Solution::new(self, Side::Prover)?;
            if solution.winner(solution.start()) == Side::Prover {
                return Err(cut.limit);
            }
        }
        self.make_sure(|| certainty::wins_in_a_game(&solution))?;
        self.conclude(holds, witness::find(&solution), Some(solution))
    }

    /// A verdict needs no test where the graph is exact.
    fn make_sure(&self, is_certain: impl FnOnce() -> bool) -> Result<(), Limit> {
        if self.space.graph.refused_after_draw().is_none() || is_certain() {
            Ok(())
        } else {
            Err(Limit::Draws)
        }
    }

    fn conclude(
        &self,
        holds: bool,
        witness: Option<Witness>,
        solution: Option<Solution>,
    ) -> Result<Answer, Limit> {
        let play =
            witness.as_ref().map(|witness| self.space.play(&witness.path, witness.loops_to)).transpose()?;
        let (states, is_complete) = (self.space.lts.len(), self.space.cut.is_none());
        let conclusion = witness.and_then(|witness| witness.conclusion);
        Ok(Answer { holds, states, is_complete, play, conclusion, solution })
    }
}

impl Answer {
    /// The game in which the user argues the opposite. LTL has none.
    pub fn game(&self) -> Option<Box<dyn Game + '_>> {
        Some(game::begin(game::formula::Dispute::new(self.solution.as_ref()?, self.holds)))
    }
}
