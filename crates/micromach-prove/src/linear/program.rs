//! Linear programs that ask for weights. The solver works in floating point, so its answers are only proposals.

use std::collections::BTreeMap;
use std::time::Duration;

use microlp::{ComparisonOp, OptimizationDirection, Problem, Solution, SolveOptions, TerminationReason};

use super::{Case, Form, Number, Symbol, is_negative, is_positive, to_f64, vertex};

/// The solver cannot weigh a greater number against 1. Such a bound counts as none, and such a fact is dropped.
const LARGEST: i64 = 10_000_000;
/// What a program costs to set up, and for each row, where checking a move costs 1.
const COSTS: [usize; 2] = [100, 10];
/// How hard the solver may try to make unknowns whole.
const MOST_BRANCHES: u64 = 2_000;

/// How much more may be solved and checked.
pub(crate) struct Effort(usize);

impl Default for Effort {
    fn default() -> Self {
        Self(500_000)
    }
}

impl Effort {
    pub(crate) fn of_rows(rows: usize) -> Self {
        Self(rows * COSTS[1])
    }

    pub(crate) fn spend(&mut self, work: usize) -> Option<()> {
        self.0 = self.0.saturating_sub(work);
        (self.0 > 0).then_some(())
    }

    /// Solves a problem of some size. The solver has no limit on its iterations, so one that goes in circles
    /// is stopped by the clock, and is then asked no more. The limit is so far beyond what a problem of that size
    /// takes that a slow or busy machine gets the same answers.
    pub(crate) fn solve(&mut self, problem: &Problem, size: usize) -> Option<Solution> {
        self.spend(COSTS[0] + COSTS[1] * size)?;
        let mut options = SolveOptions::default();
        options.time_limit = Some(Duration::from_millis(5_000 + 20 * size as u64));
        options.node_limit = Some(MOST_BRANCHES);
        let outcome = problem.solve_with(options).ok()?;
        if outcome.termination_reason() == TerminationReason::TimeLimit {
            self.0 = 0;
        }
        outcome.into_solution().ok()
    }
}

/// Asks for the cheapest unknowns, none below 0, that leave no row above 0.
#[derive(Default)]
pub(crate) struct LinearProgram {
    costs: Vec<f64>,
    rows: Vec<Form>,
}

impl LinearProgram {
    pub(crate) fn unknown(&mut self, cost: f64) -> Form {
        self.costs.push(cost);
        Form::symbol(self.costs.len() - 1)
    }

    /// Demands that a sum of products is nowhere above 0 in a case. Each is a form in this program's unknowns
    /// times one in the case's symbols.
    ///
    /// By Farkas's lemma that is so if it holds over the symbols' ranges once some multiples of the facts are added.
    pub(crate) fn demand<'a>(
        &mut self,
        case: &'a Case,
        products: impl IntoIterator<Item = (Form, &'a Form)>,
    ) {
        let (mut total, mut slopes) = (Form::default(), BTreeMap::<Symbol, Form>::new());
        let mut add = |slopes: &mut BTreeMap<Symbol, Form>, weight: &Form, form: &Form| {
            total.add_scaled(weight, &form.constant);
            for (symbol, factor) in form.terms().iter().filter(|_| !weight.is_zero()) {
                slopes.entry(*symbol).or_default().add_scaled(weight, factor);
            }
        };
        products.into_iter().for_each(|(weight, form)| add(&mut slopes, &weight, form));
        let largest = Number::from(LARGEST);
        for fact in case.clusters(slopes.keys().copied()).into_iter().flat_map(|cluster| cluster.facts) {
            let size = fact.terms().iter().map(|(_, factor)| super::abs(factor)).max();
            let fact = fact.scaled(&(Number::ONE / size.unwrap_or(Number::ONE)));
            if super::abs(&fact.constant) <= largest {
                add(&mut slopes, &self.unknown(0.0), &fact);
            }
        }
        for (symbol, slope) in slopes {
            let range = case.range_of(symbol);
            let low = range.low.clone().filter(|low| *low >= -&largest).map(|low| low.min(largest.clone()));
            let high = range.high.clone().filter(|high| *high <= largest).map(|high| high.max(-&largest));
            match (low, high) {
                (Some(low), Some(high)) => {
                    total.add_scaled(&slope, &low);
                    total.add_scaled(&self.part_above_zero(slope), &(high - low));
                }
                (Some(low), None) => {
                    total.add_scaled(&slope, &low);
                    self.add_row(slope);
                }
                (None, Some(high)) => {
                    total.add_scaled(&slope, &high);
                    self.add_row(slope.negated());
                }
                (None, None) => [slope.negated(), slope].into_iter().for_each(|row| self.add_row(row)),
            }
        }
        self.add_row(total);
    }

    fn part_above_zero(&mut self, form: Form) -> Form {
        if !can_be_positive(&form) {
            return Form::default();
        } else if !can_be_positive(&form.negated()) {
            return form;
        }
        let part = self.unknown(0.0);
        self.add_row(form.minus(&part));
        part
    }

    fn add_row(&mut self, row: Form) {
        self.rows.extend(can_be_positive(&row).then_some(row));
    }

    /// Gives what `check` makes of the first proposal for the unknowns that it accepts.
    pub(crate) fn solve<T>(
        mut self,
        effort: &mut Effort,
        check: impl Fn(&[Number]) -> Option<T>,
    ) -> Option<T> {
        self.rows.sort();
        self.rows.dedup();

        // A row that no unknown lowers is most often why there is no answer.
        let can_fall = |row: &Form| row.terms().iter().any(|(_, factor)| is_negative(factor));
        if self.rows.iter().any(|row| is_positive(&row.constant) && !can_fall(row)) {
            return None;
        }
        let mut problem = Problem::new(OptimizationDirection::Minimize);
        let unknowns: Vec<_> =
            self.costs.iter().map(|&cost| problem.add_var(cost, (0.0, f64::INFINITY))).collect();
        for row in &self.rows {
            let terms = row.terms().iter().map(|(symbol, factor)| (unknowns[*symbol], to_f64(factor)));
            problem.add_constraint(terms.collect::<Vec<_>>(), ComparisonOp::Le, -to_f64(&row.constant));
        }
        let solution = effort.solve(&problem, self.rows.len())?;
        let rough: Vec<_> = unknowns.iter().map(|&unknown| solution.var_value(unknown)).collect();
        let simple: Vec<_> =
            rough.iter().map(|&value| vertex::simplest_near(value)).collect::<Option<_>>()?;
        check(&simple).or_else(|| check(&vertex::exact(&self.rows, &rough, simple)?))
    }
}

fn can_be_positive(form: &Form) -> bool {
    is_positive(&form.constant) || form.terms().iter().any(|(_, factor)| is_positive(factor))
}
