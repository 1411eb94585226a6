//! Anyone can write a correct checksum, so a save must also hold a state that could have been.

use super::list::List;
use super::portable::{
    Body, Entry, Instances, KEY_LIMIT, ParkedEntry, SERIAL_LIMIT, Saved, SavedFlow, TOP, pools_around,
};
use super::requests::{ACTIVATED, ASKED, DELIVERY};
use crate::error::Error;
use crate::eval::CARRY_UNITS;
use crate::number::Real;

const IMPOSSIBLE_KEYS: &str = "the keys of its instance pools are impossible";

fn require(holds: bool, otherwise: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::DamagedSave(otherwise)) }
}

fn is_below(number: i64, limit: usize) -> bool {
    usize::try_from(number).is_ok_and(|number| number < limit)
}

fn are_distinct(numbers: impl Iterator<Item = i64>) -> Result<bool, Error> {
    let mut numbers = List::of(numbers)?;
    numbers.sort_unstable();
    Ok(numbers.is_sorted_by(|a, b| a < b))
}

pub(super) fn validate(saved: &Saved) -> Result<(), Error> {
    check_tree(&List::of(saved.entries.iter())?, |parent| {
        matches!(parent, Body::Group | Body::InstancePool(_))
    })?;
    let keys = saved.entries.iter().filter_map(|entry| Some(entry.body.instances()?.key.into()));
    require((1..KEY_LIMIT).contains(&saved.clock.next_key) && are_distinct(keys)?, IMPOSSIBLE_KEYS)?;
    for (entry, &pool) in saved.entries.iter().zip(pools_around(saved.entries.iter())?.iter()) {
        require(!matches!(entry.body, Body::FormerInstances(_) | Body::Mention), "a node is of no kind")?;
        check_entry(entry, saved.rows_in(pool), pool != TOP, saved.entries.len())?;
    }
    saved.flows.iter().try_for_each(|flow| check_flow(saved, flow))?;
    if saved.parked.is_empty() { Ok(()) } else { check_parked(&saved.parked) }
}

fn check_tree(entries: &[&Entry], can_contain: fn(&Body) -> bool) -> Result<(), Error> {
    let has_top = matches!(entries.first(), Some(Entry { parent: TOP, body: Body::Group, .. }));
    require(has_top && u32::try_from(entries.len()).is_ok(), "it has no top level")?;
    let follows_its_parent = |(index, entry): (u32, &&Entry)| {
        entry.parent < index && can_contain(&entries[entry.parent as usize].body)
    };
    require((1..).zip(&entries[1..]).all(follows_its_parent), "a node lies in no instance")
}

fn check_parked(parked: &[ParkedEntry]) -> Result<(), Error> {
    let entries = List::of(parked.iter().map(|parked| &parked.entry))?;
    check_tree(&entries, |_| true)?;
    for (ParkedEntry { entry, owners }, &pool) in
        parked.iter().zip(pools_around(entries.iter().copied())?.iter())
    {
        let valid = entry.requests.is_empty()
            && (entry.body.kind().is_none() || entry.body.store().is_some())
            && !matches!(&entry.body, Body::Choice { keys } if keys.len() != 1)
            && (owners.is_empty() || (pool != TOP && entry.body.has_amounts()));
        require(valid, "what is parked is impossible")?;
        check_entry(entry, if pool == TOP { 1 } else { owners.len() }, pool != TOP, parked.len())?;
    }
    Ok(())
}

fn check_entry(entry: &Entry, rows: usize, in_pool: bool, tree_size: usize) -> Result<(), Error> {
    let amounts = if entry.body.has_amounts() { rows } else { 0 };
    require(entry.amounts.len() == amounts, "a node has not one amount for each instance")?;
    check_requests(entry, rows)?;
    match &entry.body {
        Body::Pool { set, .. } => check_set(set, rows),
        Body::RealPool { set, scales, .. } => check_set(set, rows).and(check_reals(&entry.amounts, scales)),
        Body::Choice { keys } => {
            require(entry.amounts.iter().all(|&key| is_below(key, keys.len())), "a choice has no key")
        }
        Body::Delay { transit } => check_delay(&entry.amounts, transit),
        Body::Gate { targets, places } => check_gate(&entry.amounts, targets, places, tree_size),
        Body::InstancePool(instances) | Body::FormerInstances(instances) => {
            check_instances(&entry.amounts, instances, in_pool)
        }
        _ => Ok(()),
    }
}

fn check_set(set: &[i64], rows: usize) -> Result<(), Error> {
    require(set.iter().all(|&row| is_below(row, rows)), "a pool is set in an instance that it lacks")
}

fn check_reals(amounts: &[i64], scales: &[i64]) -> Result<(), Error> {
    let valid = amounts.iter().zip(scales).all(|(&first, &scale)| Real::has_bits((first as u64, scale)));
    require(valid && scales.len() == amounts.len(), "a real amount is no number")
}

fn check_requests(entry: &Entry, rows: usize) -> Result<(), Error> {
    let possible = match entry.body {
        Body::Group => 0,
        Body::Converter => ASKED | ACTIVATED | DELIVERY,
        _ => ASKED | ACTIVATED,
    };
    let (pairs, rest) = entry.requests.as_chunks();
    let valid = pairs.iter().all(|&[row, bits]| is_below(row, rows) && bits & !possible == 0);
    require(valid && rest.is_empty(), "a request is impossible")
}

fn check_delay(amounts: &[i64], transit: &[i64]) -> Result<(), Error> {
    const IMPOSSIBLE: &str = "what a delay holds is impossible";
    let ((triples, rest), mut ripe) = (transit.as_chunks(), List::of(amounts.iter().copied())?.0);
    require(rest.is_empty() && amounts.iter().all(|&amount| amount >= 0), IMPOSSIBLE)?;
    for &[row, wait, amount] in triples {
        require(
            is_below(row, ripe.len()) && wait > 0 && (1..=ripe[row as usize]).contains(&amount),
            IMPOSSIBLE,
        )?;
        ripe[row as usize] -= amount;
    }
    Ok(())
}

fn check_gate(amounts: &[i64], targets: &[i64], places: &[i64], tree_size: usize) -> Result<(), Error> {
    let valid = (places.is_empty() || places.len() == 3 * amounts.len())
        && amounts.iter().chain(places).all(|&number| number >= 0)
        && places.iter().step_by(3).all(|&output| is_below(output, targets.len().max(1)))
        && targets.iter().all(|&target| is_below(target, tree_size));
    require(valid, "a gate's state is impossible")
}

fn check_instances(amounts: &[i64], instances: &Instances, nested: bool) -> Result<(), Error> {
    const MISCOUNTED: &str = "an instance pool's amount is not the number of its instances";
    const MISNUMBERED: &str = "the numbers of an instance pool's instances are impossible";
    let &Instances { last_serial, ref last_numbers, ref serials, ref numbers, ref tags, key } = instances;
    require((1..KEY_LIMIT).contains(&key), IMPOSSIBLE_KEYS)?;
    let whole = tags.len() == serials.len()
        && numbers.len() == if nested { serials.len() } else { 0 }
        && last_numbers.len() == amounts.len();
    require(whole, MISCOUNTED)?;
    let counters = (0..SERIAL_LIMIT).contains(&last_serial)
        && last_numbers
            .iter()
            .all(|&last| last == last_serial || (nested && (0..last_serial).contains(&last)));
    // Serials in different rows are not compared. A restore cannot without allocating, and every state
    // that it accepts must give a save that loads.
    require(counters, MISNUMBERED)?;

    let mut first = 0;
    for (&amount, &last_number) in amounts.iter().zip(last_numbers.iter()) {
        require(is_below(amount, serials.len() - first + 1), MISCOUNTED)?;
        let own = first..first + amount as usize;
        first = own.end;
        let in_order =
            (!nested || rise_to(&numbers[own.clone()], last_number)) && rise_to(&serials[own], last_serial);
        require(in_order, MISNUMBERED)?;
    }
    require(first == serials.len(), MISCOUNTED)
}

/// Whether numbers rise strictly, from at least 1 to at most `last`.
fn rise_to(numbers: &[i64], last: i64) -> bool {
    numbers.is_sorted_by(|a, b| a < b) && numbers.iter().all(|number| (1..=last).contains(number))
}

fn check_flow(saved: &Saved, flow: &SavedFlow) -> Result<(), Error> {
    let last_entry = flow.ends.map_or(flow.scope, |ends| flow.scope.max(ends.origin).max(ends.target));
    let valid = is_below(last_entry.into(), saved.entries.len())
        && (flow.label.is_some() || flow.ends.is_some())
        && (flow.table == TOP || saved.instances(flow.table).is_some())
        && (flow.remainders.is_empty() || flow.remainders.len() == saved.rows_in(flow.table))
        && flow.remainders.iter().all(|remainder| (0..CARRY_UNITS).contains(remainder));
    require(valid, "a flow's remainder is impossible")
}
