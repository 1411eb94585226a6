//! Turns a table's operations into passes. Each has only what it needs, on as few lanes as will do.

use super::columns::Columns;
use crate::hash::Map;
use crate::world::fast::crowd::ops::{Column, Instruction, Lanes, Op, Operand, Scalar, Two};
use crate::world::fast::crowd::{Input, Pass, Step};
use crate::world::fast::top::ops::Bit;

impl Columns {
    /// Each pass with its stage.
    pub fn passes(&self, crowd: usize) -> Vec<(u32, Pass)> {
        let last = self.changes.iter().map(|&lanes| self.stage(lanes)).fold(self.latest, u32::max);
        let mut stages: Vec<_> = self.findings.iter().map(|&lanes| self.stage(lanes)).chain([last]).collect();
        stages.dedup();
        let passes = stages.into_iter().map(|stage| {
            let findings = self.findings.iter().filter(|&&lanes| self.stage(lanes) == stage);
            let needed = self.needed(findings.chain(self.changes.iter().filter(|_| stage == last)));
            (stage, self.pass(crowd, stage, &needed))
        });
        passes.filter(|(_, pass)| !pass.code.is_empty()).collect()
    }

    /// Every operation that some pass needs, and what they read.
    pub fn program(&self) -> (Vec<Step>, Vec<Input>, Map<Input, u32>) {
        let (mut inputs, mut indices) = (Vec::new(), Map::default());
        let steps = self.needed(self.findings.iter().chain(&self.changes)).into_iter().map(|out| {
            let op = self.op(out);
            let input = match (op, op.scalar()) {
                (Op::Load(column @ (Column::Cells(_) | Column::Ring(..) | Column::Results(_))), _) => {
                    Some(Input::Column(column))
                }
                (_, Some(scalar @ Scalar::Reg(_))) => Some(Input::Scalar(scalar)),
                _ => None,
            };
            let input = input.map(|input| {
                *indices.entry(input).or_insert_with(|| {
                    inputs.push(input);
                    inputs.len() as u32 - 1
                })
            });
            Step { op, out, input: input.unwrap_or_default() }
        });
        (steps.collect(), inputs, indices)
    }

    fn op(&self, lanes: Lanes) -> Op {
        self.ops[lanes.0 as usize].0
    }

    /// These and all that they depend on, in order.
    fn needed<'a>(&self, roots: impl Iterator<Item = &'a Lanes>) -> Vec<Lanes> {
        let mut is_needed = vec![false; self.ops.len()];
        roots.for_each(|root| is_needed[root.0 as usize] = true);
        for (index, (op, _)) in self.ops.iter().enumerate().rev() {
            if is_needed[index] {
                op.inputs().iter().for_each(|input| is_needed[input.0 as usize] = true);
            }
        }
        (0..).map(Lanes).zip(is_needed).filter_map(|(lanes, is_needed)| is_needed.then_some(lanes)).collect()
    }

    /// For each value that is used, the bit without which none of its uses matter, if there is one.
    fn guards(&self, needed: &[Lanes]) -> Map<Lanes, Option<Bit>> {
        let mut guards = Map::default();
        for &lanes in needed.iter().rev() {
            let op = self.op(lanes);
            // A claim changes what is left, whatever becomes of its result.
            if matches!(op, Op::Claim(..)) {
                guards.remove(&lanes);
            }
            let guard = match op {
                Op::Two(Two::And, _, Operand::Scalar(Scalar::Bit(bit))) => Some(bit),
                _ => guards.get(&lanes).copied().flatten(),
            };
            for input in op.inputs() {
                let known: &mut Option<Bit> = guards.entry(input).or_insert(guard);
                *known = known.filter(|_| *known == guard);
            }
        }
        guards
    }

    fn pass(&self, crowd: usize, stage: u32, needed: &[Lanes]) -> Pass {
        let mut pass = Pass { crowd, code: Vec::new(), claims: Vec::new(), gathers: Vec::new() };
        let (guards, mut last_use) = (self.guards(needed), Map::default());
        for &lanes in needed {
            last_use.extend(self.op(lanes).inputs().into_iter().chain([lanes]).map(|used| (used, lanes)));
        }
        let (mut places, mut free, mut count): (Map<Lanes, Lanes>, Vec<Lanes>, _) =
            (Map::default(), Vec::new(), 0..);
        for &lanes in needed {
            let op = self.op(lanes);
            let out = free.pop().unwrap_or_else(|| Lanes(count.next().unwrap_or_default()));
            pass.code.push(Instruction {
                op: op.map(|input| places[&input]),
                out,
                guard: guards.get(&lanes).copied().flatten(),
            });
            places.insert(lanes, out);
            for used in op.inputs().into_iter().chain([lanes]).filter(|used| last_use[used] == lanes) {
                free.extend(places.remove(&used));
            }
            match op {
                Op::Claim(claim, _) => pass.claims.push((claim, self.stage(lanes) == stage)),
                Op::Any(_, bit) => pass.gathers.push(Scalar::Bit(bit)),
                Op::Total(_, reg) => pass.gathers.push(Scalar::Reg(reg)),
                _ => {}
            }
        }
        pass
    }
}
