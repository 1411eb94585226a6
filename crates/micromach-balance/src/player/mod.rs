//! Who works the `user` nodes.

mod arguments;

use micromach::tooling::graph::{Expr, ExprId, Graph, IdVec, Named, NodeId};
use micromach::tooling::model;
use micromach::tooling::reading::{self, Row};
use micromach::tooling::reference::{Chooser, Draws, Seeded, Site};
use micromach::{Node, Program, Reason, Target, When, World};

use crate::{Call, Error, names};
use arguments::Arguments;

/// The player's dice are drawn under a key that no path has, so they leave the model's as they are.
const DICE: Site = Site { key: Node::from_path("(the random player)").to_bits(), instance: 0 };

/// How a player presses a button.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Press {
    /// Fires it just before the step, as games do.
    #[default]
    Fire,
    /// Activates it for the step.
    Activate,
}

/// Presses at most one `user` node before each step. It has no state, so a run may be cut by a save.
#[derive(Clone, Debug)]
pub struct Player {
    buttons: Vec<Button>,
    is_random: bool,
    press: Press,
}

/// A `user` node, in one instance or in all.
#[derive(Clone, Debug)]
struct Button {
    node: NodeId,
    /// Its path, if that names an instance.
    numbered: Option<String>,
    /// Its path with its arguments, if they are given.
    call: Option<String>,
    /// Whether a flow of its turn has a random rate.
    gambles: bool,
}

impl Player {
    /// Never does anything.
    pub fn idle() -> Self {
        Self { buttons: Vec::new(), is_random: false, press: Press::default() }
    }

    /// Picks evenly among waiting and the `user` nodes that could act.
    pub fn random(program: &Program) -> Self {
        let graph = &model::compiled(program).graph;
        let (users, draws) =
            (graph.nodes.ids().filter(|&id| graph.nodes[id].when == When::User), draws(graph));
        Self {
            buttons: users.map(|node| Button::new(program, node, &draws)).collect(),
            is_random: true,
            press: Press::default(),
        }
    }

    /// Picks the first of these `user` nodes that could act; of a member, that of the oldest instance.
    /// A family stands for its members. An action that is given no arguments gets the first that it takes.
    ///
    /// # Errors
    /// A path is not that of a `user` node, or its arguments do not fit.
    pub fn priority(program: &Program, calls: &[String]) -> Result<Self, Error> {
        let (mut buttons, draws) = (Vec::new(), draws(&model::compiled(program).graph));
        for call in calls {
            let path = Call::path(call);
            let paths = match program.members(Node::from_path(path)) {
                Some(members) => members.map(|member| member.to_string()).collect(),
                None => vec![path.to_owned()],
            };
            for member in paths {
                buttons.extend(Button::named(program, member + &call[path.len()..], &draws)?);
            }
        }
        Ok(Self { buttons, is_random: false, press: Press::default() })
    }

    /// The same player, pressing its buttons in this way.
    pub fn pressing(self, press: Press) -> Self {
        Self { press, ..self }
    }

    /// Whether it has nothing to choose from, ever.
    pub fn is_idle(&self) -> bool {
        self.buttons.is_empty()
    }

    /// What to press before the coming step, and how, in a world of the program that it was made for.
    pub fn choose(&self, world: &mut World) -> Option<(Call, Press)> {
        let call = if self.is_random { self.choose_by_lot(world) } else { self.choose_first(world) }?;
        // An action with parameters cannot be activated.
        let press = if call.arguments.is_empty() { self.press } else { Press::Fire };
        Some((call, press))
    }

    fn choose_first(&self, world: &mut World) -> Option<Call> {
        self.buttons.iter().find_map(|button| {
            let playable =
                |world: &mut World, target| button.playable(world, target, self.press, |it| it.first());
            match &button.numbered {
                Some(path) => playable(world, world.locate(path).ok()?),
                None => (0..button.copies(world)).find_map(|copy| playable(world, button.copy(world, copy))),
            }
        })
    }

    /// Draws again when a node cannot act, which is as even as listing those that can, and cheaper in a crowd.
    fn choose_by_lot(&self, world: &mut World) -> Option<Call> {
        let mut copies = 0;
        // A family may have thousands of buttons, of which few can act, so a draw must not walk through them.
        let first_lots: Vec<u64> = self
            .buttons
            .iter()
            .map(|button| {
                let first = copies;
                copies += button.copies(world);
                first
            })
            .collect();
        let mut dice = Seeded::at(reading::state(world), world.step_number(), 0).draws(DICE);
        loop {
            // The last lot is to wait.
            let lot = Some(dice.up_to(copies)).filter(|&lot| lot < copies)?;
            let place = first_lots.partition_point(|&first| first <= lot) - 1;
            let button = &self.buttons[place];
            let target = button.copy(world, lot - first_lots[place]);
            if let Some(call) = button.playable(world, target, self.press, |it| it.drawn(&mut dice)) {
                return Some(call);
            }
        }
    }
}

impl Button {
    fn new(program: &Program, node: NodeId, draws: &IdVec<ExprId, bool>) -> Self {
        let model = model::compiled(program);
        let turn = &model.wiring.turn[model.wiring.actor_of[node]];
        Self {
            node,
            numbered: None,
            call: None,
            gambles: turn.iter().any(|&flow| draws[model.graph.flows[flow].rate]),
        }
    }

    fn named(program: &Program, text: String, draws: &IdVec<ExprId, bool>) -> Result<Option<Self>, Error> {
        let path = Call::path(&text);
        let numbered = names::names_instance(program, path).then(|| path.to_owned());
        let found =
            if numbered.is_some() { names::find_one(program, path) } else { names::find(program, path) }?;
        names::expect_user(program, found)?;
        let has_arguments = path != text;
        if has_arguments {
            Call::check_arguments(program, found, &text)?;
        }
        Ok(match model::compiled(program).graph.named(found.handle().to_bits()) {
            Some(Named::Node(node)) => Some(Self {
                numbered,
                call: has_arguments.then_some(text),
                ..Self::new(program, node, draws)
            }),
            _ => None,
        })
    }

    fn copies(&self, world: &World) -> u64 {
        let table = model::compiled(world.program()).graph.nodes[self.node].table;
        reading::state(world).span(Row::TOP, table).len() as u64
    }

    fn copy(&self, world: &World, copy: u64) -> Target {
        let node = &model::compiled(world.program()).graph.nodes[self.node];
        let instance = reading::state(world).instance(Row { table: node.table, index: copy as u32 });
        Target { node: Node::from_bits(node.handle), instance }
    }

    /// How one copy could act. `search` is for an action that needs arguments and was given none.
    fn playable(
        &self,
        world: &mut World,
        target: Target,
        press: Press,
        search: impl FnOnce(Arguments<'_>) -> Option<Call>,
    ) -> Option<Call> {
        let graph = &model::compiled(world.program()).graph;
        let action = graph.nodes[self.node].action.filter(|&id| !graph.actions[id].parameters.is_empty());
        match (action, &self.call) {
            (None, _) => self.could_act(world, target, press).then(|| Call { target, arguments: Vec::new() }),
            (Some(_), Some(text)) => {
                let call = Call { target, arguments: Call::arguments(world, target.node, text).ok()? };
                (call.refusal(world) == Ok(None)).then_some(call)
            }
            (Some(action), None) => search(Arguments::new(world, action, target)),
        }
    }

    /// A firing is the test for an activation too, though it has other dice than the step, and its intervals are closed.
    fn could_act(&self, world: &mut World, target: Target, press: Press) -> bool {
        world.can_fire(target).is_ok_and(|refusal| match refusal.map(|refusal| refusal.reason) {
            None => true,
            Some(_) if press == Press::Fire => false,
            Some(Reason::NothingToMove) => self.gambles || self.has_opening_flow(world),
            Some(Reason::Closed) => self.has_opening_flow(world),
            Some(_) => false,
        })
    }

    fn has_opening_flow(&self, world: &World) -> bool {
        let (model, step) = (model::compiled(world.program()), world.step_number().wrapping_add(1));
        let worked = model.wiring.worked[model.wiring.actor_of[self.node]].iter();
        worked
            .map(|&flow| model.graph.flows[flow].interval)
            .any(|interval| interval > 1 && step % interval == 0)
    }
}

/// For each expression, whether it has a random operand.
fn draws(graph: &Graph) -> IdVec<ExprId, bool> {
    let mut draws = graph.exprs.all().map(|&expr| Expr::draws(expr));
    for (id, expr) in graph.exprs.all().entries() {
        draws[id] |= expr.operands().any(|operand| draws[operand]);
    }
    draws
}
