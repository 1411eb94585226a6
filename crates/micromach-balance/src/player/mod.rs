//! Who works the `user` nodes.

mod arguments;
mod waiting;

use micromach::tooling::graph::{Expr, ExprId, Graph, IdVec, Named, NodeId};
use micromach::tooling::model;
use micromach::tooling::reading::{self, Row};
use micromach::tooling::reference::{Chooser, Draws, Seeded, Site};
use micromach::tooling::skipping::Stop;
use micromach::{Node, Program, Reason, Target, When, World};

use crate::{Call, Error, Halt, names, persona};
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

/// What a player presses through, so that its owner can follow each firing.
pub trait Hands {
    /// The world that is played.
    fn world(&mut self) -> &mut World;

    /// Fires up to so many times, and tells how many it did.
    ///
    /// # Errors
    /// As [`World::fire_with`].
    fn fire(&mut self, call: &Call, times: u32) -> Result<u32, micromach::Error>;

    /// Activates a node for the coming step.
    ///
    /// # Errors
    /// As [`World::activate`].
    fn activate(&mut self, target: Target) -> Result<(), micromach::Error> {
        self.world().activate(target)
    }
}

impl Hands for World {
    fn world(&mut self) -> &mut World {
        self
    }

    fn fire(&mut self, call: &Call, times: u32) -> Result<u32, micromach::Error> {
        Ok(call.fire(self, times)?.count)
    }
}

/// Presses `user` nodes before each step. It has no state, so a run may be cut by a save.
#[derive(Clone, Debug)]
pub struct Player {
    /// The program whose rules it follows, if it is a persona. Any other presses at most one of its buttons.
    rules: Option<Program>,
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
        Self { rules: None, buttons: Vec::new(), is_random: false, press: Press::default() }
    }

    /// Follows the rules of the [`Persona`](crate::Persona) that is attached to this program.
    pub fn rules(program: &Program) -> Self {
        let has_rules = !model::compiled(program).graph.rules.is_empty();
        Self { rules: has_rules.then(|| program.clone()), ..Self::idle() }
    }

    /// Picks evenly among waiting and the `user` nodes that could act.
    pub fn random(program: &Program) -> Self {
        let graph = &model::compiled(program).graph;
        let (users, draws) =
            (graph.nodes.ids().filter(|&id| graph.nodes[id].when == When::User), draws(graph));
        Self {
            buttons: users.map(|node| Button::new(program, node, &draws)).collect(),
            is_random: true,
            ..Self::idle()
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
        Ok(Self { buttons, ..Self::idle() })
    }

    /// The same player, pressing its buttons in this way.
    pub fn pressing(self, press: Press) -> Self {
        Self { press, ..self }
    }

    /// Whether it has nothing to choose from, ever.
    pub fn is_idle(&self) -> bool {
        self.can_wait() && self.rules.is_none()
    }

    /// Whether [`Self::wait`] can tell when it will next press something.
    pub fn can_wait(&self) -> bool {
        self.buttons.is_empty()
    }

    /// Presses what it would before the coming step, in a world of the program that it was made for. It tells
    /// whether that was anything.
    ///
    /// # Errors
    /// Those of `hands`, and a rule that fires without end.
    #[inline]
    pub fn act(&self, hands: &mut impl Hands) -> Result<bool, Halt> {
        if let Some(program) = &self.rules {
            return persona::follow(&model::compiled(program).graph, hands);
        } else if self.buttons.is_empty() {
            return Ok(false);
        }
        let world = hands.world();
        let call = if self.is_random { self.choose_by_lot(world) } else { self.choose_first(world) };
        match call {
            // An action with parameters cannot be activated.
            Some(call) if self.press == Press::Activate && call.arguments.is_empty() => {
                hands.activate(call.target)?
            }
            Some(call) => drop(hands.fire(&call, 1)?),
            None => return Ok(false),
        }
        Ok(true)
    }

    /// Takes or skips from one to so many steps, once it has acted before the first. It stops where it would act
    /// again, at a fault, at an `end`, and at any of the program's milestones that have these places. Only the last
    /// step's events are kept.
    ///
    /// # Errors
    /// As [`World::step`].
    pub fn wait(&self, world: &mut World, steps: u64, milestones: &[usize]) -> Result<(), micromach::Error> {
        self.wait_unless(world, steps, milestones, None)
    }

    pub(crate) fn wait_unless(
        &self,
        world: &mut World,
        steps: u64,
        milestones: &[usize],
        stop: Stop<'_>,
    ) -> Result<(), micromach::Error> {
        let steps = if self.can_wait() { steps } else { steps.min(1) };
        waiting::wait(world, steps, self.rules.is_some(), milestones, stop)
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
