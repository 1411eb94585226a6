//! Reads the sections of format 1 into the present form. Released saves have these types, so they never change.

use serde::Deserialize;

use super::codec::decode;
use super::list::List;
use super::portable::{self, Column, Ends, Instances, Name, Saved, SavedFlow};
use crate::error::Error;
use crate::eval::CARRY_UNITS;

/// How many of the present units of a remainder make one of format 1.
const UNIT: i64 = CARRY_UNITS / 705_600_000;

#[derive(Deserialize)]
struct Clock {
    step: u64,
    waves: u64,
    seed: u64,
    ordered: bool,
    _budget: u64,
    next_key: u32,
}

#[derive(Deserialize)]
struct Entry {
    parent: u32,
    name: Name,
    requests: Column,
    amounts: Column,
    body: Body,
}

#[derive(Deserialize)]
enum Body {
    Group,
    Source,
    Drain,
    Converter,
    Pool {
        at: Option<i64>,
    },
    Delay {
        transit: Column,
    },
    Gate {
        targets: Column,
        places: Column,
    },
    InstancePool {
        _definition: Name,
        key: u32,
        last_serial: i64,
        last_numbers: Column,
        serials: Column,
        numbers: Column,
        tags: Column,
    },
}

#[derive(Deserialize)]
struct CarryFlow {
    scope: u32,
    known_by: FlowName,
    table: u32,
    remainders: Column,
}

#[derive(Deserialize)]
enum FlowName {
    Label(Name),
    Ends { origin: u32, target: u32, rank: u32 },
}

pub(super) fn read(clock: &[u8], entries: &[u8], flows: &[u8]) -> Result<Saved, Error> {
    let Clock { step, waves, seed, ordered, next_key, .. } = decode(clock)?;
    let mut saved = Saved {
        clock: portable::Clock { step, waves, seed, ordered, next_key },
        entries: List::try_of(decode::<List<_>>(entries)?.0.into_iter().map(upgrade_entry))?,
        flows: List::of(decode::<List<_>>(flows)?.0.into_iter().map(upgrade_flow))?,
        parked: List::new(),
    };
    mark_played(&mut saved)?;
    Ok(saved)
}

fn upgrade_entry(Entry { parent, name, requests, amounts, body }: Entry) -> Result<portable::Entry, Error> {
    let body = match body {
        Body::Group => portable::Body::Group,
        Body::Source => portable::Body::Source,
        Body::Drain => portable::Body::Drain,
        Body::Converter => portable::Body::Converter,
        // The format does not say where the game set a pool, so that is wherever it has left its `at`.
        Body::Pool { at } => {
            let changed = (0..).zip(amounts.iter()).filter(|&(_, &amount)| Some(amount) != at);
            portable::Body::Pool { played: false, set: List::of(changed.map(|(row, _)| row))? }
        }
        Body::Delay { transit } => portable::Body::Delay { transit },
        Body::Gate { targets, places } => portable::Body::Gate { targets, places },
        Body::InstancePool { key, last_serial, last_numbers, serials, numbers, tags, .. } => {
            portable::Body::InstancePool(Instances { key, last_serial, last_numbers, serials, numbers, tags })
        }
    };
    Ok(portable::Entry { parent, name, requests, amounts, body })
}

fn upgrade_flow(CarryFlow { scope, known_by, table, mut remainders }: CarryFlow) -> SavedFlow {
    // A remainder that was out of range stays so, and is refused with the rest of what is impossible.
    remainders.iter_mut().for_each(|remainder| *remainder = remainder.saturating_mul(UNIT));
    let (label, ends) = match known_by {
        FlowName::Label(label) => (Some(label), None),
        FlowName::Ends { origin, target, rank } => (None, Some(Ends { origin, target, rank })),
    };
    SavedFlow { scope, label, ends, table, remainders }
}

/// The only flows that the format shows are gates' outputs and `carry` flows without a label.
fn mark_played(saved: &mut Saved) -> Result<(), Error> {
    let ends = saved.flows.iter().filter_map(|flow| flow.ends).flat_map(|ends| [ends.origin, ends.target]);
    let targets = saved.entries.iter().flat_map(|entry| match &entry.body {
        portable::Body::Gate { targets, .. } => &targets[..],
        _ => &[],
    });
    let touched = List::of(ends.chain(targets.filter_map(|&target| target.try_into().ok())))?;
    for &index in touched.iter() {
        if let Some(portable::Entry { body: body @ portable::Body::Pool { .. }, .. }) =
            saved.entries.get_mut(index as usize)
        {
            *body = portable::Body::Pool { played: true, set: List::new() };
        }
    }
    Ok(())
}
