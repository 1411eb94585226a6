//! The rules of a step, as IR. Lowering is total: no model is left to the reference.
//!
//! A model gets several functions for the same rules, each for what can be asked in it. So a button
//! costs nothing until it is pressed, and a firing costs only what it sets off.

mod accounts;
mod aftermath;
mod expr;
mod form;
mod meters;
mod number;
mod reals;
mod survey;
mod turns;

use accounts::Accounts;
use expr::{Context, Reader};
use survey::Survey;

use super::builder::Builder;
use super::{Function, FunctionId, Op, Purpose, ValueId, passes};
use crate::compile::{Actor, ActorId, Compiled, Flag, Lists, Reach};
use crate::eval::Asking;
use crate::graph::{Assertion, ExprId, FlowId, IdVec, Kind, TableId, When};
use crate::hash::Map;
use crate::options::Policy;
use crate::reference::Mover;

/// All functions of a model, under one policy.
#[derive(Debug, Default)]
pub(crate) struct Module {
    pub functions: IdVec<FunctionId, (Job, Function)>,
    /// Each step with the flags that it allows for in each table, by column. The cheapest comes first.
    pub steps: Vec<(FunctionId, IdVec<TableId, Vec<u8>>)>,
    /// The first wave of each `user` node.
    pub firings: Map<ActorId, FunctionId>,
    /// The wave that serves any that a firing can ask, and every gate.
    pub any_wave: Option<FunctionId>,
    pub assertions: Vec<(TableId, FunctionId)>,
    /// Its result is the index of the first `end` that is true, plus 1.
    pub ends: Option<FunctionId>,
}

/// What a function is for.
#[derive(Clone, Debug)]
pub enum Job {
    Step(Requests),
    /// Its result tells whether it has triggered anyone.
    Wave(Wave),
    /// It only tells whether the firing of a node without a wave of its own is refused. The general wave then takes it.
    Trial,
    /// It has no effect but for its results and reports, which stay the same while the cells that it loads do, unless it is volatile.
    Check {
        name: &'static str,
        is_volatile: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Wave {
    pub fired: Option<ActorId>,
    /// The wave for those that it may trigger.
    pub next: Option<FunctionId>,
    /// Each table from whose rows it goes over all the rows of a deeper one, with that. Otherwise it needs
    /// only the rows in and around a fired instance.
    pub spanned: Vec<(TableId, TableId)>,
}

/// The requests that a step allows for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Requests {
    /// Only what `auto` nodes lead to.
    Quiet,
    /// Also what `user` and `start` nodes lead to.
    Played,
    /// Also those that only an earlier version of the model could make.
    Any,
}

/// What can be asked in one function.
struct Scope {
    asking: Asking,
    /// In their order.
    asked: Vec<ActorId>,
    /// In a step, whether a request may wait for each actor.
    requested: IdVec<ActorId, bool>,
    is_played: bool,
    /// The node whose firing a wave starts with.
    fired: Option<ActorId>,
    /// Whether gates that nothing feeds may hold something.
    has_all_gates: bool,
}

/// An expression that has a function of its own.
#[derive(Clone, Copy)]
struct Kept {
    function: FunctionId,
    divisor: Option<i64>,
    can_fault: bool,
}

impl Scope {
    fn new(asking: Asking, asked: Vec<ActorId>) -> Self {
        Self {
            asking,
            asked,
            requested: IdVec::default(),
            is_played: false,
            fired: None,
            has_all_gates: false,
        }
    }

    fn of_step(model: &Compiled, requests: Requests) -> Self {
        let (graph, wiring) = (&model.graph, &model.wiring);
        let when = |actor: &Actor| if actor.delivers { When::Passive } else { graph.nodes[actor.node].when };
        let is_asked = |actor: &Actor| match requests {
            Requests::Quiet => actor.auto,
            Requests::Played => when(actor) != When::Passive,
            Requests::Any => true,
        };
        let may_carry = |flow: FlowId| {
            graph.nodes[graph.flows[flow].origin].kind == Kind::Gate
                || wiring.self_moving.binary_search(&flow).is_ok()
        };
        let (reach, is_played) =
            (Reach::new(graph, wiring, is_asked, may_carry), requests != Requests::Quiet);
        let may_wait = |(id, actor)| {
            requests == Requests::Any || reach.triggered[id] || (is_played && when(actor) == When::Start)
        };
        let (asked, requested) = (
            wiring.actors.ids().filter(|&id| reach.asked[id] && !wiring.actors[id].is_action),
            wiring.actors.entries().map(may_wait),
        );
        Self {
            requested: requested.collect(),
            is_played,
            has_all_gates: true,
            ..Self::new(Asking::Step, asked.collect())
        }
    }

    /// The flags that may ask an actor in a step: that of a request, and that of the game's activation.
    fn requests(&self, model: &Compiled, actor: ActorId) -> [Option<Flag>; 2] {
        let layout = &model.layout;
        [
            self.requested[actor].then_some(layout.requested[actor]),
            layout.activated[actor].filter(|_| self.is_played),
        ]
    }
}

/// Lowers a model. `most` is the last kind of step that it needs.
pub(crate) fn lower(model: &Compiled, policy: Policy, most: Requests) -> Module {
    let (survey, mut module, mut kept) = (Survey::new(model), Module::default(), Vec::new());
    for &expr in &survey.kept {
        let function = lower_kept(Context { model, survey: &survey, kept: &kept }, expr, &mut module);
        kept.push(function);
    }
    let context = Context { model, survey: &survey, kept: &kept };
    let is_playable = model.graph.nodes.iter().any(|node| matches!(node.when, When::User | When::Start));
    // Code for any request needs no played step, as it gives way wherever that would do.
    let last = Some(most).filter(|&it| is_playable || it == Requests::Any);
    for requests in [Requests::Quiet].into_iter().chain(last) {
        let scope = Scope::of_step(model, requests);
        // A bit that is no request asks for nothing, and every kind of step runs the actions that are asked.
        let mut covered = model.layout.tables.map(|table| vec![u8::MAX; table.flag_columns]);
        for (id, actor) in model.wiring.actors.entries().filter(|(_, actor)| !actor.is_action) {
            for flag in model.layout.activated[id].into_iter().chain([model.layout.requested[id]]) {
                covered[actor.table][flag.column as usize] &= !flag.mask;
            }
        }
        for &actor in &scope.asked {
            for flag in scope.requests(model, actor).into_iter().flatten() {
                covered[model.wiring.actors[actor].table][flag.column as usize] |= flag.mask;
            }
        }
        let function = passes::run(model, lower_rules(context, &scope, policy).0.code);
        module.steps.push((module.functions.push((Job::Step(requests), function)), covered));
    }
    lower_firings(context, policy, &mut module);
    lower_checks(context, &mut module);
    module
}

/// A step before any pass.
#[cfg(test)]
pub(super) fn raw_step(model: &Compiled, policy: Policy) -> Builder {
    let (survey, scope) = (Survey::new(model), Scope::of_step(model, Requests::Played));
    lower_rules(Context { model, survey: &survey, kept: &[] }, &scope, policy).0.code
}

/// A step or wave, and those whom it may ask for the next.
fn lower_rules<'a>(context: Context<'a>, scope: &'a Scope, policy: Policy) -> (Reader<'a>, Vec<ActorId>) {
    let (model, mut turns) = (context.model, turns::list(context.model, scope));
    let gates = turns::gates(model, scope, &turns);
    let outputs = gates.iter().map(|&gate| model.wiring.outputs[gate].len());
    let flows = turns.iter().map(|turn| turn.flows.len()).chain(outputs).sum();
    let mut accounts = Accounts::new(context, scope, flows, turns::refilled(model, &turns, &gates));
    if scope.asking == Asking::Step {
        accounts.reader.code.keep_order_of_columns(model.layout.tables[TableId::TOP].columns);
    }
    if let Some(fired) = scope.fired {
        turns::try_firing(&mut accounts, fired, &turns[0].flows);
    }
    turns::take(&mut accounts, &mut turns, policy == Policy::Fair);
    turns::serve(&mut accounts, &gates);
    let real_meters = meters::count(&mut accounts);
    reals::recount(&mut accounts, real_meters);
    aftermath::store_remainders(&mut accounts);
    let requests = aftermath::fire_triggers(&mut accounts, &turns);
    aftermath::store_requests(&mut accounts.reader, &requests);
    if scope.asking == Asking::Wave {
        let code = &mut accounts.reader.code;
        let goes_on = requests.iter().fold(ValueId::ZERO, |goes_on, (&actor, &request)| {
            let is_asked = code.any(TableId::TOP, model.wiring.actors[actor].table, request);
            code.or(goes_on, is_asked)
        });
        code.function.results.push(goes_on);
    }
    aftermath::report_acts(&mut accounts, &turns);
    aftermath::follow_amounts(&mut accounts);
    (accounts.reader, requests.into_keys().collect())
}

fn lower_firings(context: Context<'_>, policy: Policy, module: &mut Module) {
    let (model, graph) = (context.model, &context.model.graph);
    let is_button =
        |&id: &ActorId| model.layout.activated[id].is_some() && !model.wiring.actors[id].is_action;
    let buttons: Vec<_> = model.wiring.actors.ids().filter(is_button).collect();
    if model.wakeable().next().is_none() {
        return;
    }
    let asked = model.wakeable().map(|(actor, ..)| actor).collect();
    let scope = Scope { has_all_gates: true, ..Scope::new(Asking::Wave, asked) };
    let any_wave = FunctionId(module.functions.len() as u32);
    let wave = Wave {
        fired: None,
        next: Some(any_wave),
        spanned: graph.tables.ids().skip(1).map(|table| (TableId::TOP, table)).collect(),
    };
    module.any_wave = Some(
        module
            .functions
            .push((Job::Wave(wave), passes::run(model, lower_rules(context, &scope, policy).0.code))),
    );

    // Many buttons may each set off much the same, so the waves of their own get only so many instructions.
    let mut allowance =
        4096 + 32 * (graph.nodes.len() + graph.flows.len() + graph.triggers.len() + graph.conditions.len());
    let mut later_waves: Map<Vec<ActorId>, FunctionId> = Map::default();
    let mut buttons = buttons.into_iter();
    while allowance > 0
        && let Some(button) = buttons.next()
    {
        let mut scope = Scope { fired: Some(button), ..Scope::new(Asking::Wave, vec![button]) };
        module.firings.insert(button, FunctionId(module.functions.len() as u32));
        loop {
            let (Reader { code, mut spanned, .. }, triggered) = lower_rules(context, &scope, policy);
            allowance = allowance.saturating_sub(code.function.values.len() + code.function.insts.len());
            spanned.sort_unstable();
            spanned.dedup();
            let following = FunctionId(module.functions.len() as u32 + 1);
            let next = (!triggered.is_empty()).then(|| match allowance {
                0 => any_wave,
                _ => *later_waves.entry(triggered.clone()).or_insert(following),
            });
            module
                .functions
                .push((Job::Wave(Wave { fired: scope.fired, next, spanned }), passes::run(model, code)));
            if next != Some(following) {
                break;
            }
            scope = Scope::new(Asking::Wave, triggered);
        }
    }
    if buttons.len() > 0 {
        lower_trial(context, buttons.collect(), module);
    }
}

fn lower_trial(context: Context<'_>, buttons: Vec<ActorId>, module: &mut Module) {
    let scope = Scope::new(Asking::Wave, buttons);
    let mut accounts = Accounts::new(context, &scope, scope.asked.len(), Default::default());
    for turn in turns::list(context.model, &scope) {
        if let Mover::Actor(button) = turn.mover {
            turns::try_firing(&mut accounts, button, &turn.flows);
        }
    }
    let trial = module.functions.push((Job::Trial, passes::run(context.model, accounts.reader.code)));
    module.firings.extend(scope.asked.iter().map(|&button| (button, trial)));
}

fn lower_kept(context: Context<'_>, expr: ExprId, module: &mut Module) -> Kept {
    let scope = Scope::new(Asking::BetweenSteps, Vec::new());
    let mut reader = Reader::new(context, &scope, 0);
    let number = reader.read(expr);
    let out = number.settle(Purpose::Number, &mut reader.code);
    let function = add_check(context.model, "value", reader.code, &[out.value, out.extra], false, module);
    Kept { function, divisor: number.divisor(), can_fault: number.can_fault }
}

fn lower_checks(context: Context<'_>, module: &mut Module) {
    let (graph, scope) = (&context.model.graph, Scope::new(Asking::BetweenSteps, Vec::new()));
    let is_volatile = |test: ExprId| context.survey.facts[test].is_volatile;
    let by_table = Lists::new(graph.tables.len(), graph.assertions.entries().map(|(id, it)| (it.table, id)));
    for table in graph.tables.ids().filter(|&table| !by_table[table].is_empty()) {
        let mut reader = Reader::new(context, &scope, 0);
        for &id in &by_table[table] {
            let holds = check(&mut reader, &graph.assertions[id], ValueId::TRUE);
            let given = reader.code.not(holds);
            reader.code.push(table, Op::Fail { assertion: id, given });
        }
        let is_volatile = by_table[table].iter().any(|&id| is_volatile(graph.assertions[id].test));
        let function = add_check(context.model, "assertions", reader.code, &[], is_volatile, module);
        module.assertions.push((table, function));
    }
    if !graph.ends.is_empty() {
        let (mut reader, mut goes_on, mut first) =
            (Reader::new(context, &scope, 0), ValueId::TRUE, ValueId::ZERO);
        for (end, number) in graph.ends.iter().zip(1..) {
            let (holds, code) = (check(&mut reader, end, goes_on), &mut reader.code);
            let (is_first, number) = (code.and(goes_on, holds), code.constant(number));
            (first, goes_on) = (code.select(is_first, number, first), code.unless(goes_on, holds));
        }
        let is_volatile = graph.ends.iter().any(|end| is_volatile(end.test));
        module.ends = Some(add_check(context.model, "ends", reader.code, &[first], is_volatile, module));
    }
}

/// Whether an assertion or `end` is true. Its faults count where `given` holds.
fn check(reader: &mut Reader<'_>, check: &Assertion, given: ValueId) -> ValueId {
    reader.code.span = check.span;
    let (holds, faults) = reader.read(check.test).to_truth(&mut reader.code);
    if faults != ValueId::ZERO {
        reader.code.push(check.table, Op::Report { faults, given, handle: check.handle, table: check.table });
    }
    holds
}

fn add_check(
    model: &Compiled,
    name: &'static str,
    mut code: Builder,
    results: &[ValueId],
    is_volatile: bool,
    module: &mut Module,
) -> FunctionId {
    code.function.results = results.to_vec();
    module.functions.push((Job::Check { name, is_volatile }, passes::run(model, code)))
}
