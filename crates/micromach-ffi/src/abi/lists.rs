//! Families, choices and parameters
//!
//! The text in these lists lasts as long as its program.

use std::collections::HashMap;
use std::sync::{MutexGuard, PoisonError};

use micromach::tooling::memory::{room_for_one, try_collect};
use micromach::{Domain, Error, Kind, Node, Parameter};

use super::*;
use crate::boundary::{Array, Out, Strings, borrow, status_of};

/// A parameter of an action.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct mm_parameter {
    /// The instance pool of which the argument must be an instance, or `MM_NO_NODE` if it is a number.
    pub pool: mm_node,
    /// The least number, or 0.
    pub min: i64,
    /// The greatest number, or 0.
    pub max: i64,
    /// Its name.
    pub name: mm_text,
}

/// Each list is made when it is first asked for, as many choices may share one long table.
#[derive(Default)]
pub(super) struct Lists {
    members: HashMap<Node, Vec<mm_text>>,
    keys: HashMap<Node, Vec<mm_text>>,
    parameters: HashMap<Node, Vec<mm_parameter>>,
    strings: Strings,
}

impl Lists {
    fn of(program: &mm_program) -> MutexGuard<'_, Self> {
        // A list is entered only once it is whole.
        program.lists.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A node's list, which is made of `items` unless it is there.
fn listed<T: Copy>(
    lists: &mut HashMap<Node, Vec<T>>,
    node: Node,
    items: impl Iterator<Item = Result<T, Error>>,
) -> Result<impl ExactSizeIterator<Item = T>, Error> {
    if !lists.contains_key(&node) {
        room_for_one(lists)?.insert(node, try_collect(items)?);
    }
    Ok(lists[&node].iter().copied())
}

/// Lists the paths of a family's members, such as `stock.iron` or `cell[3]`, in the order of the text. `family`
/// is the handle of its path, such as `stock`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_program_members(
    program: *const mm_program,
    family: mm_node,
    paths: *mut mm_text,
    capacity: u32,
    stride: u32,
    count: *mut u32,
) -> mm_status {
    status_of(|| {
        let out = Array::of_records(paths, capacity, stride, Out::required(count, "count")?, "paths")?;
        let (program, family) = (borrow(program, "program")?, Node::from_bits(family));
        let paths = program.core.members(family).ok_or(Error::UnknownNode(family))?;
        let Lists { members, strings, .. } = &mut *Lists::of(program);
        out.fill(listed(members, family, paths.map(|path| strings.keep(&path)))?)
    })
}

/// Lists a choice's keys in the order of its table. Its value is an index into these.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_program_keys(
    program: *const mm_program,
    choice: mm_node,
    keys: *mut mm_text,
    capacity: u32,
    stride: u32,
    count: *mut u32,
) -> mm_status {
    status_of(|| {
        let out = Array::of_records(keys, capacity, stride, Out::required(count, "count")?, "keys")?;
        let (program, choice) = (borrow(program, "program")?, Node::from_bits(choice));
        let info = program.core.node(choice).ok_or(Error::UnknownNode(choice))?;
        if info.kind() != Some(Kind::Choice) {
            return Err(Error::NotChoice(choice).into());
        }
        let Lists { keys, strings, .. } = &mut *Lists::of(program);
        out.fill(listed(keys, choice, info.keys().map(|key| strings.keep(&key)))?)
    })
}

/// Lists an action's parameters in order. Any other node has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_program_parameters(
    program: *const mm_program,
    node: mm_node,
    parameters: *mut mm_parameter,
    capacity: u32,
    stride: u32,
    count: *mut u32,
) -> mm_status {
    status_of(|| {
        let count = Out::required(count, "count")?;
        let out = Array::of_records(parameters, capacity, stride, count, "parameters")?;
        let (program, node) = (borrow(program, "program")?, Node::from_bits(node));
        let info = program.core.node(node).ok_or(Error::UnknownNode(node))?;
        let Lists { parameters, strings, .. } = &mut *Lists::of(program);
        out.fill(listed(parameters, node, info.parameters().map(|it| describe(it, strings)))?)
    })
}

fn describe(parameter: Parameter<'_>, strings: &mut Strings) -> Result<mm_parameter, Error> {
    let name = strings.keep(&parameter.name)?;
    Ok(match parameter.domain {
        Domain::Whole { min, max } => mm_parameter { pool: MM_NO_NODE, min, max, name },
        Domain::Instance(pool) => mm_parameter { pool: pool.to_bits(), min: 0, max: 0, name },
    })
}
