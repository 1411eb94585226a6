//! State for which the running model has no place.

use std::fmt;
use std::mem::replace;
use std::ops::Range;

use super::amount::Amount;
use super::choices::{Choices, HeldKey};
use super::list::List;
use super::matching::Matching;
use super::places::{PlaceId, Record, Role, longer_path};
use super::portable::{Body, Column, Entry, Instances, Name, ParkedEntry, Store, TOP, pools_around};
use super::report::{Holding, write_instances};
use crate::error::Error;
use crate::graph::Graph;
use crate::number::BigNumber;

/// The state of a node that is gone, or the key of a row that is gone. It is kept until a model has
/// that path or row again, or the game forgets it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parked {
    path: String,
    amount: Amount,
    key: Option<String>,
    holding: Holding,
    instances: Option<u64>,
    entry: usize,
}

impl Parked {
    /// The node's path. A member of an instance pool has one path for all instances.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// What it holds in all: its resources or instances, summed over the instances that it lay in.
    /// A real amount is cut, an action holds its count of successes, and a choice holds 0.
    pub fn amount(&self) -> i64 {
        self.amount.whole()
    }

    /// The same with the fraction and the size that a real pool may hold.
    pub fn amount_big(&self) -> BigNumber {
        BigNumber(self.amount.value().to_inexact())
    }

    /// The key, if it is a choice's.
    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }
}

impl fmt::Display for Parked {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.key, self.holding) {
            (Some(key), _) => write!(out, "`{}` holds `{key}`", self.path),
            (_, Holding::Nothing) => {
                write!(out, "`{}` holds the numbers and tags of its former instances", self.path)
            }
            (_, holding) => write!(out, "`{}` holds {}", self.path, holding.of(self.amount)),
        }?;
        write_instances(self.instances, out)
    }
}

#[derive(Default)]
pub(crate) struct Parking {
    /// A tree, in which what is forgotten stays as a mention.
    entries: List<ParkedEntry>,
    /// One for each entry with state, sorted by path.
    listing: List<Parked>,
    /// What the open transaction has forgotten, if `is_held`.
    forgotten: Vec<(Parked, ParkedState)>,
    is_held: bool,
}

impl Parking {
    fn new(entries: List<ParkedEntry>) -> Result<Self, Error> {
        let (mut paths, mut listing) = (List::<String>::new(), List::new());
        let pools = pools_around(entries.iter().map(|parked| &parked.entry))?;
        for (index, ParkedEntry { entry, owners }) in entries.iter().enumerate() {
            let outer = paths.get(entry.parent as usize).map_or("", String::as_str);
            if entry.body.has_amounts() {
                let (path, holding) = (longer_path(outer, &entry.name)?, Holding::in_body(&entry.body));
                // The count of former instances lives on in the node that their pool has become.
                let amount = if holding == Holding::Nothing { Amount::ZERO } else { entry.total() };
                let key = match &entry.body {
                    Body::Choice { keys } => Some(longer_path("", &keys[0])?),
                    _ => None,
                };
                let instances = (pools[index] != TOP).then_some(owners.len() as u64);
                listing.push(Parked { path, amount, key, holding, instances, entry: index })?;
            }
            paths.push(longer_path(outer, &entry.name)?)?;
        }
        sort_by_path(&mut listing);
        Ok(Self { entries, listing, ..Self::default() })
    }

    /// All of an old state that a model does not take over.
    pub(super) fn of_leftovers(
        graph: &Graph,
        matching: &Matching<'_>,
        choices: &Choices<'_>,
    ) -> Result<Self, Error> {
        let places = &matching.places;
        let keys = |place| choices.at(place).iter().filter(|held| held.is_parked());
        let count_at = |place| leftovers(graph, matching, place).count() + keys(place).count();
        if places.ids().all(|place| count_at(place) == 0) {
            return Ok(Self::default());
        }
        let order = places.in_order()?;
        let (mut entry_of, mut count) = (List::filled(TOP, order.len())?, 0);
        for &place in order.iter() {
            entry_of[place as usize] = count;
            count += count_at(place).max(1) as u32;
        }
        let mut entries = List::new();
        for &place in order.iter() {
            let (address, first) = (places[place].address, entries.len());
            let (parent, name) = (entry_of[address.parent as usize], || Name::copy_of(address.name));
            for leftover in leftovers(graph, matching, place) {
                let (record, mut body) = leftover.copy()?;
                if let Body::Gate { targets, .. } = &mut body {
                    targets
                        .iter_mut()
                        .for_each(|it| *it = entry_of[places.beside(record, *it) as usize].into());
                }
                let entry = Entry {
                    amounts: record.entry.amounts.try_clone()?,
                    ..Entry::bare(parent, name()?, body)
                };
                entries.push(ParkedEntry {
                    entry,
                    owners: List::of(record.owners.into_iter().flatten().copied())?,
                })?;
            }
            keys(place).try_for_each(|held| entries.push(parked_key(parent, name()?, held)?))?;
            if entries.len() == first {
                let body = if address.role == Role::Group { Body::Group } else { Body::Mention };
                entries
                    .push(ParkedEntry { entry: Entry::bare(parent, name()?, body), owners: List::new() })?;
            }
        }
        Self::new(pruned(entries)?)
    }

    /// Its entries as a save holds them.
    pub(super) fn capture(&self) -> Result<List<ParkedEntry>, Error> {
        let copy = |ParkedEntry { entry, owners }: &ParkedEntry| {
            let bare = Entry::bare(entry.parent, Name::copy_of(&entry.name)?, entry.body.try_clone()?);
            Ok(ParkedEntry {
                entry: Entry { amounts: entry.amounts.try_clone()?, ..bare },
                owners: owners.try_clone()?,
            })
        };
        pruned(List::try_of(self.entries.iter().map(copy))?)
    }

    pub(crate) fn try_clone(&self) -> Result<Self, Error> {
        Self::new(self.capture()?)
    }

    pub(crate) fn listing(&self) -> &[Parked] {
        &self.listing
    }

    /// Discards what lies at a path and within it, and tells whether there was any.
    pub(crate) fn forget(&mut self, path: &str) -> bool {
        let mut is_any = self.forget_run(self.run_from(path, "", str::is_empty));
        for mark in [".", "["] {
            is_any |= self.forget_run(self.run_from(path, mark, |rest| rest.starts_with(mark)));
        }
        is_any
    }

    /// The run of the listing that starts at a path followed by `mark`, and goes on while what follows the path `belongs`.
    fn run_from(&self, path: &str, mark: &str, belongs: impl Fn(&str) -> bool) -> Range<usize> {
        let start = self.listing.partition_point(|it| it.path.bytes().lt(path.bytes().chain(mark.bytes())));
        start
            ..start
                + self.listing[start..].partition_point(|it| it.path.strip_prefix(path).is_some_and(&belongs))
    }

    fn forget_run(&mut self, run: Range<usize>) -> bool {
        let is_any = !run.is_empty();
        for parked in self.listing.0.drain(run) {
            let taken = self.entries[parked.entry].replace_state((Body::Mention, List::new(), List::new()));
            if self.is_held {
                self.forgotten.push((parked, taken));
            }
        }
        is_any
    }

    pub(crate) fn forget_all(&mut self) {
        if self.is_held {
            self.forget_run(0..self.listing.len());
        } else {
            *self = Self::default();
        }
    }

    /// Keeps what is forgotten from now on, until [`Self::release`].
    pub(crate) fn hold(&mut self) -> Result<(), Error> {
        crate::memory::make_room(&mut self.forgotten, self.listing.len())?;
        self.is_held = true;
        Ok(())
    }

    pub(crate) fn release(&mut self, is_undone: bool) {
        self.is_held = false;
        if is_undone && !self.forgotten.is_empty() {
            for (parked, taken) in self.forgotten.drain(..) {
                self.entries[parked.entry].replace_state(taken);
                self.listing.0.push(parked);
            }
            sort_by_path(&mut self.listing);
        }
        self.forgotten.clear();
    }
}

fn sort_by_path(listing: &mut [Parked]) {
    listing.sort_unstable_by(|a, b| (&a.path, a.entry).cmp(&(&b.path, b.entry)));
}

/// An entry's body, amounts and owners: all but its place in the tree.
type ParkedState = (Body, Column, Column);

impl ParkedEntry {
    fn replace_state(&mut self, (body, amounts, owners): ParkedState) -> ParkedState {
        let Self { entry, owners: old } = self;
        (replace(&mut entry.body, body), replace(&mut entry.amounts, amounts), replace(old, owners))
    }
}

fn parked_key(parent: u32, name: Name, held: &HeldKey<'_>) -> Result<ParkedEntry, Error> {
    let body = Body::Choice { keys: List::of([Name::copy_of(held.key)?])? };
    let amounts = List::filled(0, held.owners.as_ref().map_or(1, |owners| owners.len()))?;
    let owners = held.owners.as_ref().map_or(Ok(List::new()), List::try_clone)?;
    Ok(ParkedEntry { entry: Entry { amounts, ..Entry::bare(parent, name, body) }, owners })
}

/// What a place has that the model does not take over, apart from keys.
enum Leftover<'a> {
    Holder(Record<'a>),
    /// The instances of a pool whose count is held apart from them.
    Instances((Record<'a>, &'a Instances)),
}

impl<'a> Leftover<'a> {
    fn copy(self) -> Result<(Record<'a>, Body), Error> {
        Ok(match self {
            Self::Holder(record) => (record, record.entry.body.try_clone()?),
            Self::Instances((record, instances)) => (record, Body::FormerInstances(instances.try_clone()?)),
        })
    }
}

fn leftovers<'a>(graph: &Graph, matching: &Matching<'a>, id: PlaceId) -> impl Iterator<Item = Leftover<'a>> {
    let (place, heir) = (&matching.places[id], matching.heirs[id as usize].map(|node| &graph.nodes[node]));
    let is_left = |record: &Record<'_>| {
        record.entry.body.store() != heir.and_then(Store::of) && record.entry.is_worth_parking()
    };
    let (holder, successes) = (place.holder.filter(is_left), place.successes.filter(is_left));
    let go_with_holder = holder.is_some_and(|record| record.entry.body.instances().is_some());
    let instances =
        place.instance_rows().filter(|_| !go_with_holder && heir.is_none_or(|node| node.instances.is_none()));
    holder.into_iter().chain(successes).map(Leftover::Holder).chain(instances.map(Leftover::Instances))
}

/// A tree without the entries that neither have state nor serve one that has.
fn pruned(mut entries: List<ParkedEntry>) -> Result<List<ParkedEntry>, Error> {
    let mut is_needed = List::of(entries.iter().map(|parked| parked.entry.body.has_amounts()))?;
    for parked in entries.iter() {
        if let Body::Gate { targets, .. } = &parked.entry.body {
            targets.iter().for_each(|&target| is_needed[target as usize] = true);
        }
    }
    for (index, parked) in entries.iter().enumerate().rev() {
        is_needed[parked.entry.parent as usize] |= is_needed[index];
    }
    let counts =
        is_needed.iter().scan(0, |count, &is| Some(std::mem::replace(count, *count + u32::from(is))));
    let (numbers, mut verdicts) = (List::of(counts)?, is_needed.iter());
    entries.0.retain(|_| verdicts.next() == Some(&true));
    for ParkedEntry { entry, .. } in entries.iter_mut() {
        entry.parent = numbers[entry.parent as usize];
        if let Body::Gate { targets, .. } = &mut entry.body {
            targets.iter_mut().for_each(|target| *target = numbers[*target as usize].into());
        }
    }
    Ok(entries)
}
