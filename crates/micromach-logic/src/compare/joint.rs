//! Two versions as one system, with labels that mean the same in both.

use micromach_explore::Limit;

use super::{Relation, Version};
use crate::behaviour::{Behaviour, Reading};
use crate::graph::{Budget, Edge, Label, Lts, Numbering, Quotient, SILENT, State, number, shortest_path};
use crate::space::Play;

/// How many labels a sentence may list.
const MOST_LISTED: usize = 8;

#[derive(Debug)]
pub struct Joint<'a> {
    pub relation: Relation,
    versions: [&'a Behaviour; 2],
    /// OLD's states and edges, and then NEW's.
    pub lts: Lts,
    /// That system, reduced as far as the relation cannot notice.
    pub reduced: Quotient,
    actions: Numbering<String>,
    /// For each label but the silent one, its action and new values.
    labels: Numbering<Option<(u32, &'a [Reading])>>,
}

impl<'a> Joint<'a> {
    pub fn new(versions: [&'a Behaviour; 2], relation: Relation) -> Result<Self, Limit> {
        let budget = versions[0].space.budget();
        budget.admit(versions.iter().map(|it| 96 * it.states() + 40 * it.space.lts.edge_count()).sum())?;
        let (mut actions, mut labels) =
            (Numbering::from_iter(["wait".to_owned()]), Numbering::from_iter([None]));
        let mut lts = Lts::default();
        for Behaviour { space, values, .. } in versions {
            let first = lts.len() as State;
            let action = |(label, id): (&micromach_explore::Label, Label)| {
                (number(&mut actions, space.action(id)), label.action.is_wait())
            };
            let action_of: Vec<_> = space.graph.labels().iter().zip(0..).map(action).collect();
            for state in space.lts.states() {
                lts.push(space.lts.edges(state).iter().map(|edge| {
                    let (action, is_wait) = action_of[edge.label as usize];
                    let label = match is_wait && values.of[state as usize] == values.of[edge.target as usize]
                    {
                        true => SILENT,
                        false => number(&mut labels, Some((action, values.at(edge.target)))),
                    };
                    Edge { label, target: first + edge.target }
                }));
            }
        }
        let reduced =
            if relation.is_weak() { Quotient::weak(&lts, budget) } else { Quotient::strong(&lts, budget) }?;
        Ok(Self { relation, versions, lts, reduced, actions, labels })
    }

    pub fn budget(&self) -> Budget {
        self.versions[0].space.budget()
    }

    /// Each version's first state.
    pub fn firsts(&self) -> [State; 2] {
        [0, self.versions[0].states() as State]
    }

    pub fn first_classes(&self) -> [State; 2] {
        self.firsts().map(|state| self.reduced.class(state))
    }

    /// Why the versions differ before any step, if they do.
    pub fn difference_at_start(&self) -> Option<String> {
        let [old, new] = self.versions.map(|version| version.values.at(0));
        (old != new).then(|| {
            format!("OLD starts with {}, and NEW with {}.", self.equations(old), self.equations(new))
        })
    }

    /// A shortest play of a version that shows these labels and stops in a state that `may_stop`.
    pub fn play(
        &self,
        version: Version,
        labels: &[Label],
        may_stop: impl Fn(State) -> bool,
    ) -> Result<Play, Limit> {
        let next = |(state, shown): (State, usize)| {
            self.lts.numbers(state).filter_map(move |number| match self.lts.edge(number) {
                Edge { label: SILENT, target } if self.relation.is_weak() => Some((number, (target, shown))),
                Edge { label, target } => {
                    (labels.get(shown) == Some(&label)).then_some((number, (target, shown + 1)))
                }
            })
        };
        let first = self.firsts()[version as usize];
        let found =
            shortest_path((first, 0), next, |(state, shown)| shown == labels.len() && may_stop(state));
        let (path, _) = found.expect("a system has the plays of its quotient");
        let path: Vec<_> = path.iter().map(|number| number - self.lts.numbers(first).start).collect();
        self.versions[version as usize].space.play(&path, None)
    }

    pub fn have_one_action(&self, first: Label, second: Label) -> bool {
        let action = |label: Label| self.labels[label as usize].map_or(0, |(action, _)| action);
        action(first) == action(second)
    }

    /// "buy, giving gold = 3".
    pub fn describe_label(&self, label: Label) -> String {
        match self.labels[label as usize] {
            Some((action, values)) => {
                format!("{}, giving {}", self.actions[action as usize], self.equations(values))
            }
            None => "wait, with no change to see".into(),
        }
    }

    /// "[buy, giving gold = 3] or [sell, giving gold = 6]".
    pub fn describe_labels(&self, labels: &[Label]) -> String {
        let listed =
            labels.iter().take(MOST_LISTED).map(|&label| format!("[{}]", self.describe_label(label)));
        let more = (labels.len() > MOST_LISTED).then(|| format!("{} more", labels.len() - MOST_LISTED));
        if labels.is_empty() {
            "nothing that can be seen".into()
        } else {
            listed.chain(more).collect::<Vec<_>>().join(" or ")
        }
    }

    pub fn describe_state(&self, version: Version, state: State) -> String {
        self.versions[version as usize].space.describe(state - self.firsts()[version as usize])
    }

    pub fn describe_change(&self, version: Version, from: State, to: State) -> String {
        let first = self.firsts()[version as usize];
        self.versions[version as usize].space.describe_change(from - first, to - first)
    }

    fn equations(&self, values: &[Reading]) -> String {
        self.versions[0].equations(values).join(", ")
    }
}
