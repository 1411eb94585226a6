//! Actions. Each changes the state in place, and puts it back if it is refused.

use std::collections::HashMap;

use micromach::tooling::graph::{
    Command, CommandKind, Domain, ExprId, Kind, LocalId, NodeId, Path, Span, When,
};

use super::fraction::Fraction;
use super::refusal::MOST_PARTS;
use super::step::{Step, triggered_by};
use super::{Obstacle, Reader, Refusal, Time};
use crate::promela::{Block, Int, Life};

/// Writes out one action, with those that it does.
struct Runner<'a, 'b> {
    step: &'a mut Step<'b>,
    /// Whether the block at hand has not been refused.
    goes_on: Int,
    locals: HashMap<LocalId, (Fraction, Int)>,
    /// The variables that the commands so far may have changed.
    written: Vec<Int>,
    /// The line of the trace for each flow, and what it has moved. It is printed only once that stands.
    moves: Vec<(String, Int)>,
    /// How many more commands may be written out.
    budget: &'a mut usize,
}

impl Step<'_> {
    /// Runs each action that was asked when the step began.
    pub fn actions(&mut self) -> Result<Block, Refusal> {
        let (model, mut code, mut budget) = (self.model, Block::default(), MOST_PARTS);
        for action in &model.graph.actions {
            let asked = self.active[model.wiring.actor_of[action.node]].clone();
            if asked.high() == 0 {
                continue;
            }
            let goes_on = self.variables.declare("goes_on", 0..=1, Life::Step);
            let (locals, written, moves) = Default::default();
            let mut runner = Runner { step: self, goes_on, locals, written, moves, budget: &mut budget };
            let attempt = runner.attempt(|runner| runner.run(action.node))?;
            let mut body = Block::of(|code| runner.moves.iter().for_each(|(_, moved)| code.set(moved, 0)));
            body.append(attempt);
            for (line, moved) in runner.moves {
                body.when(&moved.above(0), Block::of(|code| code.trace(line, Some(&moved))));
            }
            code.section(&model.graph.node_path(action.node), Block::of(|code| code.when(&asked, body)));
        }
        Ok(code)
    }
}

impl Runner<'_, '_> {
    /// Runs some commands, and undoes them if one is refused.
    fn attempt(&mut self, write: impl FnOnce(&mut Self) -> Result<Block, Refusal>) -> Result<Block, Refusal> {
        let first = self.written.len();
        let (body, mut code, mut undo) = (write(self)?, Block::default(), Block::default());
        for (index, place) in self.written.iter().enumerate().skip(first) {
            if !self.written[first..index].contains(place) {
                let range = place.low().min(0)..=place.high().max(0);
                let copy = self.step.variables.declare(&format!("old_{place}"), range, Life::Step);
                code.set(&copy, place);
                undo.set(place, copy);
            }
        }
        code.set(&self.goes_on, 1);
        code.append(body);
        code.when(&self.goes_on.equals(0), undo);
        Ok(code)
    }

    /// An action's conditions, commands and triggers.
    fn run(&mut self, node: NodeId) -> Result<Block, Refusal> {
        let (model, mut code) = (self.step.model, Block::default());
        let (graph, actor) = (&model.graph, model.wiring.actor_of[node]);
        for condition in model.wiring.conditions_of(actor).iter().map(|&id| &graph.conditions[id]) {
            let test = self.value(condition.test, condition.span, &mut code)?;
            self.require(&test.above, &mut code);
        }
        let body = graph.nodes[node].action.map_or(&[][..], |id| &graph.actions[id].body);
        code.append(self.block(body)?);
        let mut ask = Block::default();
        for target in triggered_by(model, actor) {
            self.write(&self.step.state.asked[model.wiring.actor_of[target]], 1.into(), &mut ask);
        }
        code.when(&self.goes_on, ask);
        Ok(code)
    }

    fn block(&mut self, commands: &[Command]) -> Result<Block, Refusal> {
        let mut code = Block::default();
        for command in commands {
            let body = self.command(command)?;
            code.when(&self.goes_on, body);
        }
        Ok(code)
    }

    fn command(&mut self, &Command { ref kind, span }: &Command) -> Result<Block, Refusal> {
        self.spend(span)?;
        let mut code = Block::default();
        match kind {
            CommandKind::Require { test, .. } => {
                let test = self.value(*test, span, &mut code)?;
                self.require(&test.above, &mut code);
            }
            CommandKind::Let { local, value } => {
                let value = self.value(*value, span, &mut code)?;
                self.locals.insert(*local, (value, 0.into()));
            }
            CommandKind::If { test, then, otherwise } => {
                let test = self.value(*test, span, &mut code)?.above;
                code.when(&test, self.block(then)?);
                code.when(&test.equals(0), self.block(otherwise)?);
            }
            CommandKind::Try { first, second } => {
                code.append(self.attempt(|runner| runner.block(first))?);
                let mut instead = Block::of(|code| code.set(&self.goes_on, 1));
                instead.append(self.block(second)?);
                code.when(&self.goes_on.equals(0), instead);
            }
            CommandKind::Flow { origin, target, rate, is_any, label } => {
                let rate = self.value(*rate, span, &mut code)?;
                let least = Int::from(i64::from(origin.is_some() && !is_any)).and(&rate.above.above(0));
                let wanted = rate.cut().max(least);
                let amount = self.step.variables.declare("taken", 0..=wanted.high(), Life::Step);
                code.set(&amount, wanted);
                let (origins, targets) =
                    (self.ends(origin, span, &mut code)?, self.ends(target, span, &mut code)?);
                for ((is_origin, origin), (is_target, target)) in
                    origins.iter().flat_map(|origin| targets.iter().map(move |target| (origin, target)))
                {
                    let body = self.flow([*origin, *target], &amount, *is_any, span)?;
                    code.when(&is_origin.and(is_target), body);
                }
                self.locals.extend(label.map(|label| (label, (amount.into(), 0.into()))));
            }
            CommandKind::Set { target, value } => {
                let amount = self.value(*value, span, &mut code)?.cut();
                for (is_meant, node) in self.members(target, span, &mut code)? {
                    code.when(&is_meant, self.set(node, &amount, span)?);
                }
            }
            CommandKind::Reset { nodes } => {
                let members = nodes.iter().map(|path| self.members(path, span, &mut code));
                for (is_meant, node) in members.collect::<Result<Vec<_>, _>>()?.into_iter().flatten() {
                    code.when(&is_meant, self.reset(node, span)?);
                }
            }
            CommandKind::Do { action, arguments } => {
                let values = arguments.iter().map(|&argument| self.value(argument, span, &mut code));
                let values = values.collect::<Result<Vec<_>, _>>()?;
                for (is_meant, node) in self.members(action, span, &mut code)? {
                    code.when(&is_meant, self.call(node, &values, span)?);
                }
            }
            CommandKind::New { .. }
            | CommandKind::Remove { .. }
            | CommandKind::For { .. }
            | CommandKind::Pick { .. } => {
                return Err(Obstacle::InstancePool.at(span));
            }
        }
        if code.overflows() { Err(Obstacle::Overflow.at(span)) } else { Ok(code) }
    }

    /// Moves an amount, which an `any` flow first lowers to what it can.
    fn flow(
        &mut self,
        ends: [Option<NodeId>; 2],
        amount: &Int,
        is_any: bool,
        span: Span,
    ) -> Result<Block, Refusal> {
        self.spend(span)?;
        let (graph, state, mut code) = (&self.step.model.graph, self.step.state, Block::default());
        if ends.iter().flatten().any(|&end| graph.nodes[end].kind == Kind::Delay) {
            return Err(Obstacle::DelayInAction.at(span));
        }
        let mut limits = Vec::from_iter(ends[0].map(|origin| state.nodes[origin].takeable()));
        if let Some(target) = ends[1]
            && let Some(max) = self.max(target, span, &mut code)?
        {
            let room = max - &state.nodes[target].amount;
            limits.push(if ends[0] == ends[1] { room.below(0).select(0, amount) } else { room.max(0) });
        }
        for limit in limits {
            if is_any {
                code.set(amount, amount.min(limit))
            } else {
                self.require(&amount.at_most(limit), &mut code)
            }
        }
        let mut carry = Block::default();
        if let Some(origin) = ends[0].map(|origin| &state.nodes[origin]) {
            self.write(&origin.amount, &origin.amount - amount, &mut carry);
        }
        if let Some(target) = ends[1] {
            self.put(target, &state.nodes[target].amount + amount, &mut carry);
        }
        let moved = self.step.variables.declare("moved", amount.range(), Life::Step);
        self.write(&moved, amount.clone(), &mut carry);
        let name =
            |end: Option<NodeId>, nowhere: &str| end.map_or(nowhere.to_owned(), |end| graph.node_path(end));
        self.moves.push((format!("{}-%d->{}", name(ends[0], "source"), name(ends[1], "drain")), moved));
        code.when(&self.goes_on, carry);
        Ok(code)
    }

    fn set(&mut self, node: NodeId, amount: &Int, span: Span) -> Result<Block, Refusal> {
        let (mut code, mut change) = (Block::default(), Block::default());
        let fits = self.max(node, span, &mut code)?.map_or(1.into(), |max| amount.at_most(max));
        self.require(&fits.and(&Int::from(self.step.model.graph.nodes[node].min).at_most(amount)), &mut code);
        self.put(node, amount.clone(), &mut change);
        code.when(&self.goes_on, change);
        Ok(code)
    }

    fn reset(&mut self, id: NodeId, span: Span) -> Result<Block, Refusal> {
        let (model, state, mut code) = (self.step.model, self.step.state, Block::default());
        let (graph, node, actor) = (&model.graph, &model.graph.nodes[id], model.wiring.actor_of[id]);
        if matches!(node.kind, Kind::Gate | Kind::Delay) {
            return Err(Obstacle::Reset.at(span));
        }
        let mut places = vec![
            (state.nodes[id].amount.clone(), graph.exprs.whole(node.at).unwrap_or(0)),
            (state.asked[actor].clone(), (node.when == When::Start).into()),
        ];
        places.extend(model.wiring.actors[actor].delivery.map(|it| (state.asked[it].clone(), 0)));
        let flows = graph.flows.entries().filter(|(_, flow)| flow.origin == id || flow.target == id);
        places.extend(flows.filter_map(|(flow, _)| Some((self.step.passages[flow].remainder.clone()?.0, 0))));
        places.iter().for_each(|(place, first)| self.write(place, (*first).into(), &mut code));
        Ok(code)
    }

    fn call(&mut self, node: NodeId, arguments: &[Fraction], span: Span) -> Result<Block, Refusal> {
        self.spend(span)?;
        let (graph, mut code) = (&self.step.model.graph, Block::default());
        let parameters = graph.nodes[node].action.map_or(&[][..], |id| &graph.actions[id].parameters);
        for (parameter, argument) in parameters.iter().zip(arguments) {
            let Domain::Whole(low, high) = parameter.domain else {
                return Err(Obstacle::InstancePool.at(span));
            };
            let (whole, is_whole) = (argument.cut(), (&argument.above % &argument.below).equals(0));
            self.require(
                &Int::all([is_whole, Int::from(low).at_most(&whole), whole.at_most(high)]),
                &mut code,
            );
            self.locals.insert(parameter.local, (whole.known_within(low, high).into(), 0.into()));
        }
        let body = self.run(node)?;
        code.when(&self.goes_on, body);
        Ok(code)
    }

    /// Each node that a path may lead to, after whether it does. It refuses the command if it leads to none.
    fn members(&mut self, path: &Path, span: Span, code: &mut Block) -> Result<Vec<(Int, NodeId)>, Refusal> {
        let (index, members) = match path {
            Path::Fixed(place) => return Ok(vec![(1.into(), place.node)]),
            Path::Chosen { index, members } => (self.value(*index, span, code)?.cut(), members),
        };
        let members =
            (0..).zip(&members[..]).filter_map(|(at, place)| Some((index.equals(at), (*place)?.node)));
        let members: Vec<_> = members.collect();
        self.require(&Int::any(members.iter().map(|(is_meant, _)| is_meant.clone())), code);
        Ok(members)
    }

    /// The same for the end of a flow, which may be a source or drain.
    fn ends(
        &mut self,
        end: &Option<Path>,
        span: Span,
        code: &mut Block,
    ) -> Result<Vec<(Int, Option<NodeId>)>, Refusal> {
        let Some(path) = end else { return Ok(vec![(1.into(), None)]) };
        Ok(self
            .members(path, span, code)?
            .into_iter()
            .map(|(is_meant, node)| (is_meant, Some(node)))
            .collect())
    }

    /// A node's `max`, unless it has none below the cap.
    fn max(&mut self, node: NodeId, span: Span, code: &mut Block) -> Result<Option<Int>, Refusal> {
        let max = self.step.state.max_within_cap(&self.step.model.graph, node);
        max.map(|max| Ok(self.value(max, span, code)?.cut())).transpose()
    }

    /// The present value of an expression, which later changes leave as it is. An undefined one refuses the command.
    fn value(&mut self, expr: ExprId, span: Span, code: &mut Block) -> Result<Fraction, Refusal> {
        let mut reader =
            Reader::new(self.step.model, self.step.state, self.step.variables, Time::BetweenSteps);
        reader.locals = std::mem::take(&mut self.locals);
        let Fraction { above, below } = reader.exact(expr, span)?;
        let value = Fraction { above: reader.keep("value", above), below: reader.keep("divisor", below) };
        let is_defined = reader.is_undefined(expr).equals(0);
        self.locals = reader.locals;
        code.append(reader.code);
        self.require(&is_defined, code);
        Ok(value)
    }

    fn require(&self, test: &Int, code: &mut Block) {
        code.when(&test.equals(0), Block::of(|code| code.set(&self.goes_on, 0)));
    }

    /// Gives a node an amount, which must not outgrow the cap.
    fn put(&mut self, node: NodeId, amount: Int, code: &mut Block) {
        let holding = &self.step.state.nodes[node];
        if holding.is_capped {
            code.set(&self.step.amounts_fit, amount.at_most(self.step.state.cap));
            code.assert(&self.step.amounts_fit);
        }
        self.write(&holding.amount, amount, code);
    }

    fn write(&mut self, place: &Int, value: Int, code: &mut Block) {
        self.written.extend(place.constant().is_none().then(|| place.clone()));
        code.set(place, value);
    }

    fn spend(&mut self, span: Span) -> Result<(), Refusal> {
        *self.budget = self.budget.checked_sub(1).ok_or(Obstacle::Commands.at(span))?;
        Ok(())
    }
}
