//! An old state as one tree of paths, live and parked alike, in which moves can be made.
//!
//! A family is a place like a declared instance, with its members within it. So `stock.iron` is one path,
//! whichever of the two `stock` is, and a move of the family takes all its members along.

use std::collections::HashMap;
use std::ops::{Index, IndexMut, Range};

use super::list::List;
use super::portable::{Body, Entry, Instances, Saved, Store, TOP, pools_around};
use crate::error::Error;
use crate::memory::{make_room, room_for_one};

/// A save chooses its own names, so the paths that are shown are cut after so many bytes.
const LONGEST_PATH: usize = 1024;

const SAME_PATH: Error = Error::DamagedSave("two things have the same path");

/// The top level's is [`TOP`].
pub(super) type PlaceId = u32;

/// What a name is used for. A state can have all three under one name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Role {
    /// What lies within a node are the members of its instances.
    Node,
    /// A declared instance or a family.
    Group,
    Label,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Address<'a> {
    pub parent: PlaceId,
    pub name: &'a str,
    pub role: Role,
}

/// An entry with its rows.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    pub entry: &'a Entry,
    pub is_parked: bool,
    /// The serial of each row's instance; `None` outside instance pools.
    pub owners: Option<&'a [i64]>,
}

pub(super) struct Place<'a> {
    pub address: Address<'a>,
    /// Where it was before any move.
    pub origin: Address<'a>,
    /// What the old model had here.
    pub live: Option<Record<'a>>,
    /// The state of a pool, delay or gate.
    pub holder: Option<Record<'a>>,
    /// The state of an instance pool's instances. It is the holder too, unless the pool has changed kind.
    pub instances: Option<Record<'a>>,
    /// An action's counts of successes.
    pub successes: Option<Record<'a>>,
    /// A choice's keys: the live ones, and those that are parked, oldest first.
    pub choices: List<Record<'a>>,
    /// For a label, the place of its scope and its index among the saved flows. There can be several, since
    /// `dig[item]:` and an `iron:` in the instance `dig` have one path.
    pub flows: List<(PlaceId, u32)>,
    /// How many entries and labels lie here and within. The state has the path unless that is 0.
    pub population: u64,
}

pub(super) struct Places<'a> {
    list: List<Place<'a>>,
    by_address: HashMap<Address<'a>, PlaceId>,
    /// The place of each live entry.
    pub of_live: List<PlaceId>,
    of_parked: List<PlaceId>,
    /// The labels, and the families that hold nothing else.
    pub of_labels: Range<PlaceId>,
}

impl<'a> Places<'a> {
    pub fn new(saved: &'a Saved) -> Result<Self, Error> {
        let top = Place::empty(Address { parent: TOP, name: "", role: Role::Group });
        let (list, of_live, of_parked) = (List::of([top])?, List::of([TOP])?, List::of([TOP])?);
        let mut places = Self { list, by_address: HashMap::new(), of_live, of_parked, of_labels: 0..0 };
        let count = saved.entries.len();
        places.by_address.try_reserve(count).map_err(|_| Error::OutOfMemory)?;
        make_room(&mut places.list.0, count)?;

        for (entry, &pool) in saved.entries.iter().zip(pools_around(saved.entries.iter())?.iter()).skip(1) {
            let owners = saved.instances(pool).map(|instances| &instances.serials[..]);
            let place = places
                .add(places.of_live[entry.parent as usize], Record { entry, is_parked: false, owners })?;
            places.of_live.push(place)?;
        }
        let pools = pools_around(saved.parked.iter().map(|parked| &parked.entry))?;
        for (parked, &pool) in saved.parked.iter().zip(pools.iter()).skip(1) {
            let (entry, owners) = (&parked.entry, (pool != TOP).then_some(&parked.owners[..]));
            let place = places
                .add(places.of_parked[entry.parent as usize], Record { entry, is_parked: true, owners })?;
            places.of_parked.push(place)?;
        }
        let first_label = places.ids().end;
        for (index, flow) in (0..).zip(saved.flows.iter()) {
            let Some(name) = flow.label.as_deref() else { continue };
            let parent = places.of_live[flow.scope as usize];
            let place = places.add_path(parent, name, Role::Label)?;
            if places[place].flows.iter().any(|&(scope, _)| scope == parent) {
                return Err(SAME_PATH);
            }
            places[place].flows.push((parent, index))?;
            places[place].population += 1;
        }
        places.of_labels = first_label..places.ids().end;
        for place in places.ids().skip(1).rev() {
            let Place { address, population, .. } = places[place];
            places[address.parent].population += population;
        }
        Ok(places)
    }

    fn add(&mut self, parent: PlaceId, record: Record<'a>) -> Result<PlaceId, Error> {
        let body = &record.entry.body;
        let role = if matches!(body, Body::Group) { Role::Group } else { Role::Node };
        let id = self.add_path(parent, &record.entry.name, role)?;
        let place = &mut self[id];
        for (slot, applies) in [
            (&mut place.live, !record.is_parked),
            (&mut place.holder, body.store() == Some(Store::Resources)),
            (&mut place.successes, body.store() == Some(Store::Successes)),
            (&mut place.instances, body.instances().is_some()),
        ] {
            if applies {
                fill(slot, record)?;
            }
        }
        if body.store() == Some(Store::Key) {
            place.choices.push(record)?;
        }
        place.population += u64::from(!record.is_parked || body.has_amounts());
        Ok(id)
    }

    fn add_path(&mut self, parent: PlaceId, name: &'a str, role: Role) -> Result<PlaceId, Error> {
        steps(name, role)
            .try_fold(parent, |parent, (name, role)| self.find_or_add(Address { parent, name, role }))
    }

    pub fn ids(&self) -> Range<PlaceId> {
        0..self.list.len() as PlaceId
    }

    /// The place of a name, which may have subscripts.
    pub fn find(&self, parent: PlaceId, name: &str, role: Role) -> Option<PlaceId> {
        steps(name, role).try_fold(parent, |parent, (name, role)| {
            self.by_address.get(&Address { parent, name, role }).copied()
        })
    }

    /// The families around a name with subscripts, as far as the state has them, each with its start of the name.
    pub fn families<'n>(&self, parent: PlaceId, name: &'n str) -> impl Iterator<Item = (PlaceId, &'n str)> {
        let outer = steps(name, Role::Node).take_while(|&(_, role)| role == Role::Group);
        outer.scan((parent, 0), move |(place, end), (part, role)| {
            *place = self.find(*place, part, role)?;
            *end += usize::from(name[*end..].starts_with('.')) + part.len();
            Some((*place, name.get(..*end)?))
        })
    }

    /// As [`Self::find`], if the state has anything there.
    pub fn occupied(&self, parent: PlaceId, name: &str, role: Role) -> Option<PlaceId> {
        self.find(parent, name, role).filter(|&place| self[place].population > 0)
    }

    pub fn find_or_add(&mut self, address: Address<'a>) -> Result<PlaceId, Error> {
        let next = PlaceId::try_from(self.list.len()).map_err(|_| Error::OutOfMemory)?;
        let id = *room_for_one(&mut self.by_address)?.entry(address).or_insert(next);
        if id == next {
            self.list.push(Place::empty(address))?;
        }
        Ok(id)
    }

    /// Takes a place out of the tree, with all that lies within it. [`Self::attach`] must follow.
    pub fn detach(&mut self, id: PlaceId) {
        let Place { address, population, .. } = self[id];
        self.by_address.remove(&address);
        self.recount(address.parent, |count| count - population);
    }

    pub fn attach(&mut self, id: PlaceId, address: Address<'a>) -> Result<(), Error> {
        room_for_one(&mut self.by_address)?.insert(address, id);
        self[id].address = address;
        let population = self[id].population;
        self.recount(address.parent, |count| count + population);
        Ok(())
    }

    fn recount(&mut self, mut id: PlaceId, change: impl Fn(u64) -> u64) {
        while id != TOP {
            self[id].population = change(self[id].population);
            id = self[id].address.parent;
        }
    }

    /// Whether a place has moved, or one that it lies in.
    pub fn has_new_path(&self, mut id: PlaceId) -> bool {
        while id != TOP && !self[id].has_moved() {
            id = self[id].address.parent;
        }
        id != TOP
    }

    /// The place of an entry in the same tree as a record, such as a gate's target.
    pub fn beside(&self, record: Record<'_>, entry: i64) -> PlaceId {
        (if record.is_parked { &self.of_parked } else { &self.of_live })[entry as usize]
    }

    /// Every place, each before those within it, and in the order of their names.
    pub fn in_order(&self) -> Result<List<PlaceId>, Error> {
        let mut sorted = List::of(self.ids().skip(1))?;
        sorted.sort_unstable_by_key(|&id| (self[id].address, id));
        let (mut order, mut waiting) = (List::new(), List::of([TOP])?);
        while let Some(id) = waiting.0.pop() {
            order.push(id)?;
            let [start, end] =
                [id, id + 1].map(|id| sorted.partition_point(|&it| self[it].address.parent < id));
            sorted[start..end].iter().rev().try_for_each(|&inner| waiting.push(inner))?;
        }
        Ok(order)
    }

    /// Each place's path before any move.
    pub fn old_paths(&self) -> Result<List<String>, Error> {
        let mut paths = List::of([String::new()])?;
        for Place { origin, .. } in &self.list[1..] {
            paths.push(longer_path(&paths[origin.parent as usize], origin.name)?)?;
        }
        Ok(paths)
    }
}

/// The parts of a name with subscripts: `grid`, `[3]` and `north` for `grid[3].north`.
pub(super) fn parts(name: &str) -> impl Iterator<Item = &str> {
    steps(name, Role::Node).map(|(part, _)| part)
}

/// Those parts, of which the last has `role` and the others are families.
fn steps(name: &str, role: Role) -> impl Iterator<Item = (&str, Role)> {
    let mut rest = Some(name);
    std::iter::from_fn(move || {
        let name = rest.take()?;
        let Some(last) = name.bytes().skip(1).position(|byte| matches!(byte, b'.' | b'[')) else {
            return Some((name, role));
        };
        let (part, after) = name.split_at(last + 1);
        rest = Some(after.strip_prefix('.').unwrap_or(after));
        Some((part, Role::Group))
    })
}

/// The path of a name within another path, to be shown.
pub(super) fn longer_path(outer: &str, name: &str) -> Result<String, Error> {
    let dot = if outer.is_empty() || name.starts_with('[') { "" } else { "." };
    let parts = match LONGEST_PATH.checked_sub(outer.len() + dot.len()) {
        None if outer.ends_with('…') => [outer, "", "", ""],
        None => [outer, "", "", "…"],
        Some(room) if name.len() > room => [outer, dot, &name[..name.floor_char_boundary(room)], "…"],
        Some(_) => [outer, dot, name, ""],
    };
    let mut path = String::new();
    path.try_reserve_exact(parts.iter().map(|part| part.len()).sum()).map_err(|_| Error::OutOfMemory)?;
    path.extend(parts);
    Ok(path)
}

fn fill<T>(slot: &mut Option<T>, value: T) -> Result<(), Error> {
    slot.replace(value).map_or(Ok(()), |_| Err(SAME_PATH))
}

impl<'a> Place<'a> {
    fn empty(address: Address<'a>) -> Self {
        Self {
            address,
            origin: address,
            live: None,
            holder: None,
            instances: None,
            successes: None,
            choices: List::new(),
            flows: List::new(),
            population: 0,
        }
    }

    pub fn has_moved(&self) -> bool {
        self.address != self.origin
    }

    /// Whether it has anything that a model could take over or park.
    pub fn has_state(&self) -> bool {
        self.holder.is_some()
            || !self.choices.is_empty()
            || self.successes.is_some_and(|it| it.entry.is_worth_parking())
    }

    /// The record of its instances, and those.
    pub fn instance_rows(&self) -> Option<(Record<'a>, &'a Instances)> {
        self.instances.and_then(|record| Some((record, record.entry.body.instances()?)))
    }
}

impl<'a> Index<PlaceId> for Places<'a> {
    type Output = Place<'a>;

    fn index(&self, id: PlaceId) -> &Place<'a> {
        &self.list[id as usize]
    }
}

impl IndexMut<PlaceId> for Places<'_> {
    fn index_mut(&mut self, id: PlaceId) -> &mut Self::Output {
        &mut self.list[id as usize]
    }
}
