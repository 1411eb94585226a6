//! The situation of one state.

use micromach::tooling::graph::Kind;
use micromach::tooling::reading::{Eval, Row};
use micromach::tooling::reference::{Chooser, Seeded, Site};

use super::sums::{count_below, rank};
use super::survey::{Pool, Survey, Traffic, Varying, add_traffic};
use crate::pack::bits::trimmed;

/// No flow carries more than this at once, so no pool is ample for more.
const MOST: u64 = i64::MAX as u64;

#[derive(Debug, Default)]
pub(super) struct Description {
    /// Two states have the same key only if they are in the same situation.
    pub(super) key: Vec<u64>,
    /// Those of the survey's pools.
    pub(super) amounts: Vec<i64>,
    traffic: Vec<Traffic>,
}

impl Description {
    /// `eval` sees `state` as its step does.
    pub(super) fn describe(&mut self, survey: &Survey, state: &[u64], eval: &mut Eval<'_>) {
        let (graph, wiring) = (&eval.model.graph, &eval.model.wiring);
        self.key.clear();
        for actors in survey.guarded.chunks(u64::BITS as usize) {
            self.key.push(actors.iter().fold(0, |bits, &actor| {
                let mut tests = wiring.conditions_of(actor).iter().map(|&id| graph.conditions[id].test);
                bits << 1 | u64::from(tests.all(|test| eval.is_true(test, Row::TOP).0))
            }));
        }
        self.key.extend(survey.intervals.iter().map(|&it| u64::from(eval.state.step.is_multiple_of(it))));
        self.traffic.clone_from(&survey.traffic);
        survey.flows.iter().for_each(|flow| self.add_flow(flow, eval));
        self.amounts.clear();
        survey.pools.iter().for_each(|pool| self.add_pool(pool, eval));

        let start = self.key.len();
        self.key.extend(state.iter().zip(&survey.verbatim).map(|(word, mask)| word & mask));
        self.key.truncate(start + trimmed(&self.key[start..]).len());
    }

    fn add_flow(&mut self, &Varying { flow, ends, is_read, turns }: &Varying, eval: &mut Eval<'_>) {
        let mut most = 0;
        if is_read {
            // A rate that is read has no draws, so any dice will do.
            let mut dice = Seeded::at(eval.state, 0, 0);
            let (rate, faults) = eval.flow_rate(flow, Row::TOP, || dice.draws(Site { key: 0, instance: 0 }));
            self.key.extend([rate.amount, rate.remainder as u64, faults.bits().into()]);
            most = rate.amount.saturating_mul(turns);
        }
        // One output of a gate may get all that the gate has, whatever its weight.
        let origin = eval.model.graph.flows[flow].origin;
        if let Some(gate) = ends[0].filter(|_| eval.model.graph.nodes[origin].kind == Kind::Gate) {
            let held = eval.state.amount(eval.model, origin, Row::TOP);
            most = self.traffic[gate].arriving.saturating_add(held.unsigned_abs());
        }
        add_traffic(&mut self.traffic, ends, most);
    }

    fn add_pool(&mut self, pool: &Pool, eval: &mut Eval<'_>) {
        let (model, state) = (eval.model, eval.state);
        let (amount, max) = (state.amount(model, pool.node, Row::TOP), eval.max(pool.node, Row::TOP).0);
        self.amounts.push(amount);
        if let Some(sums) = pool.sums.listed() {
            let above = |bound: i64| i128::from(bound) - i128::from(amount);
            self.key.push(count_below(sums, above(model.graph.nodes[pool.node].min)));
            // Whether a sum fills the pool exactly matters only if another overfills it.
            let overfills = sums.last().is_some_and(|&most| i128::from(most) > above(max));
            self.key.push(if overfills { rank(sums, above(max)) } else { u64::MAX });
            return self.key.extend(pool.marks.iter().map(|&mark| rank(sums, above(mark))));
        }
        let Traffic { leaving, arriving } = self.traffic[pool.holder];
        let lacks_supply = leaving > state.takeable(model, pool.node, Row::TOP).min(MOST);
        let lacks_room = arriving > max.saturating_sub(amount).max(0) as u64;
        let below = pool.marks.partition_point(|&mark| mark < amount.saturating_sub_unsigned(leaving));
        let meets_mark =
            pool.marks.get(below).is_some_and(|&mark| mark <= amount.saturating_add_unsigned(arriving));
        // The first word tells how many follow.
        match (lacks_room, lacks_supply || meets_mark) {
            (true, _) => self.key.extend([0, amount as u64, max as u64]),
            (false, true) => self.key.extend([1, amount as u64]),
            (false, false) => self.key.push(2 + below as u64),
        }
    }
}
