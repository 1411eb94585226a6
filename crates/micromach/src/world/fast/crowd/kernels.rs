//! Plain loops over a block of lanes, which the compiler turns into vectors.

use super::lane::Lane;
use super::ops::{MOST_ENDS, NO_TICKET, Slope, Three, Two};
use super::tier::{Tier, kernel};
use crate::world::draw::Lots;

/// An operation's last operand.
#[derive(Clone, Copy)]
pub enum Last<'a, L> {
    Each(&'a [L]),
    Same(L),
}

#[inline(always)]
pub fn map<X: Copy, O>(out: &mut [O], x: &[X], function: impl Fn(X) -> O) {
    for (out, &x) in out.iter_mut().zip(x) {
        *out = function(x);
    }
}

/// Maps rows' folded identities. Folding is a loop of its own, or its 64 bits would halve the vectors of the rest.
#[inline(always)]
pub fn by_identity<O>(out: &mut [O], serials: &[i64], function: impl Fn(u32) -> O + Copy) {
    const RUN: usize = 256;
    let mut folded = [0; RUN];
    for (out, serials) in out.chunks_mut(RUN).zip(serials.chunks(RUN)) {
        map(&mut folded, serials, |serial| Lots::fold(serial as u64));
        map(out, &folded[..serials.len()], function);
    }
}

#[inline(always)]
fn zip_two<L: Lane>(out: &mut [L], x: &[L], y: Last<'_, L>, function: impl Fn(L, L) -> L) {
    match y {
        Last::Same(y) => map(out, x, |x| function(x, y)),
        Last::Each(y) => {
            for ((out, &x), &y) in out.iter_mut().zip(x).zip(y) {
                *out = function(x, y);
            }
        }
    }
}

#[inline(always)]
fn zip_three<L: Lane>(out: &mut [L], x: &[L], y: &[L], z: Last<'_, L>, function: impl Fn(L, L, L) -> L) {
    match z {
        Last::Same(z) => {
            for ((out, &x), &y) in out.iter_mut().zip(x).zip(y) {
                *out = function(x, y, z);
            }
        }
        Last::Each(z) => {
            for (((out, &x), &y), &z) in out.iter_mut().zip(x).zip(y).zip(z) {
                *out = function(x, y, z);
            }
        }
    }
}

#[inline(always)]
pub fn two<L: Lane>(kind: Two, out: &mut [L], x: &[L], y: Last<'_, L>) {
    match kind {
        Two::Add => zip_two(out, x, y, L::plus),
        Two::Subtract => zip_two(out, x, y, L::minus),
        Two::Multiply => zip_two(out, x, y, L::times),
        Two::Least => zip_two(out, x, y, L::min),
        Two::Greatest => zip_two(out, x, y, L::max),
        Two::And => zip_two(out, x, y, |x, y| x & y),
        Two::Or => zip_two(out, x, y, |x, y| x | y),
        Two::Unless => zip_two(out, x, y, |x, y| !x & y),
        Two::AtMost => zip_two(out, x, y, |x, y| L::truth(x <= y)),
        Two::AtLeast => zip_two(out, x, y, |x, y| L::truth(x >= y)),
        Two::Has => zip_two(out, x, y, |x, y| L::truth(x & y != L::default())),
    }
}

#[inline(always)]
pub fn three<L: Lane>(kind: Three, out: &mut [L], x: &[L], y: &[L], z: Last<'_, L>) {
    match kind {
        Three::AndAtMost => zip_three(out, x, y, z, |x, y, z| x & L::truth(y <= z)),
        Three::AndAtLeast => zip_three(out, x, y, z, |x, y, z| x & L::truth(y >= z)),
        Three::AddIf => zip_three(out, x, y, z, |x, y, z| x.plus(y & z)),
        Three::SubtractIf => zip_three(out, x, y, z, |x, y, z| x.minus(y & z)),
    }
}

#[inline(always)]
pub fn quotient<L: Lane>(out: &mut [L], x: &[L], slope: Slope) {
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
pub fn any<L: Lane>(x: &[L]) -> bool {
    x.iter().fold(L::default(), |any, &x| any | x) != L::default()
}

pub fn total<L: Lane>(tier: Tier, x: &[L]) -> u64 {
    kernel!(tier, L::total(x))
}

/// Serves a block's tickets in order, out of `supplies`, and marks the ends that ran short.
pub fn serve<L: Lane>(tier: Tier, out: &mut [L], all: bool, amounts: &[&[L]], supplies: &mut [Supply]) {
    let (tickets, zero) = (amounts[0], L::default());
    let lost = if all { L::narrow(NO_TICKET) } else { zero };
    let mut wanted = [0; MOST_ENDS];
    for ((wanted, amounts), supply) in wanted.iter_mut().zip(amounts).zip(&mut *supplies) {
        *wanted = total(tier, amounts);
        supply.ran_short |= *wanted > supply.left;
    }
    if supplies.iter().zip(wanted).all(|(supply, wanted)| wanted <= supply.left) {
        supplies.iter_mut().zip(wanted).for_each(|(supply, wanted)| supply.left -= wanted);
        return out.copy_from_slice(tickets);
    }
    if let [Supply { left, .. }] = *supplies
        && left < i16::MAX as u64
    {
        let most = L::narrow(left as i64);
        let or_fits = move |hope, &ticket: &L| hope | L::truth((ticket > zero) & (ticket <= most));
        if left == 0 || (all && kernel!(tier, tickets.iter().fold(zero, or_fits)) == zero) {
            return kernel!(tier, out => map(out, tickets, |ticket| if ticket > zero { lost } else { ticket }));
        }
    }
    serve_one_by_one(out, all, amounts, supplies);
}

fn serve_one_by_one<L: Lane>(out: &mut [L], all: bool, amounts: &[&[L]], supplies: &mut [Supply]) {
    if let ([tickets], [supply], true) = (amounts, &mut *supplies, all) {
        let mut left = supply.left;
        for (out, &ticket) in out.iter_mut().zip(*tickets) {
            // No ticket is more than any supply.
            let wins = (ticket.wide() as u64) <= left.min(i64::MAX as u64);
            left -= if wins { ticket.wide() as u64 } else { 0 };
            *out = ticket | L::truth(!wins);
        }
        supply.left = left;
        return;
    }
    for (row, out) in out.iter_mut().enumerate() {
        *out = amounts[0][row];
        if out.wide() == NO_TICKET {
            continue;
        }
        let amount = |end: usize| amounts[end][row].wide() as u64;
        if !all {
            let won = supplies.iter().fold(amount(0), |won, supply| won.min(supply.left));
            supplies.iter_mut().for_each(|supply| supply.left -= won);
            *out = L::narrow(won as i64);
        } else if supplies.iter().enumerate().all(|(end, supply)| amount(end) <= supply.left) {
            supplies.iter_mut().enumerate().for_each(|(end, supply)| supply.left -= amount(end));
        } else {
            *out = L::narrow(NO_TICKET);
        }
    }
}

/// What one end of a claim can give or hold.
#[derive(Clone, Copy, Debug, Default)]
pub struct Supply {
    /// When the claim's turn came. Later passes serve it again from this.
    pub offered: u64,
    pub left: u64,
    pub ran_short: bool,
}
