//! Writes the statements that a diagram stands for.
//!
//! `roles`, `wiring` and `colours` work out what is connected to what, and `plan` names what each node becomes.
//! `registers`, `values` and `rates` then make the expressions, and a module for each kind of node writes it.

mod clicks;
mod colours;
mod converters;
mod delays;
mod ends;
mod flows;
mod gates;
mod order;
mod plan;
mod players;
mod pools;
mod rates;
mod registers;
mod roles;
mod shares;
mod sorting;
mod triggers;
mod values;
mod wiring;

use std::collections::{HashMap, HashSet};

use crate::diagram::{Activation, Diagram, End, Kind, Tool};
use crate::expr::Expr;
use crate::model::{Model, Slot};
use crate::names::{self, Names};
use colours::Colours;
use plan::Plan;
use rates::Rate;
use wiring::Wiring;

/// An expression that is longer than this, and is needed several times, gets a `let`.
const LONGEST_REPEATED: usize = 40;

struct Translator<'a> {
    diagram: &'a Diagram,
    wiring: Wiring<'a>,
    colours: Colours,
    plan: Plan,
    names: Names,
    model: Model,
    /// By node.
    values: Vec<Option<Expr>>,
    /// The formulas of the random registers that their one reader draws for itself.
    first_draws: HashMap<usize, Expr>,
    /// By flow, unless it leaves a gate or a delay.
    rates: Vec<Option<Rate>>,
    /// Whether each activator holds, and whether all those on a node or connection do.
    tests: HashMap<usize, Expr>,
    guards: HashMap<End, Option<Expr>>,
    /// The nodes whose turns are whole only within a step.
    need_steps: HashSet<usize>,
    has_noted_limits: bool,
    has_batches: bool,
}

/// Gives the model, and each node's id with its path.
pub fn translate(diagram: &Diagram) -> (Model, Vec<(String, String)>) {
    let mut translator = Translator::written(diagram, &HashSet::new());
    // Which nodes must wait for a step shows only in writing them.
    let waiting = translator.must_wait();
    if !waiting.is_empty() {
        translator = Translator::written(diagram, &waiting);
    }
    let paths =
        diagram.nodes.iter().enumerate().map(|(index, node)| (node.id.clone(), translator.path(index)));
    let paths = paths.collect();
    (translator.model, paths)
}

fn keep_texts(diagram: &Diagram, model: &mut Model) {
    let tool = if diagram.tool == Tool::Flash { "the Flash tool of Machinations" } else { "machinations.io" };
    model.comment(Slot::Head, &format!("Imported from {tool}."));
    diagram.facts.iter().for_each(|(what, fact)| model.quote(Slot::Head, what, fact));
    diagram.notes.iter().for_each(|note| model.note(Slot::Head, note));
    diagram.texts.iter().for_each(|(what, text)| model.quote(Slot::Texts, what, text));
}

fn name_nodes(diagram: &Diagram, names: &mut Names, model: &mut Model) -> Vec<String> {
    let mut all = vec![String::new(); diagram.nodes.len()];
    // A caption that is a name already gets it, before one that is made up or numbered can.
    let mut nodes: Vec<_> = diagram.nodes.iter().enumerate().collect();
    nodes.sort_by_cached_key(|(_, node)| names::stem(&node.caption).is_empty());
    let mut groups = HashMap::<_, HashSet<_>>::new();
    for node in &diagram.nodes {
        groups.entry(names::stem(&node.caption)).or_default().insert(&node.group);
    }
    for (index, node) in nodes {
        let (stem, kind) = (names::stem(&node.caption), node.kind.word());
        // A group's caption tells its members from their namesakes elsewhere.
        let name = match &*node.group {
            "" => names.of_caption(&node.caption, kind),
            group if stem.is_empty() => names.in_group(group, kind, kind),
            group if groups[&stem].len() > 1 => names.in_group(group, &stem, kind),
            _ => names.of_caption(&node.caption, kind),
        };
        let is_end = matches!(node.kind, Kind::End);
        let slot = if is_end { Slot::End(index) } else { Slot::Node(index) };
        if !is_end && !name.contains(&node.caption.to_lowercase().replace(' ', "_")) {
            model.quote(slot, "Caption", &node.caption);
        }
        node.notes.iter().for_each(|note| model.note(slot, note));
        all[index] = name;
    }
    all
}

impl<'a> Translator<'a> {
    fn written(diagram: &'a Diagram, waiting: &HashSet<usize>) -> Self {
        let (mut model, mut names) = (Model::default(), Names::new());
        keep_texts(diagram, &mut model);
        let node_names = name_nodes(diagram, &mut names, &mut model);
        let wiring = Wiring::of(diagram, &node_names, &mut model);
        let colours = Colours::of(&wiring, &mut model);
        let mut plan = Plan::of(&wiring, &colours, node_names, &mut names);
        plan.add_requests(diagram, waiting, &mut names);
        let mut translator = Self {
            diagram,
            wiring,
            colours,
            plan,
            names,
            model,
            values: Vec::new(),
            first_draws: HashMap::new(),
            rates: Vec::new(),
            tests: HashMap::new(),
            guards: HashMap::new(),
            need_steps: HashSet::new(),
            has_noted_limits: false,
            has_batches: false,
        };
        translator.write();
        translator
    }

    fn write(&mut self) {
        let nodes = 0..self.diagram.nodes.len();
        self.values = nodes.clone().map(|node| self.amount_of(node)).collect();
        self.write_registers();
        self.rates = (0..self.diagram.links.len()).map(|link| self.rate(link)).collect();
        for node in nodes.clone().filter(|&node| matches!(self.diagram.nodes[node].kind, Kind::Trader)) {
            self.pair_by_colour(node);
        }
        for node in nodes.clone() {
            match *self.kind(node) {
                Kind::Pool { start, capacity, overflows } => {
                    self.write_pool(node, start, capacity, overflows)
                }
                Kind::Source => self.write_source(node),
                Kind::Drain => self.write_drain(node),
                Kind::Gate { luck } => self.write_gate(node, luck),
                Kind::Converter | Kind::Trader => self.write_converter(node),
                Kind::Delay { is_queue } => self.write_delay(node, is_queue),
                Kind::Register { .. } | Kind::Dial { .. } => {}
                Kind::End => self.write_end(node),
                Kind::Player { ref script } => self.write_player(node, script),
            }
        }
        for node in nodes.clone() {
            self.write_activators(node);
            self.write_triggers(node);
        }
        nodes.for_each(|node| self.write_click(node));
    }

    /// What a game reads, or activates.
    fn path(&self, node: usize) -> String {
        let body = &self.plan.bodies[node];
        let is_button = self.diagram.nodes[node].activation == Activation::Interactive;
        let has_value = matches!(self.kind(node), Kind::Pool { .. } | Kind::Delay { .. } | Kind::Dial { .. });
        match self.kind(node) {
            Kind::End | Kind::Register { .. } => body.name.clone(),
            _ if !has_value && (is_button || body.lanes.len() > 1) => body.lead.clone(),
            _ => body.name.clone(),
        }
    }

    fn kind(&self, node: usize) -> &'a Kind {
        &self.diagram.nodes[node].kind
    }

    fn name(&self, node: usize) -> String {
        self.plan.bodies[node].name.clone()
    }

    fn is_flash(&self) -> bool {
        self.diagram.tool == Tool::Flash
    }

    fn note_link(&mut self, link: usize, text: &str) {
        self.model.note(self.wiring.slots[link], text);
    }

    /// Declares one of the symbols that stand for a node, where that was drawn.
    fn declare(&mut self, node: usize, name: &str, statement: String) {
        self.model.write_first(Slot::Node(node), statement);
        self.model.place(name, self.diagram.nodes[node].centre, name != self.plan.bodies[node].name);
    }

    /// Names a helper of a node, and places it near that.
    fn helper(&mut self, node: usize, job: &str) -> String {
        let name = self.names.fresh(&format!("{}_{job}", self.plan.bodies[node].name));
        self.model.place(&name, self.diagram.nodes[node].centre, true);
        name
    }

    /// Declares a helper, such as an `auto drain`.
    fn declare_helper(&mut self, node: usize, job: &str, words: &str) -> String {
        let name = self.helper(node, job);
        self.model.write(Slot::Node(node), format!("{words} {name}"));
        name
    }

    /// Declares a symbol that takes turns for a node. All but the lead act when that does.
    fn declare_actor(&mut self, node: usize, name: &str, words: &str, options: &str) {
        let (lead, mut activation) =
            (self.plan.bodies[node].lead.clone(), self.diagram.nodes[node].activation);
        let leaders = match name == lead {
            true => self.wiring.leaders[node].clone(),
            false => self.wiring.can_act[node].then_some(node).into_iter().collect(),
        };
        let follows = leaders.into_iter().map(|leader| self.activity_for_helper(leader)).reduce(Expr::or);
        if let Some(activity) = follows {
            activation = Activation::Automatic;
            if !self.wiring.always_acts(node) {
                self.write_condition(Slot::Control(node), &activity, name);
            }
        }
        let when = activation.word();
        self.declare(node, name, format!("{when}{words} {name}{options}"));
    }

    fn write_condition(&mut self, slot: Slot, test: &Expr, target: &str) {
        let (origin, text) = (test.subject.as_deref().unwrap_or(target), test.to_string());
        let compared = text.strip_prefix(origin).and_then(|it| it.strip_prefix(' '));
        let label = match compared.filter(|it| it.starts_with(['<', '>', '=', '!'])) {
            Some(comparison) => comparison,
            None if text.strip_prefix("active ") == Some(origin) => "active",
            None => &text,
        };
        self.model.write(slot, format!("{origin} .{label}.> {target}"));
    }

    /// An expression that can be written several times, and has one value in all of them.
    fn repeatable(&mut self, node: usize, job: &str, expr: Expr) -> Expr {
        if expr.is_random() {
            let name = self.helper(node, job);
            self.write_drawn(node, &name, &expr);
            expr.named(&name)
        } else if expr.length() > LONGEST_REPEATED {
            let name = self.helper(node, job);
            self.model.write(Slot::Node(node), format!("let {name} = {expr}"));
            expr.named(&name)
        } else {
            expr
        }
    }
}
