//! Translates expressions, on a state that stands still.

use std::collections::HashMap;
use std::ops::Range;

use micromach::Faults;
use micromach::tooling::graph::{Expr, ExprId, LocalId, Lookup, Span, When};
use micromach::tooling::model::{ActorId, Compiled};
use micromach::tooling::number::{Binary, Unary};

use super::fraction::Fraction;
use super::refusal::{MOST_DEPTH, MOST_PARTS};
use super::{Obstacle, Refusal, State};
use crate::promela::{Block, Int, Life, Variables};

/// A longer expression is put in a variable, as those around it may repeat it.
const MOST_SIZE: usize = 24;

/// `roll` throws no more.
const MOST_DICE: i64 = 10_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Time {
    /// The game may activate `user` nodes.
    StartOfStep,
    BetweenSteps,
}

/// Nothing has a side effect or can fail, so operands that the language skips are evaluated too.
pub struct Reader<'a> {
    pub model: &'a Compiled,
    pub variables: &'a mut Variables,
    /// What must run before the expressions that it has given.
    pub code: Block,
    /// Unless this is true, random operands give their least value.
    pub draws_matter: Int,
    /// The value of each local name, and whether that met an undefined result.
    pub locals: HashMap<LocalId, (Fraction, Int)>,
    state: &'a State,
    time: Time,
    known: HashMap<ExprId, Fraction>,
    /// Whether each known expression meets an undefined result.
    undefined: HashMap<ExprId, Int>,
    active: HashMap<ActorId, Int>,
    depth: u32,
}

impl<'a> Reader<'a> {
    pub fn new(model: &'a Compiled, state: &'a State, variables: &'a mut Variables, time: Time) -> Self {
        let (code, locals, known, undefined, active) = Default::default();
        Self {
            model,
            variables,
            code,
            draws_matter: 1.into(),
            locals,
            state,
            time,
            known,
            undefined,
            active,
            depth: 0,
        }
    }

    pub fn exact(&mut self, expr: ExprId, span: Span) -> Result<Fraction, Refusal> {
        self.value(expr).map_err(|obstacle| obstacle.at(span))
    }

    pub fn whole(&mut self, expr: ExprId, span: Span) -> Result<Int, Refusal> {
        self.cut(expr).map_err(|obstacle| obstacle.at(span))
    }

    pub fn truth(&mut self, expr: ExprId, span: Span) -> Result<Int, Refusal> {
        Ok(self.exact(expr, span)?.above.truth())
    }

    /// Whether an expression that has been read meets an undefined result.
    pub fn is_undefined(&self, expr: ExprId) -> Int {
        match self.model.graph.exprs.constant(expr) {
            Some(value) => i64::from(value.faults.contains(Faults::UNDEFINED)).into(),
            None => self.undefined[&expr].clone(),
        }
    }

    /// Keeps a value while the state changes.
    pub fn keep(&mut self, name: &str, value: Int) -> Int {
        if value.constant().is_some() {
            return value;
        }
        let variable = self.variables.declare(name, value.low().min(0)..=value.high().max(0), Life::Step);
        self.code.set(&variable, &value);
        variable.known_within(value.low(), value.high())
    }

    /// Whether an actor is active. For a `user` node, this is where the player chooses.
    pub fn active(&mut self, id: ActorId) -> Result<Int, Refusal> {
        if let Some(active) = self.active.get(&id) {
            return Ok(active.clone());
        }
        let (model, asked) = (self.model, &self.state.asked[id]);
        let actor = model.wiring.actors[id];
        let is_offered = self.time == Time::StartOfStep
            && !actor.delivers
            && model.graph.nodes[actor.node].when == When::User;
        let mut allowed = Int::from(i64::from(is_offered || asked.high() > 0));
        // An action's conditions are judged later, when it runs.
        let action = model.graph.nodes[actor.node].action.map(|action| &model.graph.actions[action]);
        for &condition in model.wiring.conditions_of(id).iter().filter(|_| action.is_none()) {
            let condition = &model.graph.conditions[condition];
            allowed = allowed.and(&self.truth(condition.test, condition.span)?);
        }
        let path = model.graph.node_path(actor.node);
        let name = format!("{}_{path}", if actor.delivers { "delivers" } else { "active" });
        let active = if is_offered {
            self.offer(&name, &path, asked, &allowed)
        } else if let Some(action) = action.filter(|_| actor.auto) {
            self.keep(&name, asked.or(&self.state.clocks[&action.every].equals(0)))
        } else {
            self.keep(&name, asked.and(&allowed))
        };
        self.active.insert(id, active.clone());
        Ok(active)
    }

    fn offer(&mut self, name: &str, path: &str, asked: &Int, allowed: &Int) -> Int {
        let active = self.variables.declare(name, 0..=1, Life::Step);
        let wait = Block::of(|code| code.set(&active, asked.and(allowed)));
        let activate = Block::of(|code| {
            code.set(&active, 1);
            code.trace(format!("activate {path}"), None);
        });
        self.code.choose(vec![(1.into(), wait), (asked.equals(0).and(allowed), activate)]);
        active
    }

    fn cut(&mut self, expr: ExprId) -> Result<Int, Obstacle> {
        match self.model.graph.exprs.constant(expr) {
            // Its whole part is exact, even if it is not.
            Some(value) => Ok(Fraction::constant(value.cut().0.into())?.above),
            None => Ok(self.value(expr)?.cut()),
        }
    }

    fn value(&mut self, expr: ExprId) -> Result<Fraction, Obstacle> {
        if let Some(known) = self.known.get(&expr) {
            return Ok(known.clone());
        }
        if self.depth == MOST_DEPTH {
            return Err(Obstacle::Depth);
        }
        self.depth += 1;
        // A chain such as `a + b + …` is as deep as it is long, so it is done from its first term up.
        let exprs = &self.model.graph.exprs;
        let firsts = std::iter::successors(Some(expr), |&outer| exprs[outer].operands().next());
        let unknown: Vec<_> = firsts.take_while(|first| !self.known.contains_key(first)).collect();
        for expr in unknown.into_iter().rev() {
            let Fraction { above, below } = self.compute(expr)?.checked()?;
            let [above, below] = [above, below]
                .map(|part| if part.size() > MOST_SIZE { self.keep("term", part) } else { part });
            self.known.insert(expr, Fraction { above, below });
            let undefined = self.meets_undefined(expr)?;
            let undefined =
                if undefined.size() > MOST_SIZE { self.keep("undefined", undefined) } else { undefined };
            self.undefined.insert(expr, undefined);
        }
        self.depth -= 1;
        Ok(self.known[&expr].clone())
    }

    fn compute(&mut self, expr: ExprId) -> Result<Fraction, Obstacle> {
        let (graph, state) = (&self.model.graph, self.state);
        if let Some(value) = graph.exprs.constant(expr) {
            return Fraction::constant(value);
        }
        let whole = match graph.exprs[expr] {
            Expr::Let(id) => return self.value(graph.lets[id].body),
            Expr::Unary(operator, operand) => return self.value(operand)?.unary(operator),
            Expr::Binary(operator, left, right) => {
                return self.value(left)?.binary(operator, &self.value(right)?);
            }
            Expr::If(test, then, otherwise) => {
                return Ok(Fraction::select(
                    &self.value(test)?.above,
                    &self.value(then)?,
                    &self.value(otherwise)?,
                ));
            }
            Expr::Value(node) => match graph.nodes[node].add {
                Some(bonus) => &state.nodes[node].amount + self.cut(bonus)?,
                None => state.nodes[node].amount.clone(),
            },
            Expr::Takeable(node) => state.nodes[node].takeable(),
            Expr::Active(node) => self.active(self.model.wiring.actor_of[node]).map_err(|it| it.obstacle)?,
            Expr::And(left, right) => self.value(left)?.above.and(&self.value(right)?.above),
            Expr::Or(left, right) => self.value(left)?.above.or(&self.value(right)?.above),
            Expr::Between(..) | Expr::Chance(_) | Expr::Roll(..) => self.draw(graph.exprs[expr])?,
            Expr::Fold { .. } | Expr::Row(_) | Expr::Inside(..) => return Err(Obstacle::InstancePool),
            Expr::Now => state.now.clone(),
            Expr::Lookup(lookup, key) => {
                let (key, mut rows_left) = (self.value(key)?.unary(Unary::Floor)?.above, MOST_PARTS);
                let key = if key.size() > 1 { self.keep("key", key) } else { key };
                let lookup = &graph.exprs.lookups[lookup];
                return look_up(lookup, &key, 0..lookup.keys.len() + 1, &mut rows_left);
            }
            Expr::Local(local) => return Ok(self.locals[&local].0.clone()),
            Expr::Bind(local, argument, body) => {
                let bound = (self.value(argument)?, self.is_undefined(argument));
                self.locals.insert(local, bound);
                let model = self.model;
                self.known.retain(|&expr, _| !model.free_locals(expr).contains(&local));
                return self.value(body);
            }
            Expr::Whole(_) | Expr::Constant(_) => unreachable!("constants are done"),
        };
        Ok(whole.into())
    }

    /// Operands that the language skips do not count.
    fn meets_undefined(&mut self, expr: ExprId) -> Result<Int, Obstacle> {
        let (graph, wiring) = (&self.model.graph, &self.model.wiring);
        let (operator, of) = (graph.exprs[expr], |operand| self.is_undefined(operand));
        let numerator = |operand| &self.known[&operand].above;
        let operands = || Int::any(operator.operands().map(of));
        Ok(match operator {
            Expr::Whole(_) | Expr::Constant(_) => of(expr),
            Expr::Let(id) => of(graph.lets[id].body),
            Expr::Value(node) => graph.nodes[node].add.map_or(0.into(), of),
            Expr::Active(node) => {
                let tests = wiring.conditions[node].iter().rev().map(|&id| graph.conditions[id].test);
                let met = tests.fold(Int::from(0), |later, test| of(test).or(&numerator(test).and(&later)));
                let (actor, is_user) = (wiring.actor_of[node], graph.nodes[node].when == When::User);
                // The player's choice is kept only where the conditions hold, so it is unknown where they do not.
                if is_user && self.time == Time::StartOfStep && met.high() > 0 {
                    return Err(Obstacle::UndefinedActivity);
                }
                self.state.asked[actor].and(&met)
            }
            Expr::And(first, second) => of(first).or(&numerator(first).and(&of(second))),
            Expr::Or(first, second) => of(first).or(&numerator(first).equals(0).and(&of(second))),
            Expr::If(test, then, otherwise) => of(test).or(&numerator(test).select(of(then), of(otherwise))),
            Expr::Local(local) => self.locals[&local].1.clone(),
            Expr::Bind(_, _, body) => of(body),
            Expr::Lookup(lookup, key) => {
                let floor = self.known[&key].unary(Unary::Floor)?.above;
                operands().or(&graph.exprs.lookups[lookup]
                    .keys
                    .first()
                    .map_or(1.into(), |&first| floor.below(first)))
            }
            Expr::Binary(Binary::Divide | Binary::Mod, _, divisor) => {
                operands().or(&numerator(divisor).equals(0))
            }
            Expr::Binary(Binary::Power, base, exponent) => {
                operands().or(&numerator(base).equals(0).and(&numerator(exponent).below(0)))
            }
            Expr::Roll(dice, sides) => {
                let (operands, dice, sides) = (operands(), self.cut(dice)?, self.cut(sides)?);
                operands.or(&dice.below(0)).or(&dice.above(0).and(&sides.below(1)))
            }
            _ => operands(),
        })
    }

    /// Any of the values that a random operand can give.
    fn draw(&mut self, operand: Expr) -> Result<Int, Obstacle> {
        let (least, most) = match operand {
            Expr::Between(least, most) => (self.cut(least)?, self.cut(most)?),
            Expr::Chance(probability) => {
                let Fraction { above, below } = self.value(probability)?;
                (below.at_most(&above), above.above(0))
            }
            Expr::Roll(dice, sides) => {
                let (dice, sides) = (self.cut(dice)?.max(0).min(MOST_DICE), self.cut(sides)?.max(0));
                (sides.above(0) * &dice, sides * dice)
            }
            _ => unreachable!("only these draw"),
        };
        let drawn = self.variables.declare("drawn", least.low().min(0)..=most.high().max(0), Life::Step);
        self.code.set(&drawn, &least);
        let count_up = Block::of(|code| code.set(&drawn, &drawn + 1));
        self.code.any_number_of_times(self.draws_matter.and(&drawn.below(&most)), count_up);
        Ok(drawn.known_within(least.low(), most.high()))
    }
}

/// The value for a key that lies in one of some stretches. The first stretch is below every key, and gives 0.
fn look_up(
    lookup: &Lookup,
    key: &Int,
    stretches: Range<usize>,
    rows_left: &mut usize,
) -> Result<Fraction, Obstacle> {
    if stretches.len() == 1 {
        *rows_left = rows_left.checked_sub(1).ok_or(Obstacle::Rows)?;
        return match stretches.start.checked_sub(1).map(|row| lookup.values[row]) {
            Some(value) if value.faults.contains(Faults::UNDEFINED) => Err(Obstacle::UndefinedItem),
            value => Fraction::constant(value.unwrap_or(0.into())),
        };
    }
    let middle = stretches.start.midpoint(stretches.end);
    let (is_lower, mut half) =
        (key.below(lookup.keys[middle - 1]), |half| look_up(lookup, key, half, rows_left));
    match is_lower.constant() {
        Some(0) => half(middle..stretches.end),
        Some(_) => half(stretches.start..middle),
        None => Fraction::select(&is_lower, &half(stretches.start..middle)?, &half(middle..stretches.end)?)
            .checked(),
    }
}
