//! Conditions, which split a scene into the cases in which they hold.

use micromach::tooling::graph::{AssertionId, Expr, ExprId, Id, TableId};
use micromach::tooling::model::ActorId;
use micromach::tooling::number::{Binary, Unary};

use super::arithmetic::{Term, margin};
use super::scene::{RowKey, Scene, TOTAL};
use super::value::MOST_DEPTH;
use super::{Move, Notes, Reader};
use crate::linear::{Form, Number};

/// A condition with more cases is dropped.
const MOST_CASES: usize = 16;

impl Reader<'_> {
    /// The cases in which an assertion is false.
    pub(crate) fn breaches(mut self, assertion: AssertionId) -> (Vec<Move>, Notes) {
        let (survey, assertion, row) =
            (self.survey, &self.survey.graph.assertions[assertion], self.new_row());
        let (mut scene, mut breaches) = (Scene::default(), Vec::new());
        let is_alive = self.exists(&mut scene, assertion.table).is_some();
        let parts = match survey.graph.exprs[assertion.test] {
            Expr::And(..) => self.junction_operands(assertion.test),
            _ => vec![assertion.test],
        };
        for part in parts.into_iter().filter(|_| is_alive) {
            for mut scene in self.assume(scene.clone(), part, row, false) {
                if self.bound_by_totals(&mut scene, row).is_some() {
                    breaches.extend(self.finish(scene));
                }
            }
        }
        (breaches, self.notes)
    }

    /// Adds that a member has no more in one row than in all together.
    fn bound_by_totals(&mut self, scene: &mut Scene, row: RowKey) -> Option<()> {
        for ((stock, _), own) in scene.cells.clone().into_iter().filter(|((_, key), _)| *key == row) {
            if !self.bounds[stock].can_be_negative() && !self.survey.is_real(stock) {
                let all = self.cell(scene, self.survey.node(stock), TOTAL);
                scene.case.assume(&all.minus(&own))?;
            }
        }
        Some(())
    }

    /// What some expressions of the top level read.
    pub(crate) fn notes_on(mut self, tests: impl Iterator<Item = ExprId>) -> Notes {
        for test in tests {
            self.value(&mut Scene::default(), test, TOTAL);
        }
        self.notes
    }

    /// The cases in which an actor's conditions hold.
    pub(super) fn conditions(&mut self, scene: Scene, actor: ActorId, row: RowKey) -> Vec<Scene> {
        let (wiring, mut scenes) = (&self.survey.model.wiring, vec![scene]);
        for condition in wiring.conditions_of(actor).iter().map(|&id| &self.survey.graph.conditions[id]) {
            if condition.table == wiring.actors[actor].table {
                scenes = self.require(scenes, condition.test, row);
            } else {
                // It holds wherever there are no instances, so only what it reads matters.
                let row = self.new_row();
                self.notes.reads.extend(self.survey.pools_around(condition.table).map(Id::index));
                self.value(&mut Scene::piece(), condition.test, row);
            }
        }
        scenes
    }

    /// Narrows some scenes to where a condition is true, unless that makes too many.
    pub(super) fn require(&mut self, scenes: Vec<Scene>, test: ExprId, row: RowKey) -> Vec<Scene> {
        self.notes.has_conditions = true;
        self.assume_in_all(scenes, test, row, true)
    }

    fn assume_in_all(&mut self, scenes: Vec<Scene>, test: ExprId, row: RowKey, truth: bool) -> Vec<Scene> {
        let (may_split, mut narrowed) = (scenes.len() < MOST_CASES, Vec::new());
        for scene in scenes {
            let whole = self.copy(&scene);
            match self.assume(scene, test, row, truth) {
                cases if cases.len() <= 1 || (may_split && cases.len() <= MOST_CASES) => {
                    narrowed.extend(cases)
                }
                _ => narrowed.push(whole),
            }
        }
        narrowed
    }

    /// Cases that cover all in which an expression has this truth.
    pub(super) fn assume(&mut self, scene: Scene, test: ExprId, row: RowKey, truth: bool) -> Vec<Scene> {
        if self.depth >= MOST_DEPTH || !self.spend(1) {
            self.notes.is_erratic = true;
            return vec![scene];
        }
        self.depth += 1;
        let cases = self.split(scene, test, row, truth);
        self.depth -= 1;
        cases
    }

    fn split(&mut self, mut scene: Scene, test: ExprId, row: RowKey, truth: bool) -> Vec<Scene> {
        let graph = self.survey.graph;
        match graph.exprs[test] {
            Expr::Unary(Unary::Not, a) => self.assume(scene, a, row, !truth),
            Expr::Let(named) => self.assume(scene, graph.lets[named].body, row, truth),
            Expr::Inside(local, body) => {
                let row = self.row(&mut scene, local);
                self.assume(scene, body, row, truth)
            }
            junction @ (Expr::And(..) | Expr::Or(..)) if matches!(junction, Expr::And(..)) == truth => {
                let operands = self.junction_operands(test).into_iter();
                operands.fold(vec![scene], |scenes, operand| self.assume_in_all(scenes, operand, row, truth))
            }
            Expr::And(..) | Expr::Or(..) => {
                let mut cases = Vec::new();
                for operand in self.junction_operands(test) {
                    let scene = self.copy(&scene);
                    cases.extend(self.assume(scene, operand, row, truth));
                }
                cases
            }
            Expr::If(condition, a, b) => {
                let mut cases = Vec::new();
                for (holds, branch) in [(true, a), (false, b)] {
                    let scene = self.copy(&scene);
                    let scenes = self.assume(scene, condition, row, holds);
                    cases.extend(self.assume_in_all(scenes, branch, row, truth));
                }
                cases
            }
            Expr::Binary(op, a, b) if op.compares(std::cmp::Ordering::Equal).is_some() => {
                let [a, b] = [a, b].map(|it| self.value(&mut scene, it, row));
                self.compare(scene, op, [&a, &b], truth)
            }
            _ => {
                let value = self.value(&mut scene, test, row);
                self.compare(scene, Binary::NotEqual, [&value, &Term::exact(Form::default())], truth)
            }
        }
    }

    pub(super) fn compare(
        &mut self,
        mut scene: Scene,
        op: Binary,
        [a, b]: [&Term; 2],
        truth: bool,
    ) -> Vec<Scene> {
        use std::cmp::Ordering::{Equal, Greater, Less};
        if let Some(known) = self.arithmetic(&mut scene).decide(op, a, b) {
            return if known == truth { vec![scene] } else { Vec::new() };
        }
        match [Less, Equal, Greater].map(|order| op.compares(order) == Some(truth)) {
            [true, false, true] => {
                let other = self.copy(&scene);
                [ordered(scene, a, b, true), ordered(other, b, a, true)].into_iter().flatten().collect()
            }
            [true, may_be_equal, _] => Vec::from_iter(ordered(scene, a, b, !may_be_equal)),
            [_, may_be_equal, true] => Vec::from_iter(ordered(scene, b, a, !may_be_equal)),
            _ => Vec::from_iter(ordered(scene, a, b, false).and_then(|scene| ordered(scene, b, a, false))),
        }
    }

    /// The operands of a chain of `&&`, or of `||`.
    pub(super) fn junction_operands(&self, id: ExprId) -> Vec<ExprId> {
        let (exprs, mut pending, mut operands) = (&self.survey.graph.exprs, vec![id], Vec::new());
        while let Some(next) = pending.pop() {
            match (exprs[id], exprs[next]) {
                (Expr::And(..), Expr::And(a, b)) | (Expr::Or(..), Expr::Or(a, b))
                    if pending.len() + operands.len() < 1 << 20 =>
                {
                    pending.extend([b, a])
                }
                _ => operands.push(next),
            }
        }
        operands
    }

    /// Assumes that a table has a row.
    pub(super) fn exists(&mut self, scene: &mut Scene, table: TableId) -> Option<()> {
        for pool in self.survey.pools_around(table) {
            let count = self.read(scene, pool, TOTAL);
            scene.case.assume(&count.shifted(-1))?;
        }
        Some(())
    }
}

/// The case in which `low` is less than `high`, or else no greater.
fn ordered(mut scene: Scene, low: &Term, high: &Term, is_strict: bool) -> Option<Scene> {
    let (case, gap) = (&mut scene.case, high.form.minus(&low.form));
    if low.is_exact && high.is_exact {
        case.assume(&gap.shifted(if is_strict { Number::NEG_ONE / gap.grain() } else { Number::ZERO }))?;
    } else if is_strict {
        case.range(&gap).can_be_positive().then_some(())?;
        case.assume(&gap)?;
    } else {
        // Inexact numbers are equal if they are close.
        let [below, above] = [low, high].map(|term| case.range(&term.form).widened(&margin()));
        below.low.into_iter().try_for_each(|least| case.assume(&high.form.shifted(-least)))?;
        above.high.into_iter().try_for_each(|most| case.assume(&low.form.negated().shifted(most)))?;
    }
    Some(scene)
}
