//! Works out loops, families and constants in the order in which they need each other.
//!
//! Work that meets something unknown notes it, goes on to find all else that it lacks, and is done again
//! once those are known. So a chain of any length takes no recursion.

use std::ops::Range;

use super::budget::Cost;
use super::directory::Owner;
use super::loops::Step;
use super::terms::Known;
use super::{Context, Expander};
use crate::diagnostic::report;
use crate::graph::Span;
use crate::hash::{Map, Set};
use crate::model::measure::ITEM;
use crate::syntax::{self, MemberKind, Name, Statement, Symbol};

/// An index into [`Tasks::turns`].
pub(super) type TurnId = u32;

/// One turn of a `for` statement.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    /// The turn of the loop around it.
    pub outer: Option<TurnId>,
    pub name: Symbol,
    pub step: Step,
}

/// A statement, in one turn of the loop around it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Declaration {
    pub statement: usize,
    pub turn: Option<TurnId>,
}

#[derive(Clone, Copy)]
pub(super) enum Declared {
    Member(Declaration),
    Family,
    Nothing,
    /// It is not known yet, or has an error.
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Task {
    /// Finds the turns of a `for` statement.
    Loop(usize),
    /// Finds what is declared under a name, with any subscripts.
    Names(Owner, Symbol),
    /// Finds whether a `let` is constant.
    Let(Declaration),
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Waiting,
    Done,
}

#[derive(Default)]
pub(super) struct Tasks {
    progress: Map<Task, Progress>,
    /// What the work under way lacks.
    needs: Vec<Task>,
    pub turns: Vec<Turn>,
    /// Those of one loop lie together, in the order of the outer loop's turns.
    loops: Map<usize, Range<TurnId>>,
    pub failed_loops: Set<usize>,
    names: Map<(Owner, Symbol), Declared>,
    lets: Map<Declaration, Known>,
}

impl Tasks {
    /// Whether the work under way will be done again, so that its errors may not be real.
    pub fn is_provisional(&self) -> bool {
        !self.needs.is_empty()
    }
}

impl<'t> Expander<'t, '_> {
    /// Does some work as often as it takes for it to lack nothing.
    pub(super) fn settle<T>(&mut self, here: Context, mut work: impl FnMut(&mut Self) -> T) -> T {
        loop {
            if let Some(result) = self.attempt(here, &mut work) {
                return result;
            }
            let mut waiting = std::mem::take(&mut self.tasks.needs);
            while let Some(&task) = waiting.last() {
                let was_done = self.tasks.progress.insert(task, Progress::Waiting) == Some(Progress::Done);
                if was_done || self.attempt(Context::default(), |this| this.perform(task)).is_some() {
                    self.tasks.progress.insert(task, Progress::Done);
                    waiting.pop();
                }
                waiting.append(&mut self.tasks.needs);
            }
        }
    }

    fn attempt<T>(&mut self, here: Context, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let (spent, unsure, turns) = (self.budget.spent, self.budget.unsure, self.tasks.turns.len());
        self.here = here;
        let result = work(self);
        if !self.tasks.is_provisional() {
            return Some(result);
        }
        (self.budget.spent, self.budget.unsure) = (spent, unsure);
        self.tasks.turns.truncate(turns);
        None
    }

    fn perform(&mut self, task: Task) {
        match task {
            Task::Loop(statement) => self.find_turns(statement),
            Task::Names(owner, symbol) => self.find_names(owner, symbol),
            Task::Let(declaration) => {
                self.here = self.context(declaration);
                let known = match self.member(declaration).kind {
                    MemberKind::Let(Some(body), _) => self.value_of(body),
                    _ => Known::Unknown,
                };
                self.tasks.lets.insert(declaration, known);
            }
        }
    }

    /// How far a task has come. One that has not begun becomes a need.
    fn need(&mut self, task: Task) -> Option<Progress> {
        let progress = self.tasks.progress.get(&task).copied();
        if progress.is_none() && self.tasks.needs.last() != Some(&task) {
            self.tasks.needs.push(task);
        }
        progress
    }

    fn is_done(&mut self, task: Task, name: Name) -> bool {
        let progress = self.need(task);
        if progress == Some(Progress::Waiting) {
            let message = format!("`{}` is needed to write out its own declaration", self.tree.word(name));
            report!(
                self.report,
                DependsOnItself,
                name.span,
                message,
                "declare what the loop or subscript reads outside it"
            );
            self.tree.doubted.insert(name.symbol);
        }
        progress == Some(Progress::Done)
    }

    pub(super) fn context(&self, declaration: Declaration) -> Context {
        let owner = self.directory.positions[declaration.statement].owner;
        Context { owner, turn: declaration.turn, first_binding: self.bindings.len(), ..Context::default() }
    }

    pub(super) fn member(&self, declaration: Declaration) -> &'t syntax::Member {
        let Statement::Member(member) = &self.written.statements[declaration.statement] else {
            unreachable!("only members are declared")
        };
        member
    }

    /// The turns in which a statement, which has this name, is written out.
    pub(super) fn turns_around(&mut self, statement: usize, name: Name) -> Vec<Option<TurnId>> {
        match self.directory.positions[statement].in_loop {
            None => vec![None],
            Some(opening) => self.turns_of(opening, name).map(Some).collect(),
        }
    }

    pub(super) fn turns_of(&mut self, opening: usize, name: Name) -> Range<TurnId> {
        if self.is_done(Task::Loop(opening), name) { self.tasks.loops[&opening].clone() } else { 0..0 }
    }

    fn find_turns(&mut self, statement: usize) {
        let Statement::For(each) = &self.written.statements[statement] else { unreachable!("it is a loop") };
        let (first, body) = (self.tasks.turns.len() as TurnId, self.directory.bodies[&statement]);
        let cost = Cost { terms: body.statements * ITEM, nodes_and_edges: body.nodes_and_edges };
        let least = if each.filter.is_some() { Cost::terms(1) } else { cost };
        let (mut ranges, mut total) = (Vec::new(), 0_u64);
        for turn in self.turns_around(statement, each.name) {
            self.here = self.context(Declaration { statement, turn });
            let steps = self.steps_of_statement(each);
            total = total.saturating_add(steps.map_or(0, |steps| steps.count()));
            if !self.affords(least.times(total), each.name.span) {
                ranges.clear();
                break;
            }
            ranges.push((self.here, steps));
        }
        for (here, steps) in ranges {
            self.here = here;
            let outcome = steps.and_then(|steps| {
                self.repeat(each, steps, &mut |this, step| {
                    this.spend(cost, each.name.span);
                    if body.statements > 0 {
                        this.tasks.turns.push(Turn { outer: here.turn, name: each.name.symbol, step });
                    }
                })
            });
            if let Err(failure) = outcome {
                self.give_up_loop(statement, failure);
            }
        }
        self.tasks.loops.insert(statement, first..self.tasks.turns.len() as TurnId);
    }

    /// What a name without subscripts stands for in the final model.
    pub(super) fn declared(&mut self, owner: Owner, name: Name) -> Declared {
        let Some(&statement) = self.directory.entries(owner, name.symbol).last() else {
            return Declared::Nothing;
        };
        if let Statement::Member(member) = &self.written.statements[statement]
            && self.directory.positions[statement].in_loop.is_none()
            && self.written.subscripts(member.name).is_empty()
        {
            return Declared::Member(Declaration { statement, turn: None });
        }
        match self.is_done(Task::Names(owner, name.symbol), name) {
            true => self.declared_member(owner, name.symbol),
            false => Declared::Unknown,
        }
    }

    /// The same for a name with subscripts, once [`Self::declared`] has found its family.
    pub(super) fn declared_member(&self, owner: Owner, symbol: Symbol) -> Declared {
        self.tasks.names.get(&(owner, symbol)).copied().unwrap_or(Declared::Nothing)
    }

    fn find_names(&mut self, owner: Owner, symbol: Symbol) {
        let mut found = Vec::new();
        for &statement in self.directory.entries(owner, symbol) {
            let (name, is_deleted) = match &self.written.statements[statement] {
                Statement::Member(member) => (member.name, false),
                Statement::Delete(name) => (*name, true),
                _ => continue,
            };
            for turn in self.turns_around(statement, name) {
                let declaration = Declaration { statement, turn };
                self.here = self.context(declaration);
                let what = if is_deleted { Declared::Nothing } else { Declared::Member(declaration) };
                found.extend(self.declared_name(name).map(|name| (name.symbol, what)));
            }
        }
        if self.tasks.is_provisional() {
            return;
        }
        for (symbol, what) in found {
            let families = self.tree.words.families(symbol).filter(|_| matches!(what, Declared::Member(_)));
            self.tasks.names.extend(families.map(|family| ((owner, family), Declared::Family)));
            self.tasks.names.insert((owner, symbol), what);
        }
    }

    /// The value of a `let` that is read at `span`. The builder reports one that depends on itself.
    pub(super) fn value_of_let(&mut self, declaration: Declaration, span: Span) -> Known {
        match self.need(Task::Let(declaration)).map(|progress| (progress, self.tasks.lets.get(&declaration)))
        {
            None => Known::Unknown,
            Some((Progress::Done, Some(&known @ (Known::Number(_) | Known::Unknown)))) => known,
            Some(_) => Known::Varying(span),
        }
    }
}
