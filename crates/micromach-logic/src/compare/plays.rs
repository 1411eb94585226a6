//! The shortest play that tells two versions apart, by following the sets of states that it may lead to.

use micromach_explore::Limit;

use super::Version;
use super::joint::Joint;
use crate::graph::{Budget, Label, Numbering, SILENT, State, sort_set};

/// For each version, the classes that it may be in after some play. They are sorted.
pub type Sets = [Vec<State>; 2];

/// What one version can do after a play that both have, and the other cannot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Challenge {
    Step(Label),
    /// To be in this class, and so to refuse all that it does not offer.
    Refusal(State),
}

#[derive(Debug)]
pub struct Distinction {
    /// The play that both have: the sets before each of its labels.
    pub shared: Vec<(Sets, Label)>,
    /// The sets after it.
    pub sets: Sets,
    pub version: Version,
    pub challenge: Challenge,
}

impl Joint<'_> {
    pub fn first_sets(&self) -> Sets {
        let close =
            |class| if self.relation.is_weak() { self.reduced.lts.closure(vec![class]) } else { vec![class] };
        self.first_classes().map(close)
    }

    /// Each label that either version can go on with, in order, and the sets that it leads to.
    pub fn continuations(&self, sets: &Sets) -> Vec<(Label, Sets)> {
        let mut merged = std::collections::BTreeMap::<Label, Sets>::new();
        for (version, set) in sets.iter().enumerate() {
            for (label, next) in self.reduced.lts.after(set, self.relation.is_weak()) {
                merged.entry(label).or_default()[version] = next;
            }
        }
        merged.into_iter().collect()
    }

    /// The labels of a class, in order.
    pub fn offers(&self, class: State) -> Vec<Label> {
        let mut labels: Vec<_> = self.reduced.lts.edges(class).iter().map(|edge| edge.label).collect();
        labels.dedup();
        labels
    }

    /// The classes of a set that no silent step leaves, one for each set of offers, with those offers.
    pub fn resting_places(&self, set: &[State]) -> Vec<(Vec<Label>, State)> {
        let mut places: Vec<_> = set.iter().map(|&class| (self.offers(class), class)).collect();
        places.retain(|(offers, _)| !self.relation.is_weak() || offers.first() != Some(&SILENT));
        sort_set(&mut places);
        places.dedup_by(|later, earlier| later.0 == earlier.0);
        places
    }

    /// The shortest play that only one version has or, `with_refusals`, after which only one can refuse something.
    pub fn distinguish(&self, with_refusals: bool, mut budget: Budget) -> Result<Option<Distinction>, Limit> {
        let (mut met, mut reached_by) = (Numbering::from_iter([self.first_sets()]), vec![None]);
        let mut done = 0;
        while let Some(sets) = met.get_index(done) {
            let continuations = self.continuations(sets);
            let found =
                self.lone_step(&continuations).or_else(|| with_refusals.then(|| self.lone_refusal(sets))?);
            if let Some((version, challenge)) = found {
                let back = std::iter::successors(reached_by[done], |&(before, _): &(usize, Label)| {
                    reached_by[before]
                });
                let mut shared: Vec<_> = back.map(|(before, label)| (met[before].clone(), label)).collect();
                shared.reverse();
                return Ok(Some(Distinction { shared, sets: sets.clone(), version, challenge }));
            }
            for (label, next) in continuations {
                let covers = |&leader: &Version| is_subset(&next[leader as usize], &next[!leader as usize]);
                let bytes = 160 + size_of::<State>() * (next[0].len() + next[1].len());
                if !self.relation.leaders().iter().all(covers) && met.insert(next) {
                    reached_by.push(Some((done, label)));
                    budget.spend(bytes)?;
                }
            }
            done += 1;
        }
        Ok(None)
    }

    fn lone_step(&self, continuations: &[(Label, Sets)]) -> Option<(Version, Challenge)> {
        self.relation.leaders().iter().find_map(|&leader| {
            let (label, _) = continuations.iter().find(|(_, next)| next[!leader as usize].is_empty())?;
            Some((leader, Challenge::Step(*label)))
        })
    }

    fn lone_refusal(&self, sets: &Sets) -> Option<(Version, Challenge)> {
        let places = sets.each_ref().map(|set| self.resting_places(set));
        self.relation.leaders().iter().find_map(|&leader| {
            let is_matched =
                |offers: &[Label]| places[!leader as usize].iter().any(|(other, _)| is_subset(other, offers));
            let (_, class) = places[leader as usize].iter().find(|(offers, _)| !is_matched(offers))?;
            Some((leader, Challenge::Refusal(*class)))
        })
    }
}

/// The whole is sorted.
pub fn is_subset(part: &[u32], whole: &[u32]) -> bool {
    part.iter().all(|item| whole.binary_search(item).is_ok())
}
