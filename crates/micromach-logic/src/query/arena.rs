//! A branching formula as the board of a game between a prover and a refuter.
//!
//! Negations are pushed down to the atoms, CTL is spelled out as fixpoints, and a variable becomes a
//! way back to its fixpoint. A position of the game is a claim and a state.

use std::ops::Not;

use micromach_explore::Label;

use crate::formula::{Formula, Kind, Parsed};
use crate::graph::{Components, Edge, Lts};

/// How many characters of a formula are shown.
const MOST_SHOWN: usize = 160;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Prover,
    Refuter,
}

impl Side {
    /// Who is right about something with this truth.
    pub fn of(truth: bool) -> Self {
        if truth { Self::Prover } else { Self::Refuter }
    }

    /// Who wins an endless game in which this is the highest priority that keeps coming.
    pub fn favoured_by(priority: u32) -> Self {
        Self::of(priority.is_multiple_of(2))
    }
}

impl Not for Side {
    type Output = Self;

    fn not(self) -> Self {
        Self::of(self == Self::Refuter)
    }
}

/// What the prover says of a state: that `text` is true or, if it is negated, false.
#[derive(Debug)]
pub struct Claim {
    pub text: String,
    pub is_negated: bool,
    pub form: Form,
    /// Who moves. One who cannot has lost.
    pub owner: Side,
    /// 0 for all but fixpoints. One has at least the priority of those inside it.
    pub priority: u32,
    /// The claims that the moves lead to.
    pub next: Vec<u32>,
}

#[derive(Debug)]
pub enum Form {
    Atom(usize),
    /// A move goes to one of the next claims.
    Pick,
    /// A move follows an edge whose label is allowed, to the one next claim.
    Step(Vec<bool>),
}

#[derive(Debug)]
pub struct Arena {
    pub claims: Vec<Claim>,
    pub root: u32,
    /// The claims that can lead to one another.
    pub blocks: Components,
}

impl Arena {
    pub fn new(parsed: &Parsed, labels: &[Label]) -> Self {
        let mut builder = Builder { text: &parsed.text, labels, claims: Vec::new(), binders: Vec::new() };
        let (root, mut links) = (builder.add(&parsed.root, false), Lts::default());
        for claim in &builder.claims {
            links.push(claim.next.iter().map(|&target| Edge { label: 0, target }));
        }
        Self { claims: builder.claims, root, blocks: Components::new(&links, |_| true) }
    }

    pub fn claim(&self, claim: u32) -> &Claim {
        &self.claims[claim as usize]
    }

    pub fn block(&self, claim: u32) -> u32 {
        self.blocks.of[claim as usize]
    }
}

struct Builder<'a> {
    text: &'a str,
    labels: &'a [Label],
    claims: Vec<Claim>,
    /// The fixpoints around the formula at hand, outermost first.
    binders: Vec<u32>,
}

impl Builder<'_> {
    fn add(&mut self, formula: &Formula, negated: bool) -> u32 {
        let (form, every) = match &formula.kind {
            Kind::Not(inner) => return self.add(inner, !negated),
            Kind::Variable(depth) => return self.binders[*depth],
            Kind::Atom(atom) => (Form::Atom(*atom), false),
            Kind::Constant(value) => (Form::Pick, *value),
            Kind::Next { every, action, .. } => (self.step(action.as_deref()), *every),
            Kind::And(_) | Kind::Always { .. } => (Form::Pick, true),
            _ => (Form::Pick, false),
        };
        let this = self.push(self.shown(formula), negated, form, every, Vec::new());
        let (next, is_least) = match &formula.kind {
            Kind::And(parts) | Kind::Or(parts) => {
                (parts.iter().map(|part| self.add(part, negated)).collect(), None)
            }
            Kind::Next { body, .. } => (vec![self.add(body, negated)], None),
            Kind::Always { every, body } => {
                (vec![self.add(body, negated), self.again(this, *every)], Some(false))
            }
            Kind::Until { every, hold, goal } => {
                (vec![self.add(goal, negated), self.hold_on(this, *every, hold.as_deref())], Some(true))
            }
            Kind::Fixpoint { least, body } => {
                self.binders.push(this);
                let body = self.add(body, negated);
                self.binders.pop();
                (vec![body], Some(*least))
            }
            _ => (Vec::new(), None),
        };
        self.claims[this as usize].next = next;
        if let Some(is_least) = is_least {
            let inner = self.claims[this as usize..].iter().map(|claim| claim.priority).fold(1, u32::max);
            let favours = Side::of(is_least == negated);
            self.claims[this as usize].priority = inner + u32::from(Side::favoured_by(inner) != favours);
        }
        this
    }

    /// A claim that `every` move, or else some move, leads to what is true.
    fn push(&mut self, text: String, is_negated: bool, form: Form, every: bool, next: Vec<u32>) -> u32 {
        self.claims.push(Claim {
            text,
            is_negated,
            form,
            owner: Side::of(every == is_negated),
            priority: 0,
            next,
        });
        self.claims.len() as u32 - 1
    }

    /// That a claim is right after a step.
    fn again(&mut self, claim: u32, every: bool) -> u32 {
        let Claim { text, is_negated, .. } = &self.claims[claim as usize];
        let text = format!("{} {text}", if every { "AX" } else { "EX" });
        self.push(text, *is_negated, self.step(None), every, vec![claim])
    }

    /// What an until needs if its goal is not reached yet.
    fn hold_on(&mut self, until: u32, every: bool, hold: Option<&Formula>) -> u32 {
        let (again, negated) = (self.again(until, every), self.claims[until as usize].is_negated);
        let Some(hold) = hold else { return again };
        let text = format!("({}) && {}", self.shown(hold), self.claims[again as usize].text);
        let next = vec![self.add(hold, negated), again];
        self.push(text, negated, Form::Pick, true, next)
    }

    fn step(&self, action: Option<&Formula>) -> Form {
        Form::Step(
            self.labels.iter().map(|label| action.is_none_or(|action| action.matches(label))).collect(),
        )
    }

    fn shown(&self, formula: &Formula) -> String {
        let mut characters =
            self.text[formula.span.clone()].chars().map(|it| if it.is_control() { ' ' } else { it });
        let shown: String = characters.by_ref().take(MOST_SHOWN).collect();
        if characters.next().is_some() { shown + "…" } else { shown }
    }
}
