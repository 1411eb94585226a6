//! Matches the lists of all cases by name, as a swept value can change how many members a family has.

use std::collections::HashMap;

/// The names in the lists of all cases, and where each stands.
pub struct Lineup {
    /// Those of all cases. One that a later case brings stands after the name that it follows there.
    pub names: Vec<String>,
    /// For each of `names`, the cases that have it, in order, each with its place in that case's list.
    pub places: Vec<Vec<(usize, usize)>>,
}

struct Link {
    name: String,
    places: Vec<(usize, usize)>,
    next: Option<usize>,
}

impl Lineup {
    /// No list has a name twice.
    pub fn new(lists: impl Iterator<Item = impl IntoIterator<Item = String>>) -> Self {
        // The first link stands before all names.
        let mut links = vec![Link { name: String::new(), places: Vec::new(), next: None }];
        let mut known = HashMap::new();
        for (case, list) in lists.enumerate() {
            let mut last = 0;
            for (place, name) in list.into_iter().enumerate() {
                last = *known.entry(name).or_insert_with_key(|name| {
                    let new = links.len();
                    let next = links[last].next.replace(new);
                    links.push(Link { name: name.clone(), places: Vec::new(), next });
                    new
                });
                links[last].places.push((case, place));
            }
        }
        let order = std::iter::successors(links[0].next, |&link| links[link].next);
        let (names, places) = order.map(|it| (links[it].name.clone(), links[it].places.clone())).unzip();
        Self { names, places }
    }
}
