//! Makes a model's moves in an old state.

use super::list::List;
use super::places::{Address, PlaceId, Places, Role, parts};
use super::portable::TOP;
use super::shells::Shells;
use crate::error::Error;
use crate::graph::{Graph, IdVec, Move, ScopeId};
use crate::memory::{collect, make_room};

const ROLES: [Role; 3] = [Role::Node, Role::Group, Role::Label];

/// A move, by its index in the graph, as far as it concerns one use of its first path.
pub(super) type Part = (usize, Role);

/// A move that was made.
struct Made {
    part: Part,
    cargo: PlaceId,
    /// The instances that the cargo lay in, below the move's scope.
    around: Vec<PlaceId>,
}

pub(super) struct Moves {
    made: List<Made>,
    shells: Shells,
    /// The place of each of the model's scopes, if the state has one.
    pub scopes: IdVec<ScopeId, Option<PlaceId>>,
}

impl Moves {
    /// Makes all that apply, but for those in the sorted list `left_out`.
    pub fn make<'a>(graph: &'a Graph, places: &mut Places<'a>, left_out: &[Part]) -> Result<Self, Error> {
        let mut moves = Self { made: List::new(), shells: Shells::new(places)?, scopes: IdVec::default() };
        let mut waiting = graph.moves.iter().enumerate().peekable();
        for (id, scope) in graph.scopes.entries() {
            let role = if graph.tables[scope.table].scope == id { Role::Node } else { Role::Group };
            let place = match id {
                ScopeId::TOP => Some(TOP),
                _ => moves.scopes[scope.parent].and_then(|parent| places.find(parent, &scope.name, role)),
            };
            moves.scopes.try_push(place)?;
            while let Some((index, written)) = waiting.next_if(|(_, written)| written.scope == id) {
                let Some(place) = place else { continue };
                let Some(route) = Route::find(places, place, written)? else { continue };
                let is_wanted = |role| left_out.binary_search(&(index, role)).is_err();
                let cargoes = route.cargo(places, &moves.shells, is_wanted).into_iter().flatten();
                // All leave before any arrives, since the second path may lie within the first.
                cargoes.clone().for_each(|(_, cargo)| places.detach(cargo));
                for (role, cargo) in cargoes {
                    route.deliver(places, &mut moves.shells, cargo, role)?;
                    moves.made.push(Made {
                        part: (index, role),
                        cargo,
                        around: collect(route.around.iter().copied())?,
                    })?;
                }
            }
        }
        Ok(moves)
    }

    /// The moves whose cargo reached none of the places that the model uses, sorted.
    ///
    /// After `moved a to b  moved b to c`, a new use of `a` would set out on every load, since no state
    /// has `b`. Such a move is left out, so that the old name stays free.
    pub fn stranded(&self, mut is_used: List<bool>) -> Result<List<Part>, Error> {
        for &(shell, heir) in self.shells.replaced.iter().rev() {
            is_used[shell as usize] |= is_used[heir as usize];
        }
        let mut stranded = List::new();
        for made in self.made.iter().rev() {
            if is_used[made.cargo as usize] {
                made.around.iter().for_each(|&place| is_used[place as usize] = true);
            } else {
                stranded.push(made.part)?;
            }
        }
        stranded.sort_unstable();
        Ok(stranded)
    }
}

/// A move's two paths, from the innermost place that they share.
struct Route<'a> {
    fork: PlaceId,
    /// The instances on the first path, and the innermost of them or else the scope.
    around: Vec<PlaceId>,
    source: PlaceId,
    old_name: &'a str,
    /// The instances on the second path after the fork.
    groups: Vec<&'a str>,
    new_name: &'a str,
}

impl<'a> Route<'a> {
    fn find(places: &Places<'a>, scope: PlaceId, written: &'a Move) -> Result<Option<Self>, Error> {
        let [from, to] =
            [&written.from, &written.to].map(|names| collect(names.iter().flat_map(|name| parts(name))));
        let (mut from, mut to) = (from?, to?);
        let (Some(old_name), Some(new_name)) = (from.pop(), to.pop()) else { return Ok(None) };
        let shared = from.iter().zip(&to).take_while(|(from, to)| from == to).count();
        let (mut fork, mut source, mut around) = (scope, scope, Vec::new());
        make_room(&mut around, from.len())?;
        for (depth, name) in from.iter().enumerate() {
            // Only both paths together can enter an instance pool.
            let group = places.occupied(source, name, Role::Group);
            let pool = places.find(source, name, Role::Node).filter(|&pool| {
                depth < shared && places[pool].instances.is_some_and(|it| !it.is_parked || group.is_none())
            });
            let Some(inner) = pool.or(group) else { return Ok(None) };
            source = inner;
            around.push(source);
            if depth < shared {
                fork = source;
            }
        }
        to.drain(..shared);
        Ok(Some(Self { fork, around, source, old_name, groups: to, new_name }))
    }

    /// What lies at the first path and is free to go. Labels have names of their own, apart from the rest.
    fn cargo(
        &self,
        places: &Places<'a>,
        shells: &Shells,
        is_wanted: impl Fn(Role) -> bool,
    ) -> [Option<(Role, PlaceId)>; 3] {
        let end = self.groups.iter().try_fold(self.fork, |place, name| places.find(place, name, Role::Group));
        let [node, group, label] =
            ROLES.map(|role| end.and_then(|end| places.occupied(end, self.new_name, role)));
        // But one family of labels is in the way of another.
        let is_of_labels = |place: Option<PlaceId>| place.is_some_and(|it| places.of_labels.contains(&it));
        let labels_meet =
            is_of_labels(group) && is_of_labels(places.find(self.source, self.old_name, Role::Group));
        let group = group.filter(|&group| !shells.has(group));
        // After `moved b to farm.b`, `farm` still means the node of that name, and not the shell around `b`.
        let goes_within =
            self.source == self.fork && self.groups.first().is_some_and(|it| **it == *self.old_name);
        let means_node = places
            .occupied(self.source, self.old_name, Role::Node)
            .is_some_and(|node| goes_within || places[node].live.is_some());
        // In `moved farm.field to farm`, the instance that a node leaves is not in its way.
        let is_left = group.is_some_and(|group| self.around.contains(&group));
        let is_free = [
            node.is_none() && (group.is_none() || is_left),
            node.is_none() && group.is_none() && !labels_meet,
            label.is_none(),
        ];
        ROLES.map(|role| {
            let cargo = places.find(self.source, self.old_name, role)?;
            let stays = means_node && shells.has(cargo);
            (is_free[role as usize] && is_wanted(role) && !stays).then_some((role, cargo))
        })
    }

    fn deliver(
        &self,
        places: &mut Places<'a>,
        shells: &mut Shells,
        cargo: PlaceId,
        role: Role,
    ) -> Result<(), Error> {
        let mut parent = self.fork;
        for &name in &self.groups {
            parent = shells.enter(places, Address { parent, name, role: Role::Group })?;
        }
        let from = places[cargo].address;
        shells.put(places, cargo, from, Address { parent, name: self.new_name, role })
    }
}
