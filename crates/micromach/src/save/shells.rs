//! The instances that moves make on their way.

use std::collections::HashMap;

use super::places::{Address, PlaceId, Places, Role};
use crate::error::Error;
use crate::memory::{collect, push, room_for_one};

/// The declared instances that the state did not have, and that were made only to take in a move's cargo.
/// A family of labels counts as one, since labels have names of their own and are in no node's way.
#[derive(Default)]
pub(super) struct Shells {
    /// What has been put into each. Some of it may have moved on.
    contents: HashMap<PlaceId, Vec<PlaceId>>,
    /// Each one that gave way to an instance that arrived, and that instance.
    pub replaced: Vec<(PlaceId, PlaceId)>,
}

impl Shells {
    /// Those that a state has before any move.
    pub fn new(places: &Places<'_>) -> Result<Self, Error> {
        let mut shells = Self::default();
        for place in places.of_labels.clone() {
            let Address { parent, role, .. } = places[place].address;
            if role == Role::Group {
                room_for_one(&mut shells.contents)?.insert(place, Vec::new());
            }
            shells.note(parent, place)?;
        }
        Ok(shells)
    }

    pub fn has(&self, place: PlaceId) -> bool {
        self.contents.contains_key(&place)
    }

    /// The instance at an address, which is made if the state lacks it.
    pub fn enter<'a>(&mut self, places: &mut Places<'a>, address: Address<'a>) -> Result<PlaceId, Error> {
        let group = places.find_or_add(address)?;
        if places[group].population == 0 {
            room_for_one(&mut self.contents)?.entry(group).or_default();
            self.note(address.parent, group)?;
        }
        Ok(group)
    }

    fn note(&mut self, parent: PlaceId, inner: PlaceId) -> Result<(), Error> {
        self.contents.get_mut(&parent).map_or(Ok(()), |contents| push(contents, inner))
    }

    /// Attaches a cargo that came `from` elsewhere. It takes in the contents of a shell that is there.
    /// Where both have a path, the earlier move keeps it, and the cargo's own part stays behind.
    pub fn put<'a>(
        &mut self,
        places: &mut Places<'a>,
        cargo: PlaceId,
        from: Address<'a>,
        to: Address<'a>,
    ) -> Result<(), Error> {
        let mut pending = collect([(cargo, from, to)])?;
        while let Some((cargo, from, to)) = pending.pop() {
            let shell = places.occupied(to.parent, to.name, to.role);
            shell.inspect(|&shell| places.detach(shell));
            places.attach(cargo, to)?;
            self.note(to.parent, cargo)?;
            let Some(shell) = shell else { continue };
            push(&mut self.replaced, (shell, cargo))?;
            for inner in self.contents.remove(&shell).unwrap_or_default() {
                let Address { parent, name, role } = places[inner].address;
                if parent != shell || places.occupied(shell, name, role) != Some(inner) {
                    continue;
                }
                let (own, address) =
                    (places.occupied(cargo, name, role), Address { parent: cargo, name, role });
                own.inspect(|&own| places.detach(own));
                // The shell is out of the tree already, so there is nothing to detach this from.
                places.attach(inner, address)?;
                places[shell].population -= places[inner].population;
                self.note(cargo, inner)?;
                let Some(own) = own else { continue };
                let behind = Address { parent: places.find_or_add(from)?, name, role };
                if self.has(inner) {
                    push(&mut pending, (own, behind, address))?;
                } else {
                    places.attach(own, behind)?;
                }
            }
        }
        Ok(())
    }
}
