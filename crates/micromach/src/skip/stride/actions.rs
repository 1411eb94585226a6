//! Foresees the firings of an action from two that it really makes: one to measure, and one to follow its decisions.

use super::{Addition, Change, Gain, Scene, Stride, has_instances};
use crate::action::{self, Formulas};
use crate::compile::Compiled;
use crate::exec::Engine;
use crate::graph::{Expr, ExprId, NodeId};
use crate::number::{Binary, Real, Value};
use crate::skip::course::{Drift, Line};
use crate::skip::exprs::{Drifts, Need};
use crate::state::{Row, State};

/// Leaves every expression to the evaluator, and tells a stride what an action does.
pub(crate) struct Probe<'a> {
    model: &'a Compiled,
    stride: &'a mut Stride,
    engine: &'a mut Engine,
    is_measuring: bool,
    need: Need,
    /// How many additions to real pools it has made.
    additions: usize,
    /// The pool that the `set` at hand only adds to.
    counter: Option<(NodeId, Row)>,
}

impl Stride {
    /// For a firing that is to be measured. A stride of up to `most` firings may follow it.
    pub fn measure<'a>(
        &'a mut self,
        model: &'a Compiled,
        engine: &'a mut Engine,
        state: &State,
        most: u32,
    ) -> Probe<'a> {
        self.start(state, most);
        Probe { is_measuring: true, ..self.follow(model, engine) }
    }

    /// For the first firing of that stride.
    pub fn follow<'a>(&'a mut self, model: &'a Compiled, engine: &'a mut Engine) -> Probe<'a> {
        Probe {
            model,
            stride: self,
            engine,
            is_measuring: false,
            need: Need::Value,
            additions: 0,
            counter: None,
        }
    }

    /// Call it between the two, if the first has moved no row. It tells whether a stride of `fewest` firings may follow.
    pub fn foresee_action(&mut self, model: &Compiled, state: &State, fewest: u32) -> bool {
        for change in &mut self.effect.changes {
            let now = state.cell(change.row, change.column);
            change.gain = Gain::Whole(now.wrapping_sub(std::mem::replace(&mut change.start, now)));
        }
        for place in 0..self.effect.additions.len() {
            let Addition { pool, row, .. } = self.effect.additions[place];
            // An amount that its additions leave as it was will stay so.
            if self.moves(model, pool, row) && self.effect.set_adrift(model, state, pool, row).is_none() {
                return false;
            }
        }
        // Most strides end where a pool is empty. With that horizon, a test of the pool need not search for it.
        for &Change { start, gain, .. } in &self.effect.changes {
            if let (0.., Gain::Whole(gain @ ..0)) = (start, gain) {
                self.horizon.cut(start as u64 / gain.unsigned_abs());
            }
        }
        self.horizon.laps() >= fewest.into()
    }

    /// Whether a firing changes a node's amount.
    fn moves(&self, model: &Compiled, node: NodeId, row: Row) -> bool {
        let (first, words) =
            (model.layout.nodes[node].amount, 1 + usize::from(model.graph.nodes[node].is_real()));
        let has_gain = |it: &Change| !matches!(it.gain, Gain::Whole(0));
        (first..first + words).any(|column| self.effect.find(row, column).is_some_and(has_gain))
    }
}

impl Probe<'_> {
    fn is_following(&self) -> bool {
        !self.is_measuring && self.stride.horizon.is_open()
    }

    fn give_up(&mut self) {
        self.stride.horizon.close();
    }

    /// Whether a cell only holds what the firing has counted, which the world posts for the whole stride.
    fn is_posted(&self, row: Row, column: usize) -> bool {
        row == Row::TOP && self.model.layout.books.takes_from(column)
    }

    fn needs<T>(&mut self, need: Need) -> Option<T> {
        self.need = need;
        None
    }

    /// What `value` adds to a pool or takes from it, if it is of that form.
    fn step_of(&self, pool: NodeId, value: ExprId) -> Option<ExprId> {
        let graph = &self.model.graph;
        let is_pool = |it: ExprId| graph.exprs[it] == Expr::Value(pool) && graph.nodes[pool].add.is_none();
        match graph.exprs[value] {
            Expr::Binary(Binary::Add | Binary::Subtract, first, step) if is_pool(first) => Some(step),
            Expr::Binary(Binary::Add, step, second) if is_pool(second) => Some(step),
            _ => None,
        }
    }

    /// Keeps an end that is not real enough for a rate, or short of it. It tells which.
    fn keep_whole_end(
        &mut self,
        (id, row): (NodeId, Row),
        rate: i128,
        max: Option<i64>,
        is_any: bool,
        state: &State,
    ) -> bool {
        let (effect, columns) = (&self.stride.effect, self.model.layout.nodes[id]);
        let fixed = |now: i64| Line { now: now.into(), ..Line::default() };
        let amount = effect.line(state, row, columns.amount);
        let gap = match max {
            Some(max) => fixed(max).minus(amount),
            None if columns.holds_back => amount.minus(effect.line(state, row, columns.unripe())),
            None => amount.minus(fixed(self.model.graph.nodes[id].min)),
        };
        let is_enough = self.stride.horizon.keep_sign(gap.less(rate));
        // With less than all, the very amount matters.
        if !is_enough && is_any && gap.slope != 0 {
            self.give_up();
        }
        is_enough
    }
}

impl Formulas for Probe<'_> {
    fn truth(&mut self, _: ExprId, _: u32, _: action::Scene<'_>) -> Option<bool> {
        self.needs(Need::Truth)
    }

    fn cut(&mut self, _: ExprId, _: u32, _: action::Scene<'_>) -> Option<(i64, bool)> {
        self.needs(Need::Cut)
    }

    fn evaluates(&mut self, expr: ExprId, row: Row, action::Scene { state, locals }: action::Scene<'_>) {
        let (need, counter) = (std::mem::replace(&mut self.need, Need::Value), self.counter.take());
        if !self.is_following() {
            return;
        }
        let scene = Scene { model: self.model, state, locals };
        let is_read = |&(pool, own_row): &(NodeId, Row)| {
            state.around(row, self.model.graph.nodes[pool].table) == own_row
        };
        match counter.map(|it| self.step_of(it.0, expr).filter(|_| is_read(&it))) {
            None => self
                .stride
                .keep(scene, |bounder| bounder.span(expr, row).is_some_and(|it| need.is_met_by(it))),
            Some(Some(step)) => self.stride.keep(scene, |bounder| {
                // An inexact step would round a large sum.
                bounder.span(step, row).and_then(|it| it.point()?.as_whole()).is_some()
            }),
            Some(None) => self.give_up(),
        }
    }

    fn checks(
        &mut self,
        ends: [Option<(NodeId, Row)>; 2],
        rate: Value,
        (max, real_max): (i64, Option<Real>),
        is_any: bool,
        state: &State,
    ) {
        let model = self.model;
        for (end, gives) in ends.into_iter().zip([false, true]) {
            let Some(end @ (id, row)) = end.filter(|_| self.is_following() && rate.sign().is_gt()) else {
                continue;
            };
            let is_special = has_instances(model, id) || ends[0] == ends[1];
            if is_special && self.stride.moves(model, id, row) {
                return self.give_up();
            }
            if let Some(min) = model.graph.nodes[id].real_min {
                if let Drift::Real(each) = self.stride.effect.drift(row, model.layout.nodes[id].amount)
                    && let Some(bound) = if gives { real_max } else { Some(min) }
                {
                    self.stride.keep_real_enough(
                        (state.real(model, id, row), each),
                        rate.to_inexact(),
                        bound,
                        gives,
                    );
                }
            } else if !self.keep_whole_end(end, rate.cut_wide(), gives.then_some(max), is_any, state)
                && !is_any
            {
                return;
            }
        }
    }

    fn adds(&mut self, (pool, row): (NodeId, Row), amount: Real) {
        if self.is_posted(row, self.model.layout.nodes[pool].amount) {
            return;
        }
        let addition = Addition { pool, row, amount };
        let is_kept = match self.is_measuring {
            true => self.stride.effect.add_real(addition).is_some(),
            false => self.stride.effect.additions.get(self.additions) == Some(&addition),
        };
        self.additions += 1;
        if !is_kept {
            self.give_up();
        }
    }

    fn sets(&mut self, pool @ (id, row): (NodeId, Row), value: ExprId) {
        let is_whole = !self.model.graph.nodes[id].is_real() && !has_instances(self.model, id);
        if is_whole && self.step_of(id, value).is_some() {
            self.counter = Some(pool);
        } else {
            self.overwrites(id, row);
        }
    }

    fn fits(&mut self, (id, row): (NodeId, Row), amount: i64, max: i64, state: &State) {
        if self.is_following() {
            let line = self.stride.effect.line(state, row, self.model.layout.nodes[id].amount);
            let min = self.model.graph.nodes[id].min;
            // A sum that is out of range has been held to it.
            self.stride.horizon.keep_between(Line { now: amount.into(), ..line }, min.into(), max.into());
            if line.slope != 0 && [i64::MIN, i64::MAX].contains(&amount) {
                self.give_up();
            }
        }
    }

    fn overwrites(&mut self, id: NodeId, row: Row) {
        let node = &self.model.graph.nodes[id];
        let has_more = node.by > 1 || node.instances.is_some();
        if has_more || (self.is_following() && node.holds() && self.stride.moves(self.model, id, row)) {
            self.give_up();
        }
    }

    fn takes_back(&mut self) {
        if self.additions > 0 {
            self.give_up();
        }
    }

    fn changed(&mut self, row: Row, column: u32, old: i64) {
        let column = column as usize;
        self.engine.touch(row.table, column);
        let is_known = match self.is_measuring {
            _ if !self.stride.horizon.is_open() || self.is_posted(row, column) => true,
            true => self.stride.effect.enter(row, column, old).is_some(),
            false => self.stride.effect.find(row, column).is_some(),
        };
        if !is_known || self.additions != self.stride.effect.additions.len() {
            self.give_up();
        }
    }
}
