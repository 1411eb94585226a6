//! The search for violated assertions.

mod checker;
mod findings;

use std::collections::HashSet;

use checker::Checker;
pub use findings::{Finding, FindingKind};
use micromach::tooling::graph::{AssertionId, Graph};
use micromach::tooling::model;
use micromach::{When, World};

use crate::action::has_parameters;
use crate::piece::Sink;
use crate::search::{Collector, Halt};
use crate::step::{Flow, Setting};
use crate::trace::Tracer;
use crate::{Limit, Rules, Search, Trace, Undecided};

/// How many violations to look for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    /// One that takes the fewest transitions.
    First,
    /// The shortest of each assertion.
    All,
}

/// What [`verify`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    /// Whether every state was searched. If not, the findings hold only so far.
    pub complete: bool,
    /// The limit that cut it short, if one did, or [`Limit::Draws`] if it found a violation that a game may not have.
    pub undecided: Option<Undecided>,
    /// How many states it stored.
    pub states: u64,
    /// How many transitions from the first state it got.
    pub depth: u64,
    /// Those that need no firing first, and then the shortest first.
    pub violations: Vec<Violation>,
    /// By kind, then in the order of the text.
    pub findings: Vec<Finding>,
    /// Whether the search with firings came after a whole one without them, which found no violation.
    pub holds_without_firings: bool,
}

/// A search that could not even begin or end.
impl From<Limit> for Verdict {
    fn from(limit: Limit) -> Self {
        Self {
            complete: false,
            undecided: Some(limit.into()),
            states: 0,
            depth: 0,
            violations: Vec::new(),
            findings: Vec::new(),
            holds_without_firings: false,
        }
    }
}

/// An assertion that can be false.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// The assertion.
    pub assertion: AssertionId,
    /// Its path, without the numbers of instances. Assertions that share one are reported once.
    pub path: String,
    /// A play that makes it false, with the fewest transitions. It has firings only if none was found without.
    pub trace: Trace,
}

/// Looks for violated assertions in all that can follow `start`. It does not go on from a state that violates one.
///
/// Where the rules have firings, it first searches without them, so a violation that needs none is
/// reported as it would be without them. The limits apply to each of the two searches.
///
/// ```
/// # use micromach::{Options, Program, Source, World};
/// # use micromach_explore::{Search, Wanted, verify};
/// let model = "auto source mine   pool gold   mine -1..3-> gold   assert poor : gold < 7 \"\"";
/// let world = World::new(&Program::compile(&[Source::new("mine.mm", model)])?, Options::default())?;
/// let verdict = verify(&world, &Search::default(), Wanted::First)?;
/// assert_eq!(verdict.violations[0].trace.steps(), 3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// [`Limit::Memory`], if the first state or a trace does not fit.
pub fn verify(start: &World, search: &Search, wanted: Wanted) -> Result<Verdict, Limit> {
    let graph = &model::compiled(start.program()).graph;
    // An action with parameters is fired in either search.
    let can_be_activated = |node| graph.nodes[node].when == When::User && !has_parameters(graph, node);
    let has_firings = search.rules.fire && graph.nodes.ids().any(can_be_activated);
    if !has_firings || graph.assertions.is_empty() {
        return search_once(start, search, wanted, &[]);
    }
    let rules = Rules { fire: false, ..search.rules };
    let plain = search_once(start, &Search { rules, ..search.clone() }, wanted, &[])?;
    if wanted == Wanted::First && !plain.violations.is_empty() {
        return Ok(plain);
    }
    let mut verdict = search_once(start, search, wanted, &plain.violations).unwrap_or_else(Verdict::from);
    verdict.holds_without_firings = plain.complete && plain.violations.is_empty();
    verdict.violations.splice(..0, plain.violations);
    Ok(verdict)
}

/// Leaves out the violations that are `known`.
fn search_once(
    start: &World,
    search: &Search,
    wanted: Wanted,
    known: &[Violation],
) -> Result<Verdict, Limit> {
    let setting = Setting::new(start, search.limits, &[]);
    let graph = &setting.model().graph;
    let mut failures = Failures { graph, wanted, names: HashSet::new(), found: Vec::new(), state: 0 };
    let hire = || Checker::new(&setting, start, search.rules);
    let (reached, mut checkers) = search.run(&setting.packed(start), hire, &mut failures)?;
    let mut checker = checkers.swap_remove(0);
    checkers.iter().for_each(|other| checker.sightings.merge(&other.sightings));

    // States that were stored before the limit still count.
    let is_cut_short = matches!(reached.halt, Some(Halt::Limit(_))) && !graph.assertions.is_empty();
    for state in (reached.expanded..reached.store.len() as u32).take_while(|_| is_cut_short) {
        if failures.is_satisfied() || search.is_stopped() {
            break;
        }
        failures.state = state;
        checker.examine(reached.store.records.get(state), false, &mut failures)?;
    }

    let (mut violations, mut doubt) = (Vec::new(), None);
    for &(assertion, state) in &failures.found {
        let declared = &graph.assertions[assertion];
        let path = graph.path(declared.scope, &declared.name);
        if known.iter().any(|known| known.path == path) {
            continue;
        }
        let mut tracer = Tracer::new(&setting, start)?;
        for &next in &reached.store.ancestry(state)[1..] {
            tracer.go_to(search.rules, reached.store.records.get(next))?;
        }
        if let Some(action) = tracer.doubt(start)? {
            doubt.get_or_insert(Undecided::by_draws_of(action, reached.store.len() as u64, reached.steps()));
            continue;
        }
        let mut trace = tracer.finish()?;
        trace.breaches.retain(|breach| graph.assertions[breach.assertion].handle == declared.handle);
        violations.push(Violation { assertion, path, trace });
    }
    let cut = reached.undecided(&mut checker.stepper).filter(|_| !failures.is_satisfied());
    Ok(Verdict {
        complete: reached.halt.is_none() && doubt.is_none(),
        undecided: doubt.or(cut),
        states: reached.store.len() as u64,
        depth: reached.steps(),
        violations,
        findings: match reached.expanded {
            0 => Vec::new(),
            expanded => checker.sightings.findings(start.program(), expanded),
        },
        holds_without_firings: false,
    })
}

/// The first state that violates each assertion.
struct Failures<'a> {
    graph: &'a Graph,
    wanted: Wanted,
    /// The handles of those found.
    names: HashSet<u64>,
    found: Vec<(AssertionId, u32)>,
    /// The state at hand.
    state: u32,
}

impl Failures<'_> {
    fn is_satisfied(&self) -> bool {
        self.wanted == Wanted::First && !self.found.is_empty()
    }
}

impl Sink for Failures<'_> {
    fn violation(&mut self, assertion: AssertionId) {
        if !self.is_satisfied() && self.names.insert(self.graph.assertions[assertion].handle) {
            self.found.push((assertion, self.state));
        }
    }

    fn successor(&mut self, _: &[u64]) -> Result<(), Limit> {
        Ok(())
    }
}

impl Collector<AssertionId> for Failures<'_> {
    fn note(&mut self, state: u32, assertion: AssertionId) -> Flow {
        self.state = state;
        self.violation(assertion);
        if self.is_satisfied() { Flow::Break(()) } else { Flow::Continue(()) }
    }
}
