//! Who works the `user` nodes.

use micromach::tooling::graph::{Expr, ExprId, Graph, IdVec, Named, NodeId};
use micromach::tooling::model;
use micromach::tooling::reading::{self, Row};
use micromach::tooling::reference::{Chooser, Draws, Seeded, Site};
use micromach::{Node, Program, Reason, Target, When, World};

use crate::{Error, names};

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
    ///
    /// # Errors
    /// A path is not that of a `user` node.
    pub fn priority(program: &Program, paths: &[String]) -> Result<Self, Error> {
        let graph = &model::compiled(program).graph;
        let (mut buttons, draws) = (Vec::new(), draws(graph));
        for path in paths {
            let numbered = path.contains('[').then(|| path.clone());
            let found =
                if numbered.is_some() { names::find_one(program, path) } else { names::find(program, path) }?;
            names::expect_user(program, found)?;
            if let Some(Named::Node(node)) = graph.named(found.handle().to_bits()) {
                buttons.push(Button { numbered, ..Button::new(program, node, &draws) });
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

    /// What to do with the node that it chooses.
    pub fn press(&self) -> Press {
        self.press
    }

    /// The node to press before the coming step, in a world of the program that it was made for.
    pub fn choose(&self, world: &mut World) -> Option<Target> {
        if self.is_random {
            return self.choose_by_lot(world);
        }
        self.buttons.iter().find_map(|button| match &button.numbered {
            Some(path) => {
                world.locate(path).ok().filter(|&target| button.could_act(world, target, self.press))
            }
            None => (0..button.copies(world)).find_map(|copy| button.playable(world, copy, self.press)),
        })
    }

    /// Draws again when a node cannot act, which is as even as listing those that can, and cheaper in a crowd.
    fn choose_by_lot(&self, world: &mut World) -> Option<Target> {
        let copies: u64 = self.buttons.iter().map(|button| button.copies(world)).sum();
        let mut dice = Seeded::at(reading::state(world), world.step_number(), 0).draws(DICE);
        loop {
            let mut lot = dice.up_to(copies);
            let button = self
                .buttons
                .iter()
                .find(|button| lot.checked_sub(button.copies(world)).map(|rest| lot = rest).is_none())?;
            if let Some(target) = button.playable(world, lot, self.press) {
                return Some(target);
            }
        }
    }
}

impl Button {
    fn new(program: &Program, node: NodeId, draws: &IdVec<ExprId, bool>) -> Self {
        let model = model::compiled(program);
        let turn = &model.wiring.turn[model.wiring.actor_of[node]];
        Self { node, numbered: None, gambles: turn.iter().any(|&flow| draws[model.graph.flows[flow].rate]) }
    }

    fn copies(&self, world: &World) -> u64 {
        let table = model::compiled(world.program()).graph.nodes[self.node].table;
        reading::state(world).span(Row::TOP, table).len() as u64
    }

    fn playable(&self, world: &mut World, copy: u64, press: Press) -> Option<Target> {
        let node = &model::compiled(world.program()).graph.nodes[self.node];
        let instance = reading::state(world).instance(Row { table: node.table, index: copy as u32 });
        let target = Target { node: Node::from_bits(node.handle), instance };
        self.could_act(world, target, press).then_some(target)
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
