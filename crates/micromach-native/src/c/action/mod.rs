//! Actions as C.
//!
//! An action is a function that changes the state as it goes, and logs each change so that it can be undone. It asks
//! the library for a command or expression that has no form here. Where it meets something rare, such as a fault or
//! an overflow, it is undone and the library runs it from the start.

mod agenda;
mod commands;
mod flows;
mod library;
mod loops;
mod lull;
mod pools;
mod tree;
mod trial;

use std::collections::{HashMap, HashSet};

use micromach::tooling::graph::{
    Action, ActionId, Command, CommandKind, Domain, IdVec, LocalId, NodeId, TableId,
};
use micromach::tooling::ir::Code;
use micromach::tooling::model::Compiled;

use super::body::{Body, Label, put};
use super::file::{File, comment};
use super::number::{Number, WHOLE, Whole};

/// An action with more commands is left to the library, as the time to compile it would grow faster than its length.
const MAX_COMMANDS: usize = 1000;

/// What is known of all actions.
struct Survey<'a> {
    model: &'a Compiled,
    code: &'a Code,
    /// Whether each action has a function.
    is_native: IdVec<ActionId, bool>,
    /// How many `do`s may run each node.
    callers: IdVec<NodeId, usize>,
    /// The columns of the top level that a step changes although nobody plays.
    driven: HashSet<u32>,
    is_triggered: IdVec<NodeId, bool>,
    /// What the library knows each command by.
    numbers: HashMap<*const Command, usize>,
}

/// Defines the functions of all actions. Gives the names of the array by which the library starts them, and of the agenda.
pub fn functions(model: &Compiled, code: &Code, file: &mut File) -> (String, String) {
    let actions = &model.graph.actions;
    let numbers = actions.iter().flat_map(Action::commands).map(std::ptr::from_ref).zip(0..).collect();
    let mut callers = model.graph.nodes.map(|_| 0);
    for command in actions.iter().flat_map(Action::commands) {
        if let CommandKind::Do { action, .. } = &command.kind {
            action.places().for_each(|place| callers[place.node] += 1);
        }
    }
    let mut is_triggered = model.graph.nodes.map(|_| false);
    model.graph.triggers.iter().for_each(|trigger| is_triggered[trigger.target] = true);
    let mut survey = Survey {
        model,
        code,
        callers,
        is_triggered,
        driven: lull::driven_columns(code),
        is_native: actions.map(|_| false),
        numbers,
    };
    // Whether an action has a function does not depend on the actions that it calls.
    survey.is_native = actions.map(|action| {
        action.commands().count() <= MAX_COMMANDS && Writer::new(&survey, file, action).conditions().is_some()
    });
    for (id, action) in actions.entries().filter(|&(id, _)| survey.is_native[id]) {
        Writer::new(&survey, file, action).define(id);
    }
    (agenda::entries(&survey, file), agenda::agenda(&survey, file))
}

/// Writes one function.
struct Writer<'a> {
    survey: &'a Survey<'a>,
    model: &'a Compiled,
    file: &'a mut File,
    body: Body,
    action: &'a Action,
    /// The local names that C has. The others are the library's.
    locals: HashMap<LocalId, Number>,
    /// Where a refusal goes inside a `try`.
    on_refusal: Option<Label>,
    /// Whether the state may have changed by now.
    has_changed: bool,
    /// Whether the expression at hand has a part that often needs the library, such as a price that has changed.
    is_doubtful: bool,
    /// Present if it writes the action's trial, and not the action.
    trial: Option<trial::Trial>,
}

impl<'a> Writer<'a> {
    fn new(survey: &'a Survey<'a>, file: &'a mut File, action: &'a Action) -> Self {
        let mut body = Body::default();
        body.rare = body.label();
        let mut locals = HashMap::from([(action.this, Whole::Named("row".into()).into())]);
        locals.extend(
            action.parameters.iter().map(|it| (it.local, Whole::Named(format!("p{}", it.local.0)).into())),
        );
        Self {
            survey,
            model: survey.model,
            file,
            body,
            action,
            locals,
            on_refusal: None,
            has_changed: false,
            is_doubtful: false,
            trial: None,
        }
    }

    fn define(mut self, id: ActionId) {
        let (action, rare) = (self.action, self.body.rare);
        self.conditions();
        self.block(&action.body);
        self.finish(id);
        self.body.place(rare);
        self.body.line("return RARE;");
        self.file.define_named(
            &comment(&self.model.graph.node_path(action.node)),
            &format!("SPARE static int32_t action{}(ActionHost *h, {})", id.0, self.parameters()),
            &self.body.finish(&["SPARE uint64_t draws = 0;"]),
        );
    }

    fn parameters(&self) -> String {
        let parameters = self.action.parameters.iter().map(|it| format!(", SPARE {WHOLE} p{}", it.local.0));
        format!("SPARE {WHOLE} row{}", parameters.collect::<String>())
    }

    /// `None` if one stands for a copy in each instance, or has no form here.
    fn conditions(&mut self) -> Option<()> {
        for &id in &self.model.wiring.conditions[self.action.node] {
            let condition = Some(&self.model.graph.conditions[id]).filter(|it| it.table == self.table())?;
            let test = self.plain_formula(condition.test, &self.row(), None)?.truth();
            self.refuse_if(format!("!({test})"));
        }
        Some(())
    }

    /// Counts a success, and fires the triggers. The library does that if the game watches, or if they may yet be undone.
    fn finish(&mut self, id: ActionId) {
        let (graph, node) = (&self.model.graph, self.action.node);
        let triggers: Vec<_> =
            self.model.wiring.triggers[node].iter().map(|&it| &graph.triggers[it]).collect();
        let by_library = format!("return h->ask(h, ASK_FINISH, {}, row);", id.0);
        if triggers.is_empty() {
            put!(self.body, "if (RARELY(h->is_watched)) {by_library}");
        } else if self.survey.callers[node] == 0 && triggers.iter().all(|it| it.table == TableId::TOP) {
            put!(self.body, "if (h->is_watched || !h->is_in_agenda) {by_library}");
        } else {
            return self.body.line(&by_library);
        }
        let successes =
            format!("cell(h, {}, {}, row)", self.table().0, self.model.layout.nodes[node].successes());
        self.body.give_up_if(format!("change(h, {successes}, plus(*{successes}, 1))"));
        for trigger in triggers {
            let flag = self.model.layout.requested[self.model.wiring.actor_of[trigger.target]];
            put!(self.body, "h->flags[{}] = h->has_asked = 1;", flag.column);
        }
        self.body.line("return DONE;");
    }

    fn table(&self) -> TableId {
        self.model.graph.nodes[self.action.node].table
    }

    fn row(&self) -> Whole {
        Whole::Named("row".into())
    }

    /// The index of the row that a local name stands for.
    fn row_named(&self, local: LocalId) -> Whole {
        match self.locals.get(&local) {
            Some(Number::Exact(row, _)) => row.clone(),
            _ => unreachable!("C has the name of every instance"),
        }
    }

    fn refusal(&self) -> String {
        match self.on_refusal {
            Some(label) => format!("goto {label};"),
            None if self.trial.is_some() => "return 0;".into(),
            None if self.has_changed => "return REFUSED;".into(),
            None => "return UNTOUCHED;".into(),
        }
    }

    fn refuse_if(&mut self, test: impl std::fmt::Display) {
        put!(self.body, "if ({test}) {}", self.refusal());
    }
}

/// The table of the instances that a parameter may name, if it names one.
fn table_of(model: &Compiled, domain: &Domain) -> Option<TableId> {
    if let Domain::Instance(pool) = domain { model.graph.nodes[pool.node].instances } else { None }
}
