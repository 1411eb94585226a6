//! Lowers expressions, on the state as it is when the function begins. It keeps its own stacks, as
//! they may be of any depth.

use super::number::Lowered;
use super::survey::{Survey, home};
use super::{Kept, Scope};
use crate::compile::{ActorId, Compiled, Flag};
use crate::eval::Asking;
use crate::graph::{Expr, ExprId, FlowId, Kind, LocalId, NodeId, TableId, When};
use crate::hash::{Map, map_for};
use crate::ir::builder::Builder;
use crate::ir::{Cell, Dice, Draw, Fold, Input, Op, Purpose, Settled, Type, ValueId, Words};
use crate::number::{Binary, Real};

/// What the functions of one model share.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub model: &'a Compiled,
    pub survey: &'a Survey,
    /// Those of the survey's kept expressions that have their functions.
    pub kept: &'a [Kept],
}

/// An instance that is about to begin, in which an `at` is read.
#[derive(Default)]
pub(super) struct Newborn {
    pub table: TableId,
    /// The computed amounts so far. Only a real one has a second word.
    pub amounts: Map<NodeId, Words>,
    shared: Shared,
}

/// Each expression that has been read, with the truth where it is [needed](Place::needed).
type Shared = Map<(Expr, ValueId), Lowered>;

pub(super) struct Reader<'a> {
    pub context: Context<'a>,
    pub scope: &'a Scope,
    pub code: Builder,
    pub newborn: Newborn,
    /// As [`super::Wave::spanned`].
    pub spanned: Vec<(TableId, TableId)>,
    loads: Map<(TableId, Cell), ValueId>,
    inputs: Map<Input, ValueId>,
    /// Without this, shared `let`s could take exponential time.
    shared: Shared,
    locals: Map<LocalId, Lowered>,
    /// The flow whose rate is being read, and how many words it has drawn.
    drawing: Option<(FlowId, ValueId)>,
    tasks: Vec<(Task, Place)>,
    numbers: Vec<Lowered>,
}

/// Where an expression is read.
#[derive(Clone, Copy)]
struct Place {
    /// Whether the lazy operators around it need it, which matters only if it draws.
    given: ValueId,
    /// Unless this truth of the top level holds, its value is not used and its folds need not run.
    needed: ValueId,
    is_newborn: bool,
}

#[derive(Clone, Copy)]
enum Task {
    Enter(ExprId),
    /// The first operand of this lazy operator is on the stack.
    Branch(Expr),
    /// What this local name stands for is on the stack.
    Bind(LocalId),
    /// Its operands are on the stack.
    Apply(Expr),
    Remember(Expr),
}

const PLAINLY: Place = Place { given: ValueId::TRUE, needed: ValueId::TRUE, is_newborn: false };

impl<'a> Reader<'a> {
    /// It has room for what so many flows usually need.
    pub fn new(context: Context<'a>, scope: &'a Scope, flows: usize) -> Self {
        let (newborn, spanned, inputs, tasks, numbers) = Default::default();
        Self {
            context,
            scope,
            code: Builder::new(flows),
            newborn,
            spanned,
            loads: map_for(flows),
            inputs,
            shared: map_for(flows / 2),
            locals: Map::default(),
            drawing: None,
            tasks,
            numbers,
        }
    }

    pub fn read(&mut self, expr: ExprId) -> Lowered {
        self.tasks.push((Task::Enter(expr), PLAINLY));
        self.finish()
    }

    /// It means nothing unless the flow is `due`.
    pub fn read_rate(&mut self, flow: FlowId, due: ValueId) -> Lowered {
        self.drawing = Some((flow, ValueId::ZERO));
        self.tasks.push((
            Task::Enter(self.context.model.graph.flows[flow].rate),
            Place { given: due, needed: due, ..PLAINLY },
        ));
        self.finish()
    }

    pub fn read_in_newborn(&mut self, expr: ExprId) -> Lowered {
        self.newborn.shared.clear();
        self.tasks.push((Task::Enter(expr), Place { is_newborn: true, ..PLAINLY }));
        self.finish()
    }

    /// Whether an actor is active, and the faults of its conditions.
    pub fn activity(&mut self, actor: ActorId) -> (ValueId, ValueId) {
        let wiring = &self.context.model.wiring;
        if wiring.conditions_of(actor).is_empty() {
            return (self.is_asked(actor), ValueId::ZERO);
        }
        self.enter(Expr::Active(wiring.actors[actor].node), PLAINLY);
        self.finish().to_truth(&mut self.code)
    }

    pub fn is_asked(&mut self, id: ActorId) -> ValueId {
        let (model, scope) = (self.context.model, self.scope);
        let (actor, layout) = (&model.wiring.actors[id], &model.layout);
        let flags = match scope.asking {
            Asking::Wave if scope.fired == Some(id) && actor.table == TableId::TOP => return ValueId::TRUE,
            Asking::Wave => [layout.woken[id].filter(|_| scope.asked.binary_search(&id).is_ok()), None],
            _ if actor.auto => return ValueId::TRUE,
            Asking::BetweenSteps => [Some(layout.requested[id]), None],
            Asking::Step => scope.requests(model, id),
        };
        flags.into_iter().flatten().fold(ValueId::ZERO, |asked, flag: Flag| {
            let is_set = self.load(actor.table, Cell::Flag(flag));
            self.code.or(asked, is_set)
        })
    }

    pub fn load(&mut self, table: TableId, cell: Cell) -> ValueId {
        *self.loads.entry((table, cell)).or_insert_with(|| {
            let out = self
                .code
                .result(if matches!(cell, Cell::Flag(_)) { Type::Truth } else { Type::Whole }, table);
            self.code.push(table, Op::Load { out, cell });
            out
        })
    }

    pub fn input(&mut self, input: Input) -> ValueId {
        *self.inputs.entry(input).or_insert_with(|| {
            let ty = match input {
                Input::BudgetLeft => Type::Rate,
                Input::Now => Type::Whole,
                Input::Due(_) | Input::AffordsBatch => Type::Truth,
            };
            let out = self.code.result(ty, TableId::TOP);
            self.code.push(TableId::TOP, Op::Input { out, input });
            out
        })
    }

    pub fn amount(&mut self, node: NodeId) -> ValueId {
        let model = self.context.model;
        self.load(model.graph.nodes[node].table, Cell::Column(model.layout.nodes[node].amount as u32))
    }

    /// What cannot be taken from a pool or delay.
    pub fn floor(&mut self, id: NodeId) -> ValueId {
        let (node, columns) = (&self.context.model.graph.nodes[id], self.context.model.layout.nodes[id]);
        match node.by {
            1 => self.code.constant(node.min),
            _ => self.load(node.table, Cell::Column(columns.unripe() as u32)),
        }
    }

    fn finish(&mut self) -> Lowered {
        while let Some((task, place)) = self.tasks.pop() {
            match task {
                Task::Enter(id) => self.enter_id(id, place),
                Task::Branch(expr) => self.branch(expr, place),
                Task::Bind(local) => {
                    let number = self.pop();
                    self.locals.insert(local, number);
                }
                Task::Apply(expr) => {
                    let number = self.apply(expr, place).bounded(&mut self.code);
                    self.numbers.push(number);
                }
                Task::Remember(expr) => {
                    let number = self.numbers[self.numbers.len() - 1].clone();
                    self.shared(place).insert((expr, place.needed), number);
                }
            }
        }
        self.pop()
    }

    fn shared(&mut self, place: Place) -> &mut Shared {
        if place.is_newborn { &mut self.newborn.shared } else { &mut self.shared }
    }

    fn pop(&mut self) -> Lowered {
        self.numbers.pop().expect("every task leaves its result")
    }

    /// Whether the rows of a table are those of the instance that is about to begin.
    fn is_newborn(&self, table: TableId, place: Place) -> bool {
        place.is_newborn
            && self.context.model.graph.common_table(table, self.newborn.table) == self.newborn.table
    }

    fn enter_id(&mut self, id: ExprId, mut place: Place) {
        let Context { model, survey, kept } = self.context;
        let facts = &survey.facts[id];
        place.needed = if facts.folds { place.needed } else { ValueId::TRUE };
        let number = match facts.kept.and_then(|index| kept.get(index as usize)) {
            Some(&Kept { function, divisor, can_fault }) => {
                let [numerator, exact] =
                    [Type::Whole, Type::Number].map(|ty| self.code.result(ty, TableId::TOP));
                self.code.push(TableId::TOP, Op::Recall { numerator, exact, function });
                Some(Lowered::scaled([numerator, exact], divisor, can_fault, &mut self.code))
            }
            // A new instance has none inside it, so its folds have no rows to join.
            None if facts.is_evaluated && !self.is_newborn(facts.table, place) => {
                let [numerator, exact] =
                    [Type::Whole, Type::Number].map(|ty| self.code.result(ty, facts.table));
                self.code.push(facts.table, Op::Evaluate { numerator, exact, expr: id });
                Some(Lowered::scaled([numerator, exact], None, true, &mut self.code))
            }
            None => Lowered::of_expr(id, &model.graph.exprs, &mut self.code),
        };
        match number {
            Some(number) => self.numbers.push(number),
            None => self.enter(model.graph.exprs[id], place),
        }
    }

    fn enter(&mut self, expr: Expr, mut place: Place) {
        let (model, graph) = (self.context.model, &self.context.model.graph);
        let home = match (home(model, expr), expr) {
            (Some(home), _) => home,
            (_, Expr::And(first, _) | Expr::Or(first, _) | Expr::If(first, ..)) => {
                return self.tasks.extend([(Task::Branch(expr), place), (Task::Enter(first), place)]);
            }
            (_, Expr::Bind(local, value, body)) => {
                let tasks = [Task::Enter(body), Task::Bind(local), Task::Enter(value)];
                return self.tasks.extend(tasks.map(|task| (task, place)));
            }
            _ => {
                self.tasks.push((Task::Apply(expr), place));
                return self.tasks.extend(expr.operands().rev().map(|operand| (Task::Enter(operand), place)));
            }
        };
        place.is_newborn = self.is_newborn(home, place);
        let shared = self.shared(place);
        let if_needed = || shared.get(&(expr, place.needed)).filter(|_| place.needed != ValueId::TRUE);
        if let Some(known) = shared.get(&(expr, ValueId::TRUE)).or_else(if_needed).cloned() {
            return self.numbers.push(known);
        }
        self.tasks.extend([(Task::Remember(expr), place), (Task::Apply(expr), place)]);
        let enter = |part| (Task::Enter(part), place);
        match expr {
            Expr::Value(node) => self.tasks.extend(graph.nodes[node].add.map(enter)),
            Expr::Let(named) => self.tasks.push(enter(graph.lets[named].body)),
            Expr::Fold { filter, body, .. } if !place.is_newborn => {
                self.tasks.extend([body, filter].map(enter))
            }
            Expr::Active(node) => {
                let conditions = model.wiring.conditions[node].iter().map(|&id| &graph.conditions[id]);
                let have_copies = conditions.filter(|it| !place.is_newborn || it.table == home);
                self.tasks.extend(have_copies.rev().map(|condition| enter(condition.test)));
            }
            _ => {}
        }
    }

    fn branch(&mut self, expr: Expr, place: Place) {
        let (truth, faults) = self.pop().to_truth(&mut self.code);
        self.numbers.push(Lowered::truth(truth, faults, &mut self.code));
        self.tasks.push((Task::Apply(expr), place));
        let later = match expr {
            Expr::If(_, then, otherwise) => [Some((otherwise, false)), Some((then, true))],
            Expr::And(_, second) => [Some((second, true)), None],
            _ => [expr.operands().next_back().map(|second| (second, false)), None],
        };
        for (operand, when) in later.into_iter().flatten() {
            let given = match (self.context.survey.facts[operand].draws, when) {
                (false, _) => place.given,
                (true, true) => self.code.and(place.given, truth),
                (true, false) => self.code.unless(place.given, truth),
            };
            self.tasks.push((Task::Enter(operand), Place { given, ..place }));
        }
    }

    fn apply(&mut self, expr: Expr, place: Place) -> Lowered {
        let graph = &self.context.model.graph;
        match expr {
            Expr::Value(node) if graph.nodes[node].is_real() => {
                let amount = self.real_at(node, place);
                match graph.nodes[node].add {
                    Some(_) => amount.binary(Binary::Add, self.pop(), &mut self.code),
                    None => amount,
                }
            }
            Expr::Takeable(node) if graph.nodes[node].is_real() => {
                let min = graph.nodes[node].real_min.unwrap_or_default();
                let (amount, min, zero) =
                    (self.real_at(node, place), self.real_constant(min), self.real_constant(Real::default()));
                amount.binary(Binary::Subtract, min, &mut self.code).binary(Binary::Max, zero, &mut self.code)
            }
            Expr::Value(node) => {
                let amount = self.amount_at(node, place);
                match graph.nodes[node].add {
                    Some(_) => self.pop().added_to(amount, &mut self.code),
                    None => Lowered::whole(amount, ValueId::ZERO, &mut self.code),
                }
            }
            Expr::Takeable(node) => {
                let parts = [self.amount(node), self.floor(node), ValueId::ZERO];
                let [amount, floor, zero] =
                    parts.map(|part| Lowered::whole(part, ValueId::ZERO, &mut self.code));
                amount.binary(Binary::Subtract, floor, &mut self.code).binary(
                    Binary::Max,
                    zero,
                    &mut self.code,
                )
            }
            Expr::Active(node) => self.apply_conditions(node, place),
            Expr::Fold { op, .. } if place.is_newborn => {
                Lowered::whole(without_rows(op), ValueId::ZERO, &mut self.code)
            }
            Expr::Fold { op, within, over, .. } => self.fold(op, within, over, place.needed),
            Expr::Now => {
                let step = self.input(Input::Now);
                Lowered::now(step, &mut self.code)
            }
            Expr::Lookup(lookup, key) => {
                let is_choice =
                    matches!(graph.exprs[key], Expr::Value(node) if graph.nodes[node].kind == Kind::Choice);
                let is_in_range = is_choice && graph.exprs.lookups[lookup].place(0).is_some();
                self.pop().looked_up(&self.context.survey.numerators[&lookup], is_in_range, &mut self.code)
            }
            Expr::Local(local) => self.locals[&local].clone(),
            Expr::Unary(op, _) => self.pop().unary(op, &mut self.code),
            Expr::Binary(op, ..) => {
                let (right, left) = (self.pop(), self.pop());
                left.binary(op, right, &mut self.code)
            }
            Expr::And(..) | Expr::Or(..) => {
                let [second, first] =
                    [self.pop(), self.pop()].map(|operand| operand.to_truth(&mut self.code));
                let code = &mut self.code;
                let (truth, met) = match expr {
                    Expr::And(..) => (code.and(first.0, second.0), code.and(second.1, first.0)),
                    _ => (code.or(first.0, second.0), code.unless(second.1, first.0)),
                };
                let faults = code.or(first.1, met);
                Lowered::truth(truth, faults, code)
            }
            Expr::If(..) => {
                let (otherwise, then, test) = (self.pop(), self.pop(), self.pop());
                Lowered::choice(test, then, otherwise, &mut self.code)
            }
            Expr::Between(..) | Expr::Chance(_) | Expr::Roll(..) => self.draw(expr, place.given),
            Expr::Let(_) | Expr::Whole(_) | Expr::Constant(_) | Expr::Bind(..) => self.pop(),
            Expr::Row(_) | Expr::Inside(..) => {
                unreachable!("they stand in folds, and are left to the evaluator")
            }
        }
    }

    fn amount_at(&mut self, id: NodeId, place: Place) -> ValueId {
        let graph = &self.context.model.graph;
        match self.newborn.amounts.get(&id) {
            _ if !place.is_newborn => self.amount(id),
            Some(&[computed, _]) => computed,
            None => self.code.constant(graph.exprs.whole(graph.nodes[id].at).unwrap_or(0)),
        }
    }

    fn real_at(&mut self, id: NodeId, place: Place) -> Lowered {
        let (graph, columns) = (&self.context.model.graph, self.context.model.layout.nodes[id]);
        let words = match self.newborn.amounts.get(&id) {
            _ if !place.is_newborn => [columns.amount, columns.scale()]
                .map(|column| self.load(graph.nodes[id].table, Cell::Column(column as u32))),
            Some(&computed) => computed,
            None => {
                let at = graph.exprs.constant(graph.nodes[id].at);
                return self.real_constant(at.map(|at| at.to_inexact()).unwrap_or_default());
            }
        };
        Lowered::real(words, &mut self.code)
    }

    fn real_constant(&mut self, real: Real) -> Lowered {
        Lowered::real(real.to_words().map(|word| self.code.constant(word)), &mut self.code)
    }

    /// A condition counts, with its faults, only if the node is asked and those before it hold.
    fn apply_conditions(&mut self, id: NodeId, place: Place) -> Lowered {
        let (model, node) = (self.context.model, &self.context.model.graph.nodes[id]);
        let mut active = match (place.is_newborn, node.when) {
            (false, _) => self.is_asked(model.wiring.actor_of[id]),
            (true, When::Auto | When::Start) if self.scope.asking != Asking::Wave => ValueId::TRUE,
            (true, _) => ValueId::ZERO,
        };
        let tables =
            model.wiring.conditions[id].iter().map(|&condition| model.graph.conditions[condition].table);
        let tables = tables.filter(|&table| !place.is_newborn || table == node.table);
        let (tests, mut faults) =
            (self.numbers.split_off(self.numbers.len() - tables.clone().count()), ValueId::ZERO);
        for (test, table) in tests.into_iter().zip(tables) {
            let (truth, own) = test.to_truth(&mut self.code);
            let (truth, own) =
                if table == node.table { (truth, own) } else { self.every(node.table, table, truth, own) };
            let met = self.code.and(own, active);
            (faults, active) = (self.code.or(faults, met), self.code.and(active, truth));
        }
        Lowered::truth(active, faults, &mut self.code)
    }

    /// Whether a truth holds in all the rows inside, and the faults up to the first in which it does not.
    fn every(
        &mut self,
        table: TableId,
        over: TableId,
        truth: ValueId,
        from_faults: ValueId,
    ) -> (ValueId, ValueId) {
        self.spanned.push((table, over));
        let code = &mut self.code;
        if from_faults == ValueId::ZERO {
            let fails = code.not(truth);
            let any_fails = code.any(table, over, fails);
            return (code.not(any_fails), ValueId::ZERO);
        }
        let holds = code.variable_from(Type::Truth, table, ValueId::TRUE);
        let faults = code.variable_from(Type::Whole, table, ValueId::ZERO);
        code.push(over, Op::Every { holds, faults, truth, from_faults });
        (holds, faults)
    }

    fn fold(&mut self, op: Binary, within: TableId, over: TableId, given: ValueId) -> Lowered {
        self.spanned.push((within, over));
        let (mut body, filter, code) = (self.pop(), self.pop(), &mut self.code);
        let (counts, faults) = filter.to_truth(code);
        if op == Binary::Add && (counts, faults) != (ValueId::TRUE, ValueId::ZERO) {
            let (test, zero) =
                (Lowered::truth(counts, faults, code), Lowered::whole(ValueId::ZERO, ValueId::ZERO, code));
            body = Lowered::choice(test, body, zero, code);
        }
        let (numerator, exact) = (
            code.variable_from(Type::Whole, within, without_rows(op)),
            code.variable(Type::Number, within, None),
        );
        let formula = body.formula(Purpose::Number, code);
        if op == Binary::Add {
            code.push(over, Op::Sum { numerator, exact, formula, given });
        } else {
            let is_first = code.variable_from(Type::Truth, within, ValueId::TRUE);
            let fold = Fold { op, numerator, exact, is_first, counts, faults, formula, given };
            code.push(over, Op::Fold(Box::new(fold)));
        }
        let divisor = body.divisor().filter(|&divisor| op != Binary::Multiply || divisor == 1);
        // An inexact total may lie beyond the exponent's room.
        let can_fault =
            body.can_fault || faults != ValueId::ZERO || op == Binary::Multiply || body.form.is_none();
        Lowered::scaled([numerator, exact], divisor, can_fault, code)
    }

    fn draw(&mut self, expr: Expr, given: ValueId) -> Lowered {
        let (dice, purpose) = match expr {
            Expr::Chance(_) => (Dice::Chance, Purpose::Odds),
            Expr::Between(..) => (Dice::Between, Purpose::Whole),
            _ => (Dice::Roll, Purpose::Whole),
        };
        let (mut operands, mut faults) = ([ValueId::ZERO; 2], ValueId::ZERO);
        for index in (0..expr.operands().count()).rev() {
            let operand = self.pop().settle(purpose, &mut self.code);
            (operands[index], faults) = (operand.value, self.code.or(faults, operand.faults));
        }
        let (model, code) = (self.context.model, &mut self.code);
        let (flow, before) = self.drawing.expect("only rates have random operands");
        let (table, key) = (model.graph.flows[flow].table, model.wiring.flow_keys[flow]);
        let is_tame = operands
            .iter()
            .all(|&it| code.function.constant(it).is_some_and(|it| (1..=10_000).contains(&it)));
        let mut out =
            Settled { value: code.result(Type::Whole, table), extra: ValueId::ZERO, faults: ValueId::ZERO };
        if dice == Dice::Roll && !is_tame {
            (out.extra, out.faults) = (code.result(Type::Number, table), code.result(Type::Whole, table));
        }
        let after = code.result(Type::Whole, table);
        code.push(table, Op::Draw(Draw { out, dice, operands, given, key, before, after }));
        self.drawing = Some((flow, after));
        let faults = code.or(faults, out.faults);
        match out.extra {
            ValueId::ZERO => Lowered::whole(out.value, faults, code),
            exact => Lowered::scaled([out.value, exact], Some(1), false, code).with(faults, code),
        }
    }
}

/// What a fold gives if no row counts.
fn without_rows(op: Binary) -> ValueId {
    if op == Binary::Multiply { ValueId::ONE } else { ValueId::ZERO }
}
