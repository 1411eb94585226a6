//! From the solver's floating-point answer to the exact one that it stands for.

use super::{Form, Number, from_f64, to_f64};

/// The solver's error, as a share of the numbers concerned.
const ERROR: f64 = 1e-9;
/// How many terms elimination may work on.
const MOST_WORK: usize = 3_000_000;

/// The simplest fraction that is not below 0 and that the solver could mean.
pub(super) fn simplest_near(value: f64) -> Option<Number> {
    if value < ERROR {
        return Some(Number::ZERO);
    }
    Some(Number::simplest_in(from_f64(value * (1.0 - ERROR))?, from_f64(value * (1.0 + ERROR))?))
}

/// Makes exactly 0 each row that the solver left at about 0, by Gauss's elimination. Unknowns that this leaves
/// free keep their `simple` values.
pub(super) fn exact(rows: &[Form], rough: &[f64], mut simple: Vec<Number>) -> Option<Vec<Number>> {
    let is_tight = |row: &&Form| {
        let terms = row.terms().iter().map(|(symbol, factor)| rough[*symbol] * to_f64(factor));
        let terms = terms.chain([to_f64(&row.constant)]);
        terms.clone().sum::<f64>().abs() <= ERROR * terms.map(f64::abs).sum::<f64>()
    };
    let mut tight: Vec<_> = rows.iter().filter(is_tight).collect();
    tight.sort_by_key(|row| row.terms().len());
    let mut uses = vec![0usize; rough.len()];
    tight.iter().flat_map(|row| row.symbols()).for_each(|symbol| uses[symbol] += 1);

    // Each row that is kept has the factor 1 for its own unknown, and none for those of earlier rows.
    let (mut kept, mut row_of, mut work) = (Vec::<(usize, Form)>::new(), vec![None; rough.len()], 0);
    for whole in tight {
        let mut row = Form::number(whole.constant.clone());
        for (symbol, factor) in whole.terms().iter().filter(|(symbol, _)| !simple[*symbol].is_zero()) {
            row.add_term(*symbol, factor.clone());
        }
        while let Some(index) = row.symbols().filter_map(|symbol| row_of[symbol]).min() {
            let (symbol, earlier): &(usize, Form) = &kept[index];
            row.add_scaled(earlier, &-row.factor(*symbol)?.clone());
            work += row.terms().len() + earlier.terms().len();
            if work > MOST_WORK {
                return None;
            }
        }
        if let Some((symbol, factor)) = row.terms().iter().min_by_key(|(symbol, _)| uses[*symbol]) {
            row_of[*symbol] = Some(kept.len());
            kept.push((*symbol, row.scaled(&(Number::ONE / factor))));
        }
    }
    for (symbol, row) in kept.iter().rev() {
        simple[*symbol] = Number::ZERO;
        simple[*symbol] = -row.value(|other| simple[other].clone());
    }
    Some(simple)
}
