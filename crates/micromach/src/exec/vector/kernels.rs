//! Plain loops over a block of lanes, which the compiler turns into vectors.

use super::lane::Lane;
use super::program::{Binary, Slope, Ternary};
use super::tier::{Tier, kernel};
use crate::draw::Lots;

/// A number for each lane.
#[derive(Clone, Copy)]
pub(in crate::exec) enum Amounts<'a, L> {
    Each(&'a [L]),
    Same(L),
}

#[inline(always)]
pub(super) fn map<X: Copy, O>(out: &mut [O], x: &[X], function: impl Fn(X) -> O) {
    for (out, &x) in out.iter_mut().zip(x) {
        *out = function(x);
    }
}

/// Narrows cells to lanes, and gives all the bits that any has above `least`.
#[inline(always)]
pub(super) fn load<L: Lane>(out: &mut [L], cells: &[i64], least: i64) -> u64 {
    let mut bits = 0;
    for (out, &cell) in out.iter_mut().zip(cells) {
        bits |= cell.wrapping_sub(least) as u64;
        *out = L::load(cell);
    }
    bits
}

/// Maps rows' folded identities. Folding is a loop of its own, or its 64 bits would halve the vectors of the rest.
#[inline(always)]
pub(in crate::exec) fn by_identity<O>(out: &mut [O], serials: &[i64], function: impl Fn(u32) -> O + Copy) {
    const RUN: usize = 256;
    let mut folded = [0; RUN];
    for (out, serials) in out.chunks_mut(RUN).zip(serials.chunks(RUN)) {
        map(&mut folded, serials, |serial| Lots::fold(serial as u64));
        map(out, &folded[..serials.len()], function);
    }
}

#[inline(always)]
fn zip_two<L: Lane>(out: &mut [L], x: &[L], y: Amounts<'_, L>, function: impl Fn(L, L) -> L) {
    match y {
        Amounts::Same(y) => map(out, x, |x| function(x, y)),
        Amounts::Each(y) => {
            for ((out, &x), &y) in out.iter_mut().zip(x).zip(y) {
                *out = function(x, y);
            }
        }
    }
}

#[inline(always)]
fn zip_three<L: Lane>(out: &mut [L], x: &[L], y: &[L], z: Amounts<'_, L>, function: impl Fn(L, L, L) -> L) {
    match z {
        Amounts::Same(z) => zip_two(out, x, Amounts::Each(y), |x, y| function(x, y, z)),
        Amounts::Each(z) => {
            for (((out, &x), &y), &z) in out.iter_mut().zip(x).zip(y).zip(z) {
                *out = function(x, y, z);
            }
        }
    }
}

#[inline(always)]
pub(super) fn binary<L: Lane>(kind: Binary, out: &mut [L], x: &[L], y: Amounts<'_, L>) {
    match kind {
        Binary::Add => zip_two(out, x, y, L::plus),
        Binary::Subtract => zip_two(out, x, y, L::minus),
        Binary::Multiply => zip_two(out, x, y, L::times),
        Binary::Divide => zip_two(out, x, y, |x, y| L::floor(x, y.max(L::narrow(1)))),
        Binary::Least => zip_two(out, x, y, L::min),
        Binary::Greatest => zip_two(out, x, y, L::max),
        Binary::And => zip_two(out, x, y, |x, y| x & y),
        Binary::Or => zip_two(out, x, y, |x, y| x | y),
        Binary::Unless => zip_two(out, x, y, |x, y| !x & y),
        Binary::AtMost => zip_two(out, x, y, |x, y| L::truth(x <= y)),
        Binary::AtLeast => zip_two(out, x, y, |x, y| L::truth(x >= y)),
        Binary::Differs => zip_two(out, x, y, |x, y| L::truth(x != y)),
    }
}

#[inline(always)]
pub(super) fn ternary<L: Lane>(kind: Ternary, out: &mut [L], x: &[L], y: &[L], z: Amounts<'_, L>) {
    match kind {
        Ternary::AndAtMost => zip_three(out, x, y, z, |x, y, z| x & L::truth(y <= z)),
        Ternary::AndAtLeast => zip_three(out, x, y, z, |x, y, z| x & L::truth(y >= z)),
        Ternary::AddIf => zip_three(out, x, y, z, |x, y, z| x.plus(y & z)),
        Ternary::SubtractIf => zip_three(out, x, y, z, |x, y, z| x.minus(y & z)),
        Ternary::Choose => zip_three(out, x, y, z, |x, y, z| (x & !y) | (z & y)),
    }
}

#[inline(always)]
pub(super) fn quotient<L: Lane>(out: &mut [L], x: &[L], slope: Slope) {
    let (factor, constant) = (L::narrow(slope.factor), L::narrow(slope.constant));
    let ramp = move |x: L| x.times(factor).plus(constant).max(L::default());
    if slope.divisor.count_ones() == 1 {
        let shift = slope.divisor.trailing_zeros();
        map(out, x, |x| ramp(x).halved(shift));
    } else {
        let divide = L::divider(L::narrow(slope.divisor));
        map(out, x, |x| divide(ramp(x)));
    }
}

#[inline(always)]
pub(super) fn any<L: Lane>(x: &[L]) -> bool {
    x.iter().fold(L::default(), |any, &x| any | x) != L::default()
}

/// A bit for each of up to 64 items that passes a test.
#[inline(always)]
pub(in crate::exec) fn matches<T: Copy>(items: &[T], test: impl Fn(T) -> bool) -> u64 {
    let mut passed = [0u8; 64];
    map(&mut passed, items, |item| test(item).into());
    // The product gathers the lowest bit of each byte into the highest byte.
    let bits = |word: &[u8; 8]| u64::from_le_bytes(*word).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    passed.as_chunks().0.iter().rev().fold(0, |found, word| found << 8 | bits(word))
}

/// What the rows want in all, or more than any supply if that does not fit. Without tickets, all have one.
pub(in crate::exec) fn total_wish<T: Lane, L: Lane>(
    tier: Tier,
    tickets: Option<&[T]>,
    rates: Amounts<'_, L>,
) -> u64 {
    let total = match (tickets, rates) {
        (Some(tickets), Amounts::Same(rate)) => {
            let count = -kernel!(tier, T::sum(tickets.iter().copied()));
            return (count as u64).saturating_mul(rate.wide() as u64);
        }
        (Some(tickets), Amounts::Each(rates)) => {
            kernel!(
                tier,
                L::sum_of_rates(
                    tickets.iter().zip(rates).map(|(ticket, &rate)| L::narrow(ticket.wide()) & rate)
                )
            )
        }
        (None, Amounts::Each(rates)) => kernel!(tier, L::sum_of_rates(rates.iter().copied())),
        (None, Amounts::Same(_)) => unreachable!("the ticket of an `any` flow is its rate"),
    };
    total.try_into().unwrap_or(u64::MAX)
}

/// Clears the tickets that want more than `most`, but for those whose buckets come before `first`.
/// Tells whether any other is left.
pub(in crate::exec) fn clear_unservable<T: Lane, L: Lane>(
    tier: Tier,
    tickets: &mut [T],
    buckets: Option<&[i8]>,
    first: u8,
    rates: Amounts<'_, L>,
    most: i64,
) -> bool {
    #[inline(always)]
    fn sift<T: Lane>(
        tickets: &mut [T],
        is_served: impl Iterator<Item = bool>,
        may_win: impl Iterator<Item = bool>,
    ) -> bool {
        let mut left = T::default();
        for ((ticket, is_served), may_win) in tickets.iter_mut().zip(is_served).zip(may_win) {
            *ticket = *ticket & T::truth(is_served | may_win);
            left = left | (*ticket & T::truth(!is_served));
        }
        left != T::default()
    }
    let (may_win, len) = (move |rate: &L| rate.wide() as u64 <= most as u64, tickets.len());
    let is_served = move |bucket: &i8| (*bucket as u8) < first;
    match (buckets, rates) {
        (_, Amounts::Same(rate)) if may_win(&rate) => true,
        (None, Amounts::Same(_)) => {
            tickets.fill(T::default());
            false
        }
        (None, Amounts::Each(rates)) => {
            kernel!(tier, tickets => sift(tickets, (0..len).map(|_| false), rates.iter().map(may_win)))
        }
        (Some(buckets), Amounts::Same(_)) => {
            kernel!(tier, tickets => sift(tickets, buckets.iter().map(is_served), (0..len).map(|_| false)))
        }
        (Some(buckets), Amounts::Each(rates)) => {
            kernel!(tier, tickets => sift(tickets, buckets.iter().map(is_served), rates.iter().map(may_win)))
        }
    }
}
