//! The commands that change amounts. Each reads what those before it have left.

use micromach::tooling::graph::{ExprId, Id, LocalId, NodeId, TableId, When};

use super::Reader;
use super::arithmetic::Term;
use super::rounding::Cut;
use super::scene::{RowKey, Scene};
use super::turn::part_of;
use crate::linear::{Form, Range};

/// A node in a row.
pub(super) type End = (NodeId, RowKey);

impl Reader<'_> {
    /// Gives what it moves.
    pub(super) fn flow(
        &mut self,
        scene: &mut Scene,
        ends: [Option<End>; 2],
        rate: ExprId,
        is_any: bool,
        row: RowKey,
    ) -> Option<Term> {
        let (graph, [origin, target]) = (self.survey.graph, ends);
        let mut pools = ends.into_iter().flatten().peekable();
        let is_real = pools.peek().is_some() && pools.all(|(node, _)| graph.nodes[node].is_real());
        let cut = match origin {
            _ if is_real => Cut::Never,
            Some(_) if !is_any => Cut::Price,
            _ => Cut::Down,
        };
        let rate = self.rate(scene, rate, row, cut);
        let amount = if is_any && self.guess.is_none() { part_of(scene, &rate, !is_real) } else { rate };
        if !is_real {
            scene.case.assume(&amount.negated().shifted(i64::MAX))?;
        }
        // A `max` is read before the command, and what leaves a pool makes room in it.
        let ceiling = target.map(|(node, row)| self.ceiling(scene, node, row));
        if let Some((node, row)) = target.filter(|target| origin.is_none_or(|origin| origin.0 != target.0)) {
            self.room(scene, node, row, &amount)?;
        }
        if let Some((node, row)) = origin {
            self.supply(scene, node, row, &amount)?;
        }
        if !scene.case.range(&amount).can_be_positive() {
            return Some(Term { form: Form::default(), is_exact: !is_real });
        }
        target
            .and_then(|(node, _)| graph.nodes[node].instances)
            .into_iter()
            .for_each(|table| self.begin(scene, table, &amount));
        if let Some((node, row)) = origin {
            graph.nodes[node].instances.into_iter().for_each(|table| self.end(scene, table, &amount));
            if graph.nodes[node].is_real() {
                self.note_taken(scene, node, self.survey.min(node).low);
            } else {
                self.note_lowered(scene, node);
            }
            self.add(scene, (node, row), &amount.negated());
        }
        if let Some((end, ceiling)) = target.zip(ceiling) {
            if graph.nodes[end.0].is_real() {
                self.note_raised(end.0, ceiling);
            }
            self.add(scene, end, &amount);
        }
        // A real flow moves its rate as rounded.
        Some(if is_real {
            let range = scene.case.range(&amount);
            self.arithmetic(scene).inexact(&range)
        } else {
            Term::exact(amount)
        })
    }

    fn add(&mut self, scene: &mut Scene, (node, row): End, by: &Form) {
        if self.survey.is_real(node.index()) {
            self.change_in(scene, node, row, by)
        } else {
            self.store(scene, node, row, by)
        }
    }

    pub(super) fn set(
        &mut self,
        scene: &mut Scene,
        (node, own_row): End,
        value: ExprId,
        row: RowKey,
    ) -> Option<()> {
        let (value, min) = (self.strict_value(scene, value, row), self.survey.min(node));
        let max = self.max(scene, node, own_row);
        let new = if self.survey.is_real(node.index()) {
            let high = max.and_then(|max| scene.case.range(&max).high);
            self.note_reach(node.index(), &Range { low: min.low.clone(), high }.hull(&min));
            value.form
        } else {
            let new = self.arithmetic(scene).amount(&value);
            scene.case.assume(&new.shifted(-min.low?))?;
            max.into_iter().try_for_each(|max| scene.case.assume(&max.minus(&new)))?;
            new
        };
        let change = new.minus(&self.old_amount(scene, (node, own_row)));
        if scene.case.range(&change).can_be_negative() {
            self.note_lowered(scene, node);
        }
        self.add(scene, (node, own_row), &change);
        Some(())
    }

    /// The amount that a command overwrites. A guess counts as it does in a rate.
    fn old_amount(&mut self, scene: &mut Scene, (node, row): End) -> Form {
        let outer = std::mem::replace(&mut self.is_rate, true);
        let old = self.amount(scene, node, row).form;
        self.is_rate = outer;
        old
    }

    pub(super) fn reset(&mut self, scene: &mut Scene, ends: &[End]) {
        let (survey, wiring) = (self.survey, &self.survey.model.wiring);
        for &(id, row) in ends {
            let (node, actor) = (&survey.graph.nodes[id], wiring.actor_of[id]);
            // It also clears requests, remainders, a gate's place and what is in transit.
            let asked = [Some(actor), wiring.actors[actor].delivery].into_iter().flatten();
            self.notes.writes.extend(asked.map(|actor| survey.requests(actor)).chain([id.index()]));
            if node.when == When::Start {
                self.ask(scene, actor, &Form::number(1));
            }
            if node.holds() {
                let first = self.first_amount(scene, id);
                let (first, old) =
                    (scene.case.unknown(first, !node.is_real()), self.old_amount(scene, (id, row)));
                if let Some(table) = node.instances {
                    self.end(scene, table, &old);
                    self.begin(scene, table, &first);
                }
                self.add(scene, (id, row), &first.minus(&old));
            }
        }
    }

    pub(super) fn add_instance(&mut self, scene: &mut Scene, local: LocalId, (pool, row): End) -> Option<()> {
        let (graph, one, newborn) = (self.survey.graph, Form::number(1), self.new_row());
        let table = graph.nodes[pool].instances?;
        self.room(scene, pool, row, &one)?;
        self.begin(scene, table, &one);
        self.store(scene, pool, row, &one);
        scene.rows.insert(local, newborn);
        for &member in &self.survey.members[table] {
            let at =
                graph.exprs.whole(graph.nodes[member].at).filter(|_| graph.nodes[member].is_plain_pool());
            scene.cells.extend(
                at.map(|at| ((member.index(), newborn), Form::number(at)))
                    .filter(|_| !graph.nodes[member].is_real()),
            );
        }
        Some(())
    }

    pub(super) fn remove(&mut self, scene: &mut Scene, local: LocalId) -> Option<()> {
        let (graph, row) = (self.survey.graph, self.row(scene, local));
        let table = graph.locals[local].table.filter(|&table| table != TableId::TOP)?;
        let pool = graph.tables[table].pool?;
        let count = self.read(scene, pool, row);
        scene.case.assume(&count.shifted(-1))?;
        self.end_one(scene, table, row);
        self.store(scene, pool, row, &Form::number(-1));
        Some(())
    }
}
