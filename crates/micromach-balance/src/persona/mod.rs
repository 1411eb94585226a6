//! A player who follows the rules in a file. The compiler reads those, and they travel with the program.

mod dice;
mod judge;

use micromach::tooling::graph::{Clause, Graph, Rule};
use micromach::tooling::{model, skipping, text};
use micromach::{CompileError, Program, Source};

use crate::{Error, Halt, Hands};
pub(crate) use judge::{Judge, holds};

/// A rule that has fired so often before one step is taken to be endless. So is a `max` after
/// [`skipping::MOST_SINGLE_FIRINGS`].
const MOST_FIRINGS: u64 = 1_000_000_000_000;
/// After so many firings, a rule that has nothing to choose hands over as many again at once.
const SETTLING_FIRINGS: u64 = 32;

/// The text of a `rules:` file.
///
/// ```
/// use micromach::{Program, Source};
/// use micromach_balance::{Persona, Player, Scenario, Script, Setup, Study};
///
/// let model = "auto source mine  pool gold  mine --> gold  user drain buy  gold -10-> buy";
/// let program = Program::compile(&[Source::new("mine.mm", model)])?;
/// let program = Persona::new("saver.rules", "when gold >= 100 : fire buy max").attach(&program)?;
/// let setup = Setup::new(&program, &[], &[])?;
/// let player = Player::rules(&setup.program);
/// let results = Study::new(1, 1_000_025).play(&Scenario::new(setup, player, Script::default())?, &|_| {})?;
/// assert_eq!(results.values[0].summaries[0].as_ref().unwrap().mean.as_real(), 25.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Persona {
    name: String,
    bytes: Vec<u8>,
}

impl Persona {
    /// A file in any encoding that a model may have. Messages call it `name`.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), bytes: bytes.into() }
    }

    /// The same model with these rules, which [`Player::rules`](crate::Player::rules) follows. Tuning keeps them.
    ///
    /// # Errors
    /// The rules do not fit the model.
    pub fn attach(&self, program: &Program) -> Result<Program, Error> {
        model::with_persona(program, Source::new(&self.name, &self.bytes)).map_err(|cause| self.error(cause))
    }

    /// The same for the models that one run goes through. A rule rests under those that it does not fit.
    ///
    /// # Errors
    /// A rule fits none of them.
    pub fn attach_to_each(&self, programs: &[Program]) -> Result<Vec<Program>, Error> {
        let whole = programs.iter().map(|program| self.attach(program)).collect::<Result<Vec<_>, _>>();
        let source = Source::new(&self.name, &self.bytes);
        let spans = whole.is_err().then(|| programs.iter().find_map(|it| model::spans_of_rules(it, source)));
        let (Some(Some(spans)), [first, _, ..]) = (spans, programs) else { return whole };
        let text = text::decode(&self.bytes, usize::MAX).map(|it| it.text).unwrap_or_default();
        let only = |is_kept: &dyn Fn(usize) -> bool| {
            let mut text = text.clone();
            for (_, span) in spans.iter().enumerate().rev().filter(|&(place, _)| !is_kept(place)) {
                let range = span.start as usize..span.end as usize;
                let line_ends = "\n".repeat(text[range.clone()].matches('\n').count());
                text.replace_range(range, &line_ends);
            }
            Self::new(&self.name, text)
        };
        let fits = |program| -> Vec<_> {
            (0..spans.len()).map(|rule| only(&|it| it == rule).attach(program).is_ok()).collect()
        };
        let fitting: Vec<_> = programs.iter().map(fits).collect();
        only(&|rule| fitting.iter().all(|fits| !fits[rule])).attach(first)?;
        programs
            .iter()
            .zip(&fitting)
            .map(|(program, fits)| only(&|rule| fits[rule]).attach(program))
            .collect()
    }

    fn error(&self, cause: CompileError) -> Error {
        Error::new(format!("the persona `{}` does not fit the model", self.name)).caused_by(cause)
    }
}

/// Tries each rule in turn, and tells whether any has pressed something.
pub(crate) fn follow(graph: &Graph, hands: &mut impl Hands) -> Result<bool, Halt> {
    let (mut judge, mut has_acted) = (Judge::new(graph), false);
    for (place, rule) in graph.rules.iter().enumerate() {
        if !judge.gather(place, &mut skipping::present(hands.world())) {
            continue;
        }
        has_acted |= if rule.is_activation {
            activate(rule, &mut judge, hands)?
        } else {
            fire(graph, rule, &mut judge, hands)?
        };
    }
    Ok(has_acted)
}

/// Activates the best candidate, or all where the rule does not say which is best.
fn activate(rule: &Rule, judge: &mut Judge<'_>, hands: &mut impl Hands) -> Result<bool, micromach::Error> {
    let mut present = skipping::present(hands.world());
    let choices: Vec<_> = match rule.best {
        Some(_) => judge.choose(0, &mut present).into_iter().collect(),
        None => (0..judge.candidate_count())
            .filter_map(|place| judge.try_candidate(place, &mut present))
            .collect(),
    };
    drop(present);
    choices.iter().try_for_each(|&choice| hands.activate(judge.call(choice).target))?;
    Ok(!choices.is_empty())
}

/// Chooses anew for each firing, until one is refused.
fn fire(graph: &Graph, rule: &Rule, judge: &mut Judge<'_>, hands: &mut impl Hands) -> Result<bool, Halt> {
    let (mut times, most_singles) =
        if rule.is_max { (u64::MAX, skipping::MOST_SINGLE_FIRINGS) } else { (1, u32::MAX) };
    let (mut done, in_bulk_before) = (0, skipping::firings_in_bulk(hands.world()));
    while done < times {
        let Some(choice) = judge.choose(done, &mut skipping::present(hands.world())) else { break };
        let in_bulk = skipping::firings_in_bulk(hands.world()).wrapping_sub(in_bulk_before);
        if done >= MOST_FIRINGS || done.saturating_sub(in_bulk) >= most_singles.into() {
            return Err(Halt::Endless(rule.span, hands.world().step_number().saturating_add(1)));
        }
        times = choice.times.unwrap_or(times);
        let is_settled = done >= SETTLING_FIRINGS && judge.candidate_count() == 1 && is_fixed(graph, rule);
        let wanted = if is_settled { done.min(times - done).try_into().unwrap_or(u32::MAX) } else { 1 };
        let count = hands.fire(&judge.call(choice), wanted)?;
        done += u64::from(count);
        if count < wanted {
            break;
        }
    }
    Ok(done > 0)
}

/// Whether a rule reads nothing between its firings.
fn is_fixed(graph: &Graph, rule: &Rule) -> bool {
    let is_constant =
        |clause: &Clause| clause.arguments.iter().flatten().all(|&it| graph.exprs.constant(it).is_some());
    rule.best.is_none() && rule.clauses.iter().all(|clause| clause.filters.is_empty() && is_constant(clause))
}
