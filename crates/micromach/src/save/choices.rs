//! Which keys of an old state the model's choices take, and which are parked.
//!
//! A choice can have parked keys besides its live one. In each instance, the oldest whose row the table has
//! is taken. Older ones stay parked. Younger ones only stood in for it, and are dropped.

use std::collections::HashMap;
use std::sync::Arc;

use super::kept::Kept;
use super::list::List;
use super::matching::Matching;
use super::places::{PlaceId, Record};
use super::portable::{Body, Column};
use crate::error::Error;
use crate::graph::{Graph, NodeId};
use crate::memory::{map_of, room_for_one};

/// What becomes of a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fate {
    /// It is live, and stays so or gives way to one that returns.
    Live,
    Returned,
    NewlyParked,
    StillParked,
    /// It was parked, and its instance has ended or an older key has returned.
    Dropped,
}

/// One key, in the rows of one record where it has one fate.
pub(super) struct HeldKey<'a> {
    pub key: &'a str,
    pub fate: Fate,
    /// The serials of the instances; `None` outside instance pools.
    pub owners: Option<Column>,
}

#[derive(Default)]
pub(super) struct Choices<'a> {
    /// For each row of a choice, the place of the key that it takes, if any.
    taken: HashMap<NodeId, List<Option<u32>>>,
    /// The keys at each place that are not just live, oldest first.
    held: HashMap<PlaceId, List<HeldKey<'a>>>,
}

/// The place of each key of a table.
type Index<'a> = HashMap<&'a str, u32>;

impl<'a> Choices<'a> {
    pub fn new(graph: &Graph, matching: &Matching<'a>, kept: &Kept<'a>) -> Result<Self, Error> {
        // Many choices may be of one large table.
        let (mut choices, mut indices) = (Self::default(), HashMap::new());
        for place in matching.places.ids().filter(|&place| !matching.places[place].choices.is_empty()) {
            let heir =
                matching.heirs[place as usize].and_then(|id| Some((id, graph.nodes[id].keys.as_ref()?)));
            let mut taker = None;
            if let Some((id, keys)) = heir {
                if !indices.contains_key(&Arc::as_ptr(keys)) {
                    room_for_one(&mut indices)?
                        .insert(Arc::as_ptr(keys), map_of(keys.iter().map(|key| &**key).zip(0..))?);
                }
                let table = graph.nodes[id].table;
                let (index, rows) =
                    (&indices[&Arc::as_ptr(keys)], List::filled(None, kept.len(table) as usize)?);
                taker = Some(Taker { index, by_serial: kept.tables[table].by_serial()?, rows });
            }
            let (records, mut held) = (&matching.places[place].choices, List::new());
            for is_parked in [true, false] {
                for &record in records.iter().filter(|record| record.is_parked == is_parked) {
                    settle(record, taker.as_mut(), &mut held)?;
                }
            }
            room_for_one(&mut choices.held)?.insert(place, held);
            if let (Some((id, _)), Some(taker)) = (heir, taker) {
                room_for_one(&mut choices.taken)?.insert(id, taker.rows);
            }
        }
        Ok(choices)
    }

    /// The place that a choice takes in each of its rows, unless the state has no choice at its path.
    pub fn taken(&self, choice: NodeId) -> Option<&[Option<u32>]> {
        self.taken.get(&choice).map(|rows| &rows[..])
    }

    pub fn at(&self, place: PlaceId) -> &[HeldKey<'a>] {
        self.held.get(&place).map_or(&[], |held| held)
    }
}

impl HeldKey<'_> {
    pub fn is_parked(&self) -> bool {
        matches!(self.fate, Fate::NewlyParked | Fate::StillParked)
    }
}

/// A choice of the new model.
struct Taker<'t> {
    index: &'t Index<'t>,
    by_serial: &'t HashMap<i64, u32>,
    rows: List<Option<u32>>,
}

impl Taker<'_> {
    /// Takes the key in a row of a record if it can. Gives `None` if the key is to be parked.
    fn offer(&mut self, record: Record<'_>, old: usize, key: &str) -> Option<Fate> {
        let row = match record.owners.filter(|_| record.is_parked) {
            Some(owners) => self.by_serial.get(&owners[old]).map(|&row| row as usize),
            None => Some(old),
        };
        let is_taken = match (row.and_then(|row| self.rows.get_mut(row)), self.index.get(key)) {
            (Some(None) | None, None) => return None,
            (Some(free @ None), Some(&place)) => free.replace(place).is_none(),
            _ => false,
        };
        Some(match (record.is_parked, is_taken) {
            (false, _) => Fate::Live,
            (true, true) => Fate::Returned,
            (true, false) => Fate::Dropped,
        })
    }
}

fn settle<'a>(
    record: Record<'a>,
    mut taker: Option<&mut Taker<'_>>,
    held: &mut List<HeldKey<'a>>,
) -> Result<(), Error> {
    let Body::Choice { keys } = &record.entry.body else { return Ok(()) };
    let parked = if record.is_parked { Fate::StillParked } else { Fate::NewlyParked };
    let fates = record.entry.amounts.iter().enumerate().map(|(old, &key)| {
        let key: &'a str = &keys[key as usize];
        (key, taker.as_mut().and_then(|taker| taker.offer(record, old, key)).unwrap_or(parked), old)
    });
    let mut fates = List::of(fates.filter(|&(_, fate, _)| fate != Fate::Live))?;
    fates.sort_unstable();
    for alike in fates.chunk_by(|first, second| (first.0, first.1) == (second.0, second.1)) {
        let owners = record.owners.map(|owners| List::of(alike.iter().map(|&(.., old)| owners[old])));
        held.push(HeldKey { key: alike[0].0, fate: alike[0].1, owners: owners.transpose()? })?;
    }
    Ok(())
}
