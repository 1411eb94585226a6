//! Whether an edit has changed the game.
//!
//! Both graphs are reduced together first. Versions that then start in the same class are related in
//! every way, which settles most refactorings in about linear time.

pub mod joint;
pub mod plays;
pub mod ranks;
mod relation;

use joint::Joint;
use micromach_explore::{Limit, Undecided};
use plays::{Challenge, Distinction};
use ranks::{RELATED, Ranks};
pub use relation::{Relation, Version};

use crate::game::matching::Matching;
use crate::game::traces::Following;
use crate::game::{self, Game};
use crate::graph::State;
use crate::{Behaviour, Play};

/// The memory for finding a play, where the verdict does not depend on it.
const OPTIONAL_SEARCH: u64 = 256 << 20;

/// The verdict on two versions of a model.
#[derive(Debug)]
pub struct Comparison<'a> {
    /// Whether they are in the relation.
    pub holds: bool,
    /// The shortest play that tells them apart, if one does.
    pub difference: Option<Difference>,
    joint: Joint<'a>,
    distinction: Option<Distinction>,
}

/// A play that tells two versions apart.
#[derive(Clone, Debug)]
pub struct Difference {
    /// The version that it is a play of.
    pub version: Version,
    /// Its steps, the silent ones too.
    pub play: Play,
    /// The steps that the relation sees, each as its action and the new values. No such list is shorter.
    pub seen: Vec<String>,
    /// What the other version does instead.
    pub explanation: String,
}

impl<'a> Comparison<'a> {
    /// Compares two versions, in which the same expressions are observed.
    ///
    /// # Errors
    /// The limit on memory, or an action that can be refused after a draw.
    pub fn new(old: &'a Behaviour, new: &'a Behaviour, relation: Relation) -> Result<Self, Undecided> {
        // No draw of an action can change the first state.
        let inexact = [old, new].into_iter().find_map(|version| Undecided::of_draws(&version.space.graph));
        if let Some(undecided) = inexact.filter(|_| old.values.at(0) == new.values.at(0)) {
            return Err(undecided);
        }
        Joint::new([old, new], relation).and_then(Self::decide).map_err(|limit| old.space.undecided(limit))
    }

    fn decide(joint: Joint<'a>) -> Result<Self, Limit> {
        if let Some(explanation) = joint.difference_at_start() {
            let (version, play) = (Version::Old, joint.play(Version::Old, &[], |_| true)?);
            let difference = Some(Difference { version, play, seen: Vec::new(), explanation });
            return Ok(Self { holds: false, difference, joint, distinction: None });
        }
        let (relation, firsts) = (joint.relation, joint.first_classes());
        let (holds, distinction) = if firsts[0] == firsts[1] {
            (true, None)
        } else if relation.is_stepwise() {
            let search =
                |with_refusals| joint.distinguish(with_refusals, joint.budget().at_most(OPTIONAL_SEARCH));
            let distinction = match search(false) {
                Ok(None) if relation.sees_refusals() => search(true).unwrap_or_default(),
                found => found.unwrap_or_default(),
            };
            let may_hold = distinction.is_none() && relation != Relation::Bisimulation;
            (may_hold && Ranks::new(&joint)?.of(firsts) == Some(RELATED), distinction)
        } else {
            let distinction = joint.distinguish(relation.sees_refusals(), joint.budget())?;
            (distinction.is_none(), distinction)
        };
        let difference =
            distinction.as_ref().map(|distinction| Difference::new(&joint, distinction)).transpose()?;
        Ok(Self { holds, difference, joint, distinction })
    }

    /// The game in which the user argues the opposite.
    ///
    /// # Errors
    /// The limit on memory, as a game can need more evidence than a verdict.
    pub fn game(&self) -> Result<Box<dyn Game + '_>, Undecided> {
        Ok(match self.joint.relation.is_stepwise() {
            true => game::begin(Matching::new(&self.joint, Ranks::new(&self.joint)?, self.holds)),
            false => game::begin(Following::new(&self.joint, self.distinction.as_ref(), self.holds)),
        })
    }
}

impl Difference {
    fn new(joint: &Joint<'_>, distinction: &Distinction) -> Result<Self, Limit> {
        let (version, other) = (distinction.version, !distinction.version);
        let mut labels: Vec<_> = distinction.shared.iter().map(|&(_, label)| label).collect();
        let (explanation, last_class) = match distinction.challenge {
            Challenge::Step(last) => {
                labels.push(last);
                let instead = joint.continuations(&distinction.sets).into_iter().filter(|(label, next)| {
                    joint.have_one_action(*label, last) && !next[other as usize].is_empty()
                });
                let instead = match instead.map(|(label, _)| label).collect::<Vec<_>>() {
                    none if none.is_empty() => String::new(),
                    some => format!("; it has {} instead", joint.describe_labels(&some)),
                };
                (format!("{other} cannot match it{instead}."), None)
            }
            Challenge::Refusal(class) => {
                let offers = joint.describe_labels(&joint.offers(class));
                let explanation = format!(
                    "{version} is then left with {offers}. After the same steps, {other} always has something else."
                );
                (explanation, Some(class))
            }
        };
        let may_stop = |state: State| last_class.is_none_or(|class| joint.reduced.class(state) == class);
        let seen = labels.iter().map(|&label| joint.describe_label(label)).collect();
        Ok(Self { version, play: joint.play(version, &labels, may_stop)?, seen, explanation })
    }
}
