//! Inspecting a program
//!
//! Text in an `mm_node_info` lasts as long as its program. Where text is copied to a buffer of yours,
//! `size` is optional, and counts the zero at its end.

use std::ffi::c_char;

use micromach::tooling::memory::{collect, try_collect};
use micromach::{Error, Kind, Node, NodeInfo, Program, When};

use super::*;
use crate::boundary::{Array, Buffer, Count, Out, Record, Strings, borrow, status_of};

/// A `pool`, which may be an instance pool or a `timer`.
pub const MM_KIND_POOL: u32 = 1;
/// A `source`.
pub const MM_KIND_SOURCE: u32 = 2;
/// A `drain`.
pub const MM_KIND_DRAIN: u32 = 3;
/// A `gate`.
pub const MM_KIND_GATE: u32 = 4;
/// A `converter`.
pub const MM_KIND_CONVERTER: u32 = 5;
/// A `delay`.
pub const MM_KIND_DELAY: u32 = 6;
/// A `let`.
pub const MM_KIND_LET: u32 = 7;
/// A `choice`.
pub const MM_KIND_CHOICE: u32 = 8;
/// An `action`.
pub const MM_KIND_ACTION: u32 = 9;

/// `user`. A node without this flag or the next two is `passive`.
pub const MM_MODIFIER_USER: u32 = 1;
/// `auto`.
pub const MM_MODIFIER_AUTO: u32 = 2;
/// `start`.
pub const MM_MODIFIER_START: u32 = 4;
/// `push` rather than `pull`.
pub const MM_MODIFIER_PUSH: u32 = 8;
/// `all` rather than `any`.
pub const MM_MODIFIER_ALL: u32 = 16;
/// `instant`.
pub const MM_MODIFIER_INSTANT: u32 = 32;
/// `random`.
pub const MM_MODIFIER_RANDOM: u32 = 64;
/// `real`.
pub const MM_MODIFIER_REAL: u32 = 128;

/// A node or a `let`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct mm_node_info {
    /// Its handle.
    pub node: mm_node,
    /// The innermost instance pool that it is a member of, or `MM_NO_NODE`.
    pub instance_pool: mm_node,
    /// One of `MM_KIND_*`.
    pub kind: u32,
    /// The `MM_MODIFIER_*` flags in force.
    pub modifiers: u32,
    /// The line of its declaration, from 1.
    pub line: u32,
    /// The column, from 1, in characters.
    pub column: u32,
    /// The name of the source that declares it.
    pub file: mm_text,
    /// Its dotted path.
    pub path: mm_text,
    /// Its units as written, or empty.
    pub unit: mm_text,
    /// The definition of an instance pool's instances; empty for every other node.
    pub definition: mm_text,
}

/// A program's nodes, as C sees them.
pub(super) struct Listing {
    nodes: Vec<mm_node_info>,
    /// Each handle with its place among those, sorted.
    places: Vec<(mm_node, usize)>,
    _strings: Strings,
}

impl Listing {
    fn of(program: &mm_program) -> Result<&Self, Error> {
        if let Some(listing) = program.listing.get() {
            return Ok(listing);
        }
        let (core, mut strings) = (&program.core, Strings::default());
        let nodes = try_collect(core.nodes().map(|node| describe(core, &node, &mut strings)))?;
        let mut places = collect(nodes.iter().map(|info| info.node).zip(0..))?;
        places.sort_unstable();
        Ok(program.listing.get_or_init(|| Self { nodes, places, _strings: strings }))
    }

    fn find(&self, node: Node) -> Option<mm_node_info> {
        let found = self.places.binary_search_by_key(&node.to_bits(), |&(handle, _)| handle).ok()?;
        Some(self.nodes[self.places[found].1])
    }
}

fn describe(program: &Program, node: &NodeInfo<'_>, strings: &mut Strings) -> Result<mm_node_info, Error> {
    let path = program.path(node.handle()).ok_or(Error::UnknownNode(node.handle()))?;
    let position = node.position();
    Ok(mm_node_info {
        node: node.handle().to_bits(),
        instance_pool: node.instance_pool().map_or(MM_NO_NODE, Node::to_bits),
        kind: match node.kind() {
            Some(Kind::Pool) => MM_KIND_POOL,
            Some(Kind::Source) => MM_KIND_SOURCE,
            Some(Kind::Drain) => MM_KIND_DRAIN,
            Some(Kind::Gate) => MM_KIND_GATE,
            Some(Kind::Converter) => MM_KIND_CONVERTER,
            Some(Kind::Delay) => MM_KIND_DELAY,
            Some(Kind::Choice) => MM_KIND_CHOICE,
            Some(Kind::Action) => MM_KIND_ACTION,
            None => MM_KIND_LET,
        },
        modifiers: modifiers(node),
        line: position.line,
        column: position.column,
        file: strings.keep(&position.file)?,
        path: strings.keep(&path)?,
        unit: strings.keep(&node.unit().unwrap_or_default())?,
        definition: strings.keep(&node.definition().unwrap_or_default())?,
    })
}

fn modifiers(node: &NodeInfo<'_>) -> u32 {
    let flags = [
        (node.when() == When::User, MM_MODIFIER_USER),
        (node.when() == When::Auto, MM_MODIFIER_AUTO),
        (node.when() == When::Start, MM_MODIFIER_START),
        (node.pushes(), MM_MODIFIER_PUSH),
        (node.takes_all(), MM_MODIFIER_ALL),
        (node.is_instant(), MM_MODIFIER_INSTANT),
        (node.is_random(), MM_MODIFIER_RANDOM),
        (node.is_real(), MM_MODIFIER_REAL),
    ];
    flags.into_iter().filter_map(|(is_set, flag)| is_set.then_some(flag)).sum()
}

/// Lists every node in the order of the text, then every `let`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_program_nodes(
    program: *const mm_program,
    nodes: *mut mm_node_info,
    capacity: u32,
    stride: u32,
    count: *mut u32,
) -> mm_status {
    status_of(|| {
        let out = Array::of_records(nodes, capacity, stride, Out::required(count, "count")?, "nodes")?;
        out.fill(Listing::of(borrow(program, "program")?)?.nodes.iter().copied())
    })
}

/// Describes one node or `let`. The handle of a `ref` leads to what it is bound to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_program_node(
    program: *const mm_program,
    node: mm_node,
    info: *mut mm_node_info,
    size: u32,
) -> mm_status {
    status_of(|| {
        let (program, out) = (borrow(program, "program")?, Record::new(info, size, "info")?);
        let (listing, node) = (Listing::of(program)?, Node::from_bits(node));
        let info = program.core.node(node).and_then(|found| listing.find(found.handle()));
        out.put(info.ok_or(Error::UnknownNode(node))?)
    })
}

/// Copies the path of a node, `let`, assertion or `end`. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_program_path(
    program: *const mm_program,
    node: mm_node,
    buffer: *mut c_char,
    capacity: u64,
    size: *mut u64,
) -> mm_status {
    status_of(|| {
        let (program, node) = (&borrow(program, "program")?.core, Node::from_bits(node));
        let mut out = Buffer::new(buffer.cast(), capacity, Out::optional(size))?;
        out.put_text(&program.path(node).ok_or(Error::UnknownNode(node))?)
    })
}

/// Copies the message of an assertion or `end`. Assertions may share a name: `nth` is the `detail` of the
/// event, and 0 for an `end`. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_program_message(
    program: *const mm_program,
    node: mm_node,
    nth: u32,
    buffer: *mut c_char,
    capacity: u64,
    size: *mut u64,
) -> mm_status {
    status_of(|| {
        let (program, node) = (&borrow(program, "program")?.core, Node::from_bits(node));
        let mut out = Buffer::new(buffer.cast(), capacity, Out::optional(size))?;
        let nth = nth.unless_negative("nth")?;
        let found =
            program.assertions().chain(program.ends()).filter(|it| it.handle() == node).nth(nth as usize);
        out.put_text(&found.ok_or(Error::UnknownNode(node))?.message())
    })
}
