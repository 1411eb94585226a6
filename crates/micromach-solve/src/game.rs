//! The question, and the order in which answers are sought.

use micromach::tooling::graph::NodeId;
use micromach::tooling::{model, reading};
use micromach::{CompileError, Program, Source, World};
use micromach_explore::{Limit, Limits, Region, Search, StateId, Undecided};

use crate::arena::Arena;
use crate::attractor::{Attractor, By};
use crate::{Advice, Series, Strategy};

/// A strategy is sought in so many states first, and then in ever so many times more.
const FIRST_STATES: u64 = 1 << 14;
const GROWTH: u64 = 16;
/// The graph gets one part in so many of the memory limit. Its arena and attractor take the rest.
const MEMORY_PARTS: u64 = 4;

/// A model with a goal for its player.
#[derive(Clone, Debug)]
pub struct Game {
    program: Program,
    goal: usize,
    score: Option<usize>,
    pub(crate) opponent: Vec<NodeId>,
    must_be_sure: bool,
}

/// What a search found.
#[derive(Debug)]
pub struct Answer {
    /// The answer itself.
    pub verdict: Verdict,
    /// How many states it stored.
    pub states: u64,
}

/// Whether and how the goal can be reached.
#[derive(Debug)]
pub enum Verdict {
    /// There is no opponent, and this can reach it.
    Series(Series),
    /// This reaches it whatever the opponent and luck do.
    Strategy(Strategy),
    /// Nothing does. There is advice if the game has a score and a depth was given.
    Impossible(Option<Advice>),
    /// A limit or the depth was reached first, or the answer may not be a game's. Advice is as for [`Verdict::Impossible`].
    Undecided(Undecided, Option<Advice>),
}

impl Game {
    /// The goal and the score are expressions, in which the name of an `end` stands for its test.
    /// The goal `final` is any `end`.
    ///
    /// # Errors
    /// Those in the expressions.
    pub fn new(program: &Program, goal: &str, score: Option<&str>) -> Result<Self, CompileError> {
        let first = model::compiled(program).graph.probes.len();
        let any_end = program.ends().fold("false".to_owned(), |test, end| test + " || " + &end.path());
        let goal = if goal.trim() == "final" && program.find("final").is_none() { &any_end } else { goal };
        let mut sources = vec![Source::new("<goal>", goal)];
        sources.extend(score.map(|score| Source::new("<score>", score)));
        let program = model::with_probes(program, &sources)?;
        Ok(Self {
            program,
            goal: first,
            score: score.map(|_| first + 1),
            opponent: Vec::new(),
            must_be_sure: false,
        })
    }

    /// The same game, to be won whatever luck does and an opponent who owns these `user` nodes, if there are any.
    pub fn against(self, opponent: Vec<NodeId>) -> Self {
        Self { opponent, must_be_sure: true, ..self }
    }

    /// The model with the goal and score compiled in. Worlds of this game must run it.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Searches from a world, to at most `depth` moves if that is given. An opponent implies the rule of progress.
    pub fn solve(&self, start: &World, search: &Search, depth: Option<u64>) -> Answer {
        let undecided = |limit: Limit| Answer { verdict: Verdict::Undecided(limit.into(), None), states: 0 };
        self.search(start, search, depth).unwrap_or_else(undecided)
    }

    fn search(&self, start: &World, search: &Search, depth: Option<u64>) -> Result<Answer, Limit> {
        let steps = search.limits.steps.min(depth.unwrap_or(u64::MAX));
        let mut states = if self.must_be_sure && depth.is_none() { FIRST_STATES } else { u64::MAX };
        loop {
            let limits = Limits { steps, states: states.min(search.limits.states), ..search.limits };
            let region = self.region(start, &Search { limits, ..search.clone() })?;
            let can_grow = states < search.limits.states
                && region.cut.as_ref().is_some_and(|cut| cut.limit == Limit::States);
            if let Some(verdict) =
                self.judge(&self.arena(&region, search), start, depth, &limits, can_grow)?
            {
                return Ok(Answer { verdict, states: region.graph.len() as u64 });
            }
            states = states.saturating_mul(GROWTH);
        }
    }

    /// `None` asks for a larger region.
    fn judge(
        &self,
        arena: &Arena<'_>,
        start: &World,
        depth: Option<u64>,
        limits: &Limits,
        can_grow: bool,
    ) -> Result<Option<Verdict>, Limit> {
        let (attractor, cut) = (Attractor::new(arena), arena.region.cut.as_ref());
        let to_goal = attractor.towards(By::Player, |state| arena.is_goal(state));
        let doubt = || Undecided::of_draws(arena.graph()).map(|why| Verdict::Undecided(why, None));
        if !self.must_be_sure {
            if let Some(series) = Series::shortest(self, arena, &to_goal, start)? {
                return Ok(if series.is_doubtful { doubt() } else { Some(Verdict::Series(series)) });
            }
        } else if let Some(moves) = to_goal.of(StateId::FIRST) {
            let is_fastest = cut.is_none_or(|cut| u64::from(moves) <= cut.steps + 1);
            let strategy = (is_fastest || !can_grow).then(|| Strategy::new(arena, &to_goal, is_fastest));
            return Ok(match strategy.transpose()? {
                Some(strategy) if strategy.is_doubtful => doubt(),
                strategy => strategy.map(Verdict::Strategy),
            });
        }

        let by = if self.must_be_sure { By::Player } else { By::Anyone };
        let is_hope = |state| arena.is_goal(state) || arena.is_unexplored(state);
        let hopes = attractor.towards(by, is_hope);
        // The scores count on a move that, once it is refused, a game may never let anyone make.
        if self.score.zip(depth).is_some() && arena.graph().states().any(|state| arena.may_lock(state)) {
            return Ok(doubt());
        }
        let advice =
            self.score.zip(depth).map(|(score, depth)| Advice::new(arena, start, score, depth, limits.work));
        let advice = advice.transpose()?;
        Ok(match cut.filter(|_| hopes.of(StateId::FIRST).is_some()) {
            // A player who has seen a draw refused knows the next, and may be sure of what the graph leaves to luck.
            None => match Undecided::of_draws(arena.graph()) {
                Some(why) if attractor.towards(By::Anyone, is_hope).of(StateId::FIRST).is_some() => {
                    Some(Verdict::Undecided(why, advice))
                }
                _ => Some(Verdict::Impossible(advice)),
            },
            Some(_) if can_grow => None,
            Some(cut) => Some(Verdict::Undecided(cut.clone(), advice)),
        })
    }

    pub(crate) fn region(&self, start: &World, search: &Search) -> Result<Region, Limit> {
        let limits = Limits { memory: search.limits.memory / MEMORY_PARTS, ..search.limits };
        Region::build(
            start,
            &Search { limits, ..search.clone() },
            &|world| self.is_reached(world),
            !self.must_be_sure,
        )
    }

    pub(crate) fn arena<'a>(&self, region: &'a Region, search: &Search) -> Arena<'a> {
        // Without an opponent, progress could only hide that a series needs luck.
        let progress = !self.opponent.is_empty() || (self.must_be_sure && search.rules.progress);
        Arena::new(region, &self.opponent, progress)
    }

    pub(crate) fn is_reached(&self, world: &World) -> bool {
        reading::probe(world, self.goal).is_true()
    }
}
