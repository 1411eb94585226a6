//! A persona's dice. Each operand that is written has its own, so the rules that read one `let` agree on its roll.

use micromach::Node;
use micromach::tooling::graph::{Graph, Id};
use micromach::tooling::reading::State;
use micromach::tooling::reference::{Chooser, Draws, Seeded, Site};

/// They are drawn under a key that no path has, so they leave the model's as they are.
const DICE: Site = Site { key: Node::from_path("(a persona)").to_bits(), instance: 0 };

/// The dice of one evaluation.
pub(super) struct Dice<'a> {
    graph: &'a Graph,
    seeded: Seeded,
    site: Site,
    /// Each operand that has drawn, by its rank, with how often. The last is the one at hand.
    counts: Vec<(u64, u64)>,
}

impl<'a> Dice<'a> {
    /// They are the same for the same step and `occasion`.
    pub fn new(graph: &'a Graph, state: &State, occasion: [u64; 2]) -> Self {
        let site = occasion.into_iter().fold(DICE, Site::nth);
        Self { graph, seeded: Seeded::at(state, state.step, 0), site, counts: Vec::new() }
    }

    fn stream(&mut self) -> impl Draws {
        let (rank, count) = self.counts.last().copied().unwrap_or_default();
        self.seeded.draws(self.site.nth(rank).nth(count))
    }
}

impl Draws for Dice<'_> {
    fn turn_to(&mut self, operand: usize) {
        let all = &self.graph.dice_of_rules;
        let rank = all[all.partition_point(|it| it.0.index() < operand)].1;
        let earlier = self.counts.iter().position(|it| it.0 == rank);
        let count = earlier.map_or(0, |place| self.counts.swap_remove(place).1 + 1);
        self.counts.push((rank, count));
    }

    fn up_to(&mut self, greatest: u64) -> u64 {
        self.stream().up_to(greatest)
    }

    fn chance(&mut self, probability: f64) -> bool {
        self.stream().chance(probability)
    }

    fn roll(&mut self, dice: u32, sides: u64) -> i128 {
        self.stream().roll(dice, sides)
    }

    fn successes(&mut self, trials: u64, probability: f64) -> u64 {
        self.stream().successes(trials, probability)
    }
}
