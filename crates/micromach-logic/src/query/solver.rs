//! Who wins each position of a formula's game, and how.
//!
//! The blocks of claims are solved from the inside out, each by Zielonka's method. A block whose
//! fixpoints are of one kind, as all of CTL's are, takes three passes over the graph.

use micromach_explore::Limit;

use super::Explored;
use super::arena::{Arena, Form, Side};
use crate::formula::Atom;
use crate::graph::{Lts, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub claim: u32,
    pub state: State,
}

/// A formula's game on a graph.
#[derive(Debug)]
pub struct Solution {
    pub explored: Explored,
    pub arena: Arena,
    /// Who is taken to win where that depends on states that are not explored.
    doubt_favours: Side,
    /// By claim and state. Atoms have neither.
    winners: Vec<Vec<Side>>,
    /// Where an owner who wins goes: to which claim, or for a step to which state.
    choices: Vec<Vec<u32>>,
}

impl Solution {
    pub fn new(explored: &Explored, doubt_favours: Side) -> Result<Self, Limit> {
        let (space, states) = (&explored.space, explored.space.lts.len());
        let arena = Arena::new(&explored.parsed, space.graph.labels());
        let mut blocks = vec![Vec::new(); arena.blocks.count()];
        for (claim, id) in arena.claims.iter().zip(0..) {
            if !matches!(claim.form, Form::Atom(_)) {
                blocks[arena.block(id) as usize].push(id);
            }
        }
        let claims_at_once = blocks.iter().map(Vec::len).max().unwrap_or(0);
        let claims: usize = blocks.iter().map(Vec::len).sum();
        space.budget().admit(states * (5 * claims + 29 * claims_at_once) + 8 * space.lts.edge_count())?;

        let (winners, choices) = (vec![Vec::new(); arena.claims.len()], vec![Vec::new(); arena.claims.len()]);
        let mut solution = Self { explored: explored.clone(), arena, doubt_favours, winners, choices };
        let (reversed, mut work) = (space.lts.reversed(), space.limits.work);
        for claims in blocks.iter().filter(|claims| !claims.is_empty()) {
            Block::new(&mut solution, claims, &reversed, &mut work).solve()?;
        }
        Ok(solution)
    }

    pub fn start(&self) -> Position {
        Position { claim: self.arena.root, state: 0 }
    }

    pub fn winner(&self, Position { claim: id, state }: Position) -> Side {
        let (claim, explored) = (self.arena.claim(id), &self.explored);
        match claim.form {
            Form::Atom(atom)
                if explored.space.is_unexplored(state) && explored.parsed.atoms[atom] == Atom::Stuck =>
            {
                self.doubt_favours
            }
            Form::Atom(atom) => Side::of(explored.truths.at(state)[atom] != claim.is_negated),
            _ => self.winners[id as usize][state as usize],
        }
    }

    pub fn owner(&self, position: Position) -> Side {
        let claim = self.arena.claim(position.claim);
        match claim.form {
            Form::Step(_) if self.explored.space.is_unexplored(position.state) => !self.doubt_favours,
            _ => claim.owner,
        }
    }

    /// The legal moves, each with the number of the edge that it follows, if any.
    pub fn moves(
        &self,
        Position { claim, state }: Position,
    ) -> impl Iterator<Item = (Position, Option<u32>)> {
        let (claim, lts) = (self.arena.claim(claim), &self.explored.space.lts);
        let (picks, edges, allowed) = match &claim.form {
            Form::Step(allowed) => (&[][..], lts.numbers(state), &allowed[..]),
            _ => (&claim.next[..], 0..0, &[][..]),
        };
        let steps = edges.filter(|&number| allowed[lts.edge(number).label as usize]);
        let steps = steps
            .map(|number| (Position { claim: claim.next[0], state: lts.edge(number).target }, Some(number)));
        picks.iter().map(move |&claim| (Position { claim, state }, None)).chain(steps)
    }

    /// Whether a move is the one by which its owner wins.
    pub fn is_chosen(&self, from: Position, to: Position) -> bool {
        self.choices[from.claim as usize][from.state as usize] == self.as_choice(from, to)
    }

    fn choose(&mut self, from: Position, to: Position) {
        self.choices[from.claim as usize][from.state as usize] = self.as_choice(from, to);
    }

    fn as_choice(&self, from: Position, to: Position) -> u32 {
        if matches!(self.arena.claim(from.claim).form, Form::Step(_)) { to.state } else { to.claim }
    }
}

const OUTSIDE: u32 = u32::MAX;
const UNCOUNTED: u32 = u32::MAX;

/// The solving of one block. All that its claims lead to outside it is solved.
struct Block<'a> {
    solution: &'a mut Solution,
    claims: &'a [u32],
    reversed: &'a Lts,
    /// For each claim, its index among `claims`.
    indices: Vec<u32>,
    /// For each of `claims`, those of them that lead to it.
    leading_to: Vec<Vec<u32>>,
    /// For each position, whether it is in the part of the game that is being solved.
    is_open: Vec<bool>,
    /// During [`Self::attract`]: how many more moves must be drawn in before a position is.
    escapes: Vec<u32>,
    /// How many more positions may be solved again.
    work: &'a mut u64,
}

impl<'a> Block<'a> {
    fn new(solution: &'a mut Solution, claims: &'a [u32], reversed: &'a Lts, work: &'a mut u64) -> Self {
        let (mut indices, mut leading_to) =
            (vec![OUTSIDE; solution.winners.len()], vec![Vec::new(); claims.len()]);
        claims.iter().zip(0..).for_each(|(&claim, index)| indices[claim as usize] = index);
        for &claim in claims {
            solution.winners[claim as usize] = vec![Side::Prover; reversed.len()];
            solution.choices[claim as usize] = vec![0; reversed.len()];
            let inner = solution.arena.claim(claim).next.iter().map(|&next| indices[next as usize]);
            inner.filter(|&index| index != OUTSIDE).for_each(|index| leading_to[index as usize].push(claim));
        }
        let positions = claims.len() * reversed.len();
        let (is_open, escapes) = (vec![true; positions], vec![UNCOUNTED; positions]);
        Self { solution, claims, reversed, indices, leading_to, is_open, escapes, work }
    }

    fn positions(&self) -> impl Iterator<Item = Position> + use<'a> {
        let claims = self.claims;
        self.reversed
            .states()
            .flat_map(move |state| claims.iter().map(move |&claim| Position { claim, state }))
    }

    fn is_inside(&self, position: Position) -> bool {
        self.indices[position.claim as usize] != OUTSIDE
    }

    fn index(&self, position: Position) -> usize {
        position.state as usize * self.claims.len() + self.indices[position.claim as usize] as usize
    }

    fn is_open(&self, position: Position) -> bool {
        self.is_inside(position) && self.is_open[self.index(position)]
    }

    fn priority(&self, position: Position) -> u32 {
        self.solution.arena.claim(position.claim).priority
    }

    fn moves(&self, position: Position) -> impl Iterator<Item = Position> {
        self.solution.moves(position).map(|(next, _)| next)
    }

    fn is_way_out(&self, next: Position, side: Side) -> bool {
        !self.is_inside(next) && self.solution.winner(next) == side
    }

    fn solve(mut self) -> Result<(), Limit> {
        let (mut proved, mut refuted) = (Vec::new(), Vec::new());
        for position in self.positions() {
            let owner = self.solution.owner(position);
            let way_out = self.moves(position).find(|&next| self.is_way_out(next, owner));
            let winner = match way_out {
                Some(next) => {
                    self.solution.choose(position, next);
                    owner
                }
                None if self.moves(position).any(|next| self.is_inside(next)) => continue,
                None => !owner,
            };
            if winner == Side::Prover { &mut proved } else { &mut refuted }.push(position);
        }
        self.attract(Side::Prover, proved);
        self.attract(Side::Refuter, refuted);
        self.solve_endless(self.positions().filter(|&position| self.is_open(position)).collect())
    }

    /// Solves the open positions, from each of which play can go on, and leaves them open.
    fn solve_endless(&mut self, mut open: Vec<Position>) -> Result<(), Limit> {
        let mut lost = Vec::new();
        while let Some(top) = open.iter().map(|&position| self.priority(position)).max() {
            let side = Side::favoured_by(top);
            let highest: Vec<_> =
                open.iter().copied().filter(|&position| self.priority(position) == top).collect();
            for &position in &highest {
                let next = self.moves(position).find(|&next| self.is_open(next));
                next.into_iter().for_each(|next| self.solution.choose(position, next));
            }
            let drawn_in = self.attract(side, highest);
            let mut rest: Vec<_> = open.iter().copied().filter(|&position| self.is_open(position)).collect();
            self.solve_endless(rest.clone())?;
            self.reopen(&drawn_in);
            rest.retain(|&position| self.solution.winner(position) != side);
            if rest.is_empty() {
                break;
            }
            *self.work = self.work.checked_sub(open.len() as u64).ok_or(Limit::Work)?;
            lost.append(&mut self.attract(!side, rest));
            open.retain(|&position| self.is_open(position));
        }
        self.reopen(&lost);
        Ok(())
    }

    fn reopen(&mut self, positions: &[Position]) {
        for &position in positions {
            let index = self.index(position);
            self.is_open[index] = true;
        }
    }

    /// Gives `side` the goals and all open positions from which it can force play to one, by the
    /// shortest way. They are closed, and returned.
    fn attract(&mut self, side: Side, goals: Vec<Position>) -> Vec<Position> {
        let (mut won, mut counted, mut origins) = (goals, Vec::new(), Vec::new());
        for &goal in &won {
            let index = self.index(goal);
            self.escapes[index] = 0;
        }
        let mut done = 0;
        while let Some(&position) = won.get(done) {
            self.find_origins(position, &mut origins);
            for origin in origins.drain(..) {
                let (index, is_own) = (self.index(origin), self.solution.owner(origin) == side);
                if self.escapes[index] == UNCOUNTED {
                    let is_escape = |&next: &Position| self.is_open(next) || self.is_way_out(next, !side);
                    self.escapes[index] =
                        if is_own { 1 } else { self.moves(origin).filter(is_escape).count() as u32 };
                    counted.extend((self.escapes[index] > 1).then_some(origin));
                }
                if self.escapes[index] == 1 {
                    self.solution.choose(origin, position);
                    won.push(origin);
                }
                self.escapes[index] = self.escapes[index].saturating_sub(1);
            }
            let index = self.index(position);
            self.is_open[index] = false;
            self.solution.winners[position.claim as usize][position.state as usize] = side;
            done += 1;
        }
        for &position in won.iter().chain(&counted) {
            let index = self.index(position);
            self.escapes[index] = UNCOUNTED;
        }
        won
    }

    /// The open positions with a move to this one, once for each such move.
    fn find_origins(&self, position: Position, origins: &mut Vec<Position>) {
        for &claim in &self.leading_to[self.indices[position.claim as usize] as usize] {
            match &self.solution.arena.claim(claim).form {
                Form::Step(allowed) => {
                    let edges = self.reversed.edges(position.state).iter();
                    let edges = edges.filter(|edge| allowed[edge.label as usize]);
                    origins.extend(edges.map(|edge| Position { claim, state: edge.target }));
                }
                _ => origins.push(Position { claim, ..position }),
            }
        }
        origins.retain(|&origin| self.is_open(origin));
    }
}
