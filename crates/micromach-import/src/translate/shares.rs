//! The arithmetic of a gate's outputs.

use super::wiring::Wiring;
use crate::diagram::{End, Luck};
use crate::expr::{Comparison, Expr};
use crate::label::{Quantity, Share, Test};

/// The largest die whose faces are counted one by one.
const MOST_FACES: f64 = 1000.0;
const MOST_DENOMINATOR: u32 = 10_000;

pub fn has_tests(shares: &[(usize, Share)]) -> bool {
    shares.iter().any(|(_, share)| matches!(share, Share::Test(_)))
}

/// Beside conditions, a number is a condition too. What has none takes the rest.
pub fn as_test(share: Share) -> Option<Test> {
    match share {
        Share::Test(test) => Some(test),
        Share::Weight(Quantity { value, .. }) => Some(Test::Compare(Comparison::Equal, value)),
        Share::Rest => None,
    }
}

/// Whether a gate has conditions for which weights cannot stand.
pub fn needs_action(wiring: &Wiring<'_>, gate: usize, luck: Option<Luck>) -> bool {
    let shares = wiring.shares(gate);
    has_tests(&shares) && luck.and_then(|luck| faces(wiring, luck, &shares)).is_none()
}

/// How many faces of a gate's one die meet each condition, and how many meet none. Gives nothing if a face
/// meets two, or a condition can change.
pub fn faces(wiring: &Wiring<'_>, luck: Luck, shares: &[(usize, Share)]) -> Option<(Vec<f64>, f64)> {
    let sides = wiring.labels.sides(luck).filter(|&sides| sides <= MOST_FACES)?;
    if shares
        .iter()
        .any(|&(link, _)| !wiring.on(End::Link(link)).is_empty() || wiring.diagram.links[link].filters)
    {
        return None;
    }
    let (mut counts, mut unmet) = (vec![0.0; shares.len()], 0.0);
    let tests: Vec<_> = shares.iter().map(|(_, share)| as_test(share.clone())).collect();
    for face in 1..=sides as u32 {
        let mut met = None;
        for (index, test) in tests.iter().enumerate() {
            let Some(test) = test else { continue };
            if test.of(f64::from(face).into()).constant()? != 0.0 && met.replace(index).is_some() {
                return None;
            }
        }
        *met.or_else(|| tests.iter().position(Option::is_none)).map_or(&mut unmet, |it| &mut counts[it]) +=
            1.0;
    }
    Some((counts, unmet))
}

/// How many of the ranks from 1 to `count` meet a test.
pub fn ranks(test: &Test, count: &Expr) -> Expr {
    let up_to = |rank: Expr| count.clone().at_most(rank).at_least(0.0);
    let below = |bound: &Expr| up_to(bound.clone().ceil() - 1.0);
    let within = |bound: &Expr| up_to(bound.clone().floor());
    match test {
        Test::Between(low, high) => (within(high) - below(low)).at_least(0.0),
        Test::Compare(Comparison::Less, bound) => below(bound),
        Test::Compare(Comparison::AtMost, bound) => within(bound),
        Test::Compare(Comparison::Equal, bound) => within(bound) - below(bound),
        Test::Compare(Comparison::Unequal, bound) => count.clone() - (within(bound) - below(bound)),
        Test::Compare(Comparison::AtLeast, bound) => count.clone() - below(bound),
        Test::Compare(Comparison::Greater, bound) => count.clone() - within(bound),
    }
}

/// The least number by which these must be multiplied to be whole, or else one that keeps enough digits.
pub fn denominator(weights: &[f64]) -> f64 {
    let is_whole = |it: f64| (it - it.round()).abs() < 1e-9;
    let mut denominator = 1;
    for weight in weights {
        let mut multiples = (denominator..=MOST_DENOMINATOR).step_by(denominator as usize);
        denominator = multiples.find(|&it| is_whole(weight * f64::from(it))).unwrap_or(MOST_DENOMINATOR);
    }
    denominator.into()
}

/// Whole weights in their lowest terms.
pub fn reduced(weights: impl Iterator<Item = f64>) -> Vec<f64> {
    let weights: Vec<_> = weights.map(|it| it.round().max(0.0)).collect();
    let common = weights.iter().fold(0.0, |mut common, &(mut weight)| {
        while weight != 0.0 {
            (common, weight) = (weight, common % weight);
        }
        common
    });
    weights.into_iter().map(|weight| weight / f64::max(common, 1.0)).collect()
}
