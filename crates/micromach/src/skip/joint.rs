//! The parts that a button reads, joined into one for as long as a world waits for that button.
//!
//! A lookout must see all its cells at the same step. To join them for good, as those of a persona are, would have
//! every `advance` pay for every button.

use super::inputs::Inputs;
use super::unit::Members;
use crate::compile::Compiled;
use crate::error::Error;
use crate::graph::{ActionId, Id, NodeId, TableId};
use crate::ir::parts::{Changing, PartId, Parts, Task};
use crate::memory::make_room;

#[derive(Debug)]
pub(super) struct Joint {
    pub inputs: Inputs,
    /// Whether it stands for each part.
    is_joined: Vec<bool>,
    tasks: Vec<Task>,
    actions: Vec<ActionId>,
    cells: Vec<Changing>,
    delays: Vec<NodeId>,
}

impl Joint {
    /// [`Self::fit`] must follow.
    pub fn new(model: &Compiled) -> Result<Self, Error> {
        let (is_joined, tasks, actions, cells, delays) = Default::default();
        Ok(Self { inputs: Inputs::new(model)?, is_joined, tasks, actions, cells, delays })
    }

    /// Makes room for all the parts.
    pub fn fit(&mut self, parts: &Parts) -> Result<(), Error> {
        let total =
            |len: fn(Members<'_>) -> usize| parts.tables.ids().map(|it| len(Members::of(parts, it))).sum();
        make_room(&mut self.is_joined, parts.tables.len())?;
        make_room(&mut self.tasks, total(|it| it.tasks.len()))?;
        make_room(&mut self.actions, total(|it| it.actions.len()))?;
        make_room(&mut self.cells, total(|it| it.cells.len()))?;
        make_room(&mut self.delays, total(|it| it.delays.len()))
    }

    /// Joins the parts that change an input.
    pub fn join(&mut self, parts: &Parts) {
        self.is_joined.clear();
        self.tasks.clear();
        self.actions.clear();
        self.cells.clear();
        self.delays.clear();
        for part in parts.tables.ids().map(|part| Members::of(parts, part)) {
            let is_joined = part.cells.iter().any(|cell| self.inputs.has(cell.node));
            self.is_joined.push(is_joined);
            if is_joined {
                self.tasks.extend(part.tasks);
                self.actions.extend(part.actions);
                self.cells.extend(part.cells);
                self.delays.extend(part.delays);
            }
        }
        self.tasks.sort_unstable_by_key(|task| (task.function, task.inst));
        self.actions.sort_unstable();
    }

    /// It counts as a part after all the others.
    pub fn id(&self) -> PartId {
        PartId::new(self.is_joined.len())
    }

    pub fn members(&self) -> Members<'_> {
        Members { tasks: &self.tasks, actions: &self.actions, cells: &self.cells, delays: &self.delays }
    }
}

/// Each part that takes its own steps, from `first` on and round again, with the table of its units.
pub(super) fn each_part<'a>(
    parts: &'a Parts,
    joint: Option<&'a Joint>,
    first: usize,
) -> impl Iterator<Item = (PartId, TableId)> + 'a {
    let count = parts.tables.len() + usize::from(joint.is_some());
    (0..count).map(move |index| PartId::new((first + index) % count)).filter_map(move |part| match joint {
        Some(joint) if part == joint.id() => Some((part, TableId::TOP)),
        Some(joint) if joint.is_joined[part.index()] => None,
        _ => Some((part, parts.tables[part])),
    })
}
