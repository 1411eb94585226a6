//! What is known of some unknowns, and what follows from that. Every proof is checked here, in exact arithmetic.

use std::collections::{BTreeMap, BTreeSet};

use super::{Form, Number, Range, Symbol, abs, floor, is_negative, is_positive};

/// Elimination forgets what it cannot do within these. That loses precision, but never soundness.
const MOST_ELIMINATED: usize = 48;
const MOST_ROWS: usize = 120;
/// A longer fact does not narrow the ranges of its symbols.
const MOST_NARROWED: usize = 8;
/// Stands for the value of the form whose bound is sought.
const GOAL: Symbol = Symbol::MAX;

#[derive(Clone, Debug, Default)]
pub(crate) struct Case {
    ranges: Vec<Range>,
    is_whole: Vec<bool>,
    /// None of these is below 0.
    facts: Vec<Form>,
}

/// Facts that share symbols, with those symbols.
#[derive(Default)]
pub(super) struct Cluster<'a> {
    pub(super) facts: Vec<&'a Form>,
    symbols: BTreeSet<Symbol>,
}

/// The facts contradict each other.
struct Impossible;

impl Case {
    pub(crate) fn add_symbol(&mut self, range: Range, is_whole: bool) -> Symbol {
        self.ranges.push(if is_whole { range.inward() } else { range });
        self.is_whole.push(is_whole);
        self.ranges.len() - 1
    }

    /// A new unknown, or the only number that it can be.
    pub(crate) fn unknown(&mut self, range: Range, is_whole: bool) -> Form {
        match range.as_point() {
            Some(number) => Form::number(number.clone()),
            None => Form::symbol(self.add_symbol(range, is_whole)),
        }
    }

    pub(crate) fn size(&self) -> usize {
        self.ranges.len() + self.facts.len()
    }

    pub(crate) fn facts(&self) -> &[Form] {
        &self.facts
    }

    pub(crate) fn range_of(&self, symbol: Symbol) -> &Range {
        &self.ranges[symbol]
    }

    /// The range of a form, by those of its symbols alone.
    pub(crate) fn range(&self, form: &Form) -> Range {
        let terms = form.terms().iter().map(|(symbol, factor)| self.ranges[*symbol].scaled(factor));
        terms.fold(Range::point(form.constant.clone()), |sum, term| sum.plus(&term))
    }

    /// The range of a form, by the facts too.
    pub(crate) fn tight_range(&self, form: &Form) -> Range {
        Range { low: self.greatest(&form.negated()).map(|it| -it), high: self.greatest(form) }
    }

    /// Adds the fact that a form is not below 0. Gives `None` if that is seen to be impossible.
    pub(crate) fn assume(&mut self, form: &Form) -> Option<()> {
        let range = self.range(form);
        if !range.can_be_negative() || range.is_negative() {
            return (!range.is_negative()).then_some(());
        }
        let mut fact = form.clone();
        if form.symbols().all(|symbol| self.is_whole[symbol]) {
            fact = fact.in_lowest_terms();
            fact.constant = floor(&fact.constant);
        }
        for (symbol, factor) in fact.terms().iter().filter(|_| fact.terms().len() <= MOST_NARROWED) {
            let mut rest = fact.clone();
            rest.add_term(*symbol, -factor);
            let least = Range { low: self.range(&rest).high.map(|high| -high), high: None };
            let narrow = self.ranges[*symbol].meet(&least.scaled(&(Number::ONE / factor)));
            let narrow = if self.is_whole[*symbol] { narrow.inward() } else { narrow };
            if narrow.is_empty() {
                return None;
            }
            self.ranges[*symbol] = narrow;
        }
        if fact.terms().len() > 1 {
            self.facts.push(fact);
        }
        Some(())
    }

    /// Adds the fact that `low <= high`, where that is known to be possible.
    pub(crate) fn relate(&mut self, low: &Form, high: &Form) {
        let _ = self.assume(&high.minus(low));
    }

    pub(crate) fn is_impossible(&self) -> bool {
        let clusters = self.clusters(self.facts.iter().flat_map(Form::symbols));
        clusters.iter().any(|it| it.facts.len() > 1 && self.eliminate(it, &Form::default()).is_err())
    }

    /// A number that the form never exceeds.
    pub(crate) fn greatest(&self, form: &Form) -> Option<Number> {
        let (mut rest, mut total) = (form.clone(), Number::ZERO);
        for cluster in self.clusters(form.symbols()) {
            let mut part = Form::default();
            for (symbol, factor) in cluster.symbols.iter().filter_map(|&it| Some((it, form.factor(it)?))) {
                part.add_term(symbol, factor.clone());
                rest.add_term(symbol, -factor);
            }
            // In a case that is impossible, any bound is true.
            let high = self.eliminate(&cluster, &part).unwrap_or(None);
            total += Range { low: None, high }.meet(&self.range(&part)).high?;
        }
        let total = total + self.range(&rest).high?;
        let is_whole = form.symbols().all(|symbol| self.is_whole[symbol]) && form.grain().is_one();
        Some(if is_whole { floor(&total) } else { total })
    }

    pub(crate) fn is_never_positive(&self, form: &Form) -> bool {
        !self.range(form).can_be_positive() || self.greatest(form).is_some_and(|high| !is_positive(&high))
    }

    /// The facts that bear on some symbols.
    pub(super) fn clusters(&self, symbols: impl Iterator<Item = Symbol>) -> Vec<Cluster<'_>> {
        let mut facts_of = BTreeMap::<Symbol, Vec<usize>>::new();
        for (index, fact) in self.facts.iter().enumerate() {
            fact.symbols().for_each(|symbol| facts_of.entry(symbol).or_default().push(index));
        }
        let (mut clusters, mut is_taken) = (Vec::new(), vec![false; self.facts.len()]);
        for first in symbols {
            let (mut cluster, mut pending) = (Cluster::default(), vec![first]);
            while let Some(symbol) = pending.pop() {
                for index in facts_of.remove(&symbol).unwrap_or_default() {
                    cluster.symbols.insert(symbol);
                    if !std::mem::replace(&mut is_taken[index], true) {
                        cluster.facts.push(&self.facts[index]);
                        pending.extend(self.facts[index].symbols());
                    }
                }
            }
            clusters.extend((!cluster.facts.is_empty()).then_some(cluster));
        }
        clusters
    }

    /// An upper bound of a form, from the multiple of a fact that cancels one of its terms. That serves for long sums.
    fn by_one_fact(&self, form: &Form, fact: &Form) -> Option<Number> {
        let shares =
            fact.terms().iter().filter_map(|(symbol, factor)| Some(-(form.factor(*symbol)? / factor)));
        let mut shares: Vec<_> = shares.filter(is_positive).collect();
        shares.sort();
        let mut sum = fact.scaled(shares.get(shares.len() / 2)?);
        sum.add(form);
        self.range(&sum).high
    }

    /// An upper bound of a form, by Fourier and Motzkin's elimination.
    fn eliminate(&self, cluster: &Cluster<'_>, form: &Form) -> Result<Option<Number>, Impossible> {
        if cluster.symbols.len() > MOST_ELIMINATED {
            return Ok(cluster
                .facts
                .iter()
                .take(MOST_ROWS)
                .filter_map(|fact| self.by_one_fact(form, fact))
                .min());
        }
        let mut rows: Vec<_> = cluster.facts.iter().map(|&fact| fact.clone()).collect();
        rows.push(form.minus(&Form::symbol(GOAL)));
        let mut left = cluster.symbols.clone();
        while let Some(&symbol) = left.iter().min_by_key(|&&symbol| pairs(&rows, symbol)) {
            left.remove(&symbol);
            let Range { low, high } = &self.ranges[symbol];
            rows.extend(low.iter().map(|low| Form::symbol(symbol).shifted(-low)));
            rows.extend(high.iter().map(|high| Form::symbol(symbol).negated().shifted(high.clone())));
            rows = without(rows, symbol)?;
        }
        let bounds = rows.iter().filter_map(|row| Some(&row.constant / abs(row.factor(GOAL)?)));
        Ok(bounds.min())
    }
}

/// How many rows the elimination of a symbol makes.
fn pairs(rows: &[Form], symbol: Symbol) -> usize {
    let factors = rows.iter().filter_map(|row| row.factor(symbol));
    let above = factors.clone().filter(|factor| is_positive(factor)).count();
    (above + 1) * (factors.count() - above + 1)
}

/// What follows from some rows without naming a symbol.
fn without(rows: Vec<Form>, symbol: Symbol) -> Result<Vec<Form>, Impossible> {
    let (mut above, mut below, mut rest) = (Vec::new(), Vec::new(), Vec::new());
    for row in rows {
        match row.factor(symbol) {
            Some(factor) if is_positive(factor) => above.push(row.scaled(&(Number::ONE / factor))),
            Some(factor) => below.push(row.scaled(&(Number::NEG_ONE / factor))),
            None => rest.push(row),
        }
    }
    for sum in above.iter().flat_map(|above| below.iter().map(|below| above.plus(below))) {
        match sum.terms().first() {
            Some((_, first)) => rest.push(sum.scaled(&(Number::ONE / abs(first)))),
            None if is_negative(&sum.constant) => return Err(Impossible),
            None => {}
        }
    }
    // Of rows that differ only in their constant, the strongest sorts first.
    rest.sort_by(|a, b| (a.terms().len(), a).cmp(&(b.terms().len(), b)));
    rest.dedup_by(|later, first| later.terms() == first.terms());
    rest.truncate(MOST_ROWS);
    Ok(rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Against every point of small random cases.
    #[test]
    fn a_bound_holds_at_every_point_that_meets_the_facts() {
        let (mut rng, mut tight) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..300 {
            let mut random = || {
                let mut form = Form::number(rng.i32(-4..9));
                (0..3).for_each(|symbol| form.add_term(symbol, rng.i32(-3..4).into()));
                form
            };
            let (facts, goal, mut case) = ([random(), random(), random()], random(), Case::default());
            (0..3).for_each(|_| drop(case.unknown(Range::new(0, 3), true)));
            let at = |form: &Form, point: usize| form.value(|symbol| (point >> (2 * symbol) & 3).into());
            let points = (0..64).filter(|&point| facts.iter().all(|fact| !is_negative(&at(fact, point))));
            let Some(greatest) = points.map(|point| at(&goal, point)).max() else { continue };
            assert!(facts.iter().all(|fact| case.assume(fact).is_some()) && !case.is_impossible());
            let bound = case.greatest(&goal).unwrap();
            assert!(bound >= greatest);
            tight += usize::from(bound == greatest);
        }
        assert!(tight > 150, "{tight}");
    }
}
