//! Counts what flattening would make, so that a model that is too large costs nothing to refuse.

use std::ops::AddAssign;

use super::cycles::dependencies_first;
use super::outline::{Contents, MemberId, Outline};
use super::sections::DefinitionId;
use crate::diagnostic::{Report, report};
use crate::graph::{Id, IdVec, Span};
use crate::syntax::{
    Action, Argument, CommandKind, EdgeKind, Expression, Interval, Loop, MAX_NESTING, MemberKind, Name, Op,
    Options, Path, Range, Tree,
};

pub(super) const MAX_NODES_AND_EDGES: u64 = 4_000_000;
/// Bounds all that is not a node or an edge. One unit is one term of an expression.
pub(super) const MAX_BULK: u64 = 48_000_000;
/// The bulk of an instance, `ref`, `let`, argument or assertion.
pub(super) const ITEM: u64 = 4;
/// How much may be built on trial, besides some copies of each definition's own statements.
const TRIAL_ALLOWANCE: u64 = 100_000;

#[derive(Clone, Copy, Default)]
struct Size {
    nodes_and_edges: u64,
    bulk: u64,
    scopes: u64,
    depth: usize,
}

impl AddAssign for Size {
    fn add_assign(&mut self, other: Self) {
        self.nodes_and_edges = self.nodes_and_edges.saturating_add(other.nodes_and_edges);
        self.bulk = self.bulk.saturating_add(other.bulk);
        self.scopes = self.scopes.saturating_add(other.scopes);
    }
}

impl Size {
    fn total(self) -> u64 {
        self.nodes_and_edges.saturating_add(self.bulk)
    }
}

/// Checks the limits, cuts definitions that contain themselves, and sets each instance's offset.
/// Gives the definitions that must be built on trial for all to be checked.
pub(super) fn check(outline: &mut Outline<'_>, report: &mut Report<'_>) -> Option<Vec<DefinitionId>> {
    let mut sizes = own_sizes(outline);
    let allowance = TRIAL_ALLOWANCE + sizes.iter().map(|size| size.total()).sum::<u64>() * 2;
    let contains = outline.definitions.ids().flat_map(|owner| {
        outline.instances(owner).map(move |(_, definition)| (owner.index() as u32, definition.index() as u32))
    });
    let order = dependencies_first(sizes.len(), &contains.collect::<Vec<_>>());
    let order: Vec<_> = order.into_iter().map(|index| DefinitionId::new(index as usize)).collect();
    let mut measured = sizes.map(|_| false);
    for &owner in &order {
        for (member, definition) in outline.instances(owner).collect::<Vec<_>>() {
            let contents = if measured[definition] { Some(sizes[definition]) } else { None };
            add_instance(outline, member, contents, &mut sizes[owner], report)?;
        }
        measured[owner] = true;
    }
    check_size(outline, &sizes, report)?;
    Some(unused_roots(outline, &order, &sizes, allowance))
}

/// `contents` is `None` if the instance's definition waits for the owner's size.
fn add_instance(
    outline: &mut Outline<'_>,
    member: MemberId,
    contents: Option<Size>,
    size: &mut Size,
    report: &mut Report<'_>,
) -> Option<()> {
    let member = &mut outline.members[member];
    let name = member.syntax.instantiation()?.definition;
    let (Some(contents), Contents::Instance { offset, .. }) = (contents, &mut member.contents) else {
        let message = format!("`{}` contains itself", outline.tree.word(name));
        report!(
            report,
            ContainsItself,
            name.span,
            message,
            "to make more of its own kind, give it a `ref` to their pool"
        );
        member.contents = Contents::Unknown;
        return Some(());
    };
    *offset = size.scopes as u32;
    *size += contents;
    size.depth = size.depth.max(contents.depth + 1);
    if size.depth > MAX_NESTING {
        let message = format!("instances are nested more than the limit of {MAX_NESTING} levels");
        report!(report, NestingLimit, name.span, message);
        return None;
    }
    Some(())
}

fn check_size(
    outline: &Outline<'_>,
    sizes: &IdVec<DefinitionId, Size>,
    report: &mut Report<'_>,
) -> Option<()> {
    let message = match sizes[DefinitionId::TOP] {
        size if size.nodes_and_edges > MAX_NODES_AND_EDGES => {
            "with its instances written out, the model has more than the limit of 4,000,000 nodes and edges"
        }
        size if size.bulk > MAX_BULK => {
            "with its instances written out, the model's instances and expressions pass the limit of 48,000,000 terms"
        }
        _ => return Some(()),
    };
    let largest =
        outline.instances(DefinitionId::TOP).max_by_key(|&(_, definition)| sizes[definition].total());
    let span = largest.map_or(Span::default(), |(member, _)| outline.members[member].syntax.name.span);
    report!(
        report,
        SizeLimit,
        span,
        message,
        "an instance pool counts once, however many instances it holds"
    );
    None
}

/// The unused definitions that no other unused one contains, as far as the allowance goes.
fn unused_roots(
    outline: &Outline<'_>,
    order: &[DefinitionId],
    sizes: &IdVec<DefinitionId, Size>,
    mut allowance: u64,
) -> Vec<DefinitionId> {
    let (mut roots, mut is_built) = (Vec::new(), sizes.map(|_| false));
    is_built[DefinitionId::TOP] = true;
    for &owner in order.iter().rev() {
        if !is_built[owner] && outline.definitions[owner].name.is_some() && sizes[owner].total() <= allowance
        {
            allowance -= sizes[owner].total();
            is_built[owner] = true;
            roots.push(owner);
        }
        for (_, definition) in outline.instances(owner) {
            is_built[definition] |= is_built[owner];
        }
    }
    roots
}

/// Each definition's size without the instances in it.
fn own_sizes(outline: &Outline<'_>) -> IdVec<DefinitionId, Size> {
    let tree = outline.tree;
    let mut sizes = outline.definitions.map(|_| Size { bulk: ITEM, scopes: 1, ..Size::default() });
    for member in &outline.members {
        let size = &mut sizes[member.owner];
        let arguments = member.syntax.instantiation().into_iter().flat_map(|instance| &instance.arguments);
        size.bulk += name_bulk(tree, member.syntax.name);
        size.bulk += arguments.map(|&argument| argument_bulk(tree, argument)).sum::<u64>();
        match &member.syntax.kind {
            MemberKind::Node(node) => {
                let Options { at, min, max, add, by, .. } = node.options;
                size.nodes_and_edges += if node.is_timer { 3 } else { 1 };
                size.bulk += node.options.action.as_ref().map_or(0, |action| action_bulk(tree, action));
                size.bulk +=
                    [at, min, max, add, by].into_iter().map(|option| bulk(tree, option)).sum::<u64>();
            }
            MemberKind::Let(body, _) => size.bulk += ITEM + bulk(tree, *body),
            MemberKind::Constant(body) => size.bulk += ITEM + bulk(tree, Some(*body)),
            MemberKind::Ref => size.bulk += ITEM,
            MemberKind::Instance(_) | MemberKind::Function(_) | MemberKind::Table(..) => size.bulk += 1,
        }
    }
    for edge in &outline.edges {
        let expression = match edge.syntax.kind {
            EdgeKind::Flow(flow) => {
                let interval = if let Interval::Constant(steps) = flow.interval { Some(steps) } else { None };
                bulk(tree, flow.rate) + bulk(tree, interval)
            }
            EdgeKind::Condition(test) => bulk(tree, Some(test)),
            EdgeKind::Trigger | EdgeKind::Binding => 0,
        };
        let ends = path_bulk(tree, edge.syntax.origin) + path_bulk(tree, edge.syntax.target);
        sizes[edge.owner] += Size { nodes_and_edges: 1, bulk: ends + expression, ..Size::default() };
    }
    for assertion in &outline.assertions {
        sizes[assertion.owner].bulk +=
            ITEM + name_bulk(tree, assertion.syntax.name) + bulk(tree, Some(assertion.syntax.test));
    }
    for written in &outline.moves {
        let names = [written.syntax.from, written.syntax.to].into_iter().flat_map(|path| tree.segments(path));
        sizes[written.owner].bulk += ITEM + names.map(|&name| 1 + name_bulk(tree, name)).sum::<u64>();
    }
    sizes
}

/// A name is hashed for each copy, which is work only if it is very long.
fn name_bulk(tree: &Tree, name: Name) -> u64 {
    tree.word(name).len() as u64 / 32
}

fn path_bulk(tree: &Tree, path: Path) -> u64 {
    tree.segments(path).len() as u64 - 1
}

fn argument_bulk(tree: &Tree, argument: Argument) -> u64 {
    bulk(tree, Some(argument.expression)) + if argument.is_path { 0 } else { ITEM }
}

fn action_bulk(tree: &Tree, action: &Action) -> u64 {
    let sum = |expressions: &[Expression]| expressions.iter().map(|&it| bulk(tree, Some(it))).sum::<u64>();
    let of_loop = |each: &Loop| match each.range {
        Range::Over(pool) => ITEM + sum(&[pool]) + bulk(tree, each.filter),
        Range::Between(first, last) => ITEM + sum(&[first, last]),
    };
    let mut total = bulk(tree, action.every) + action.parameters.iter().map(of_loop).sum::<u64>();
    let mut waiting: Vec<_> = action.body.iter().collect();
    while let Some(command) = waiting.pop() {
        let (own, blocks): (_, [&[_]; 2]) = match &command.kind {
            CommandKind::Require { test: one, .. }
            | CommandKind::Let { value: one, .. }
            | CommandKind::New { pool: one, .. }
            | CommandKind::Remove { instance: one } => (sum(&[*one]), [&[]; 2]),
            CommandKind::Flow { origin, target, rate, .. } => {
                ([origin, target, rate].map(|it| bulk(tree, *it)).iter().sum(), [&[]; 2])
            }
            CommandKind::Set { target, value } => (sum(&[*target, *value]), [&[]; 2]),
            CommandKind::Reset { nodes } => (sum(nodes), [&[]; 2]),
            CommandKind::Do { action, arguments } => (sum(&[*action]) + sum(arguments), [&[]; 2]),
            CommandKind::If { test, then, otherwise } => (sum(&[*test]), [then, otherwise]),
            CommandKind::Try { first, second } => (0, [first, second]),
            CommandKind::For { each, body } => (of_loop(each), [body, &[]]),
            CommandKind::Pick { each, by, then, otherwise } => {
                (of_loop(each) + bulk(tree, *by), [then, otherwise])
            }
        };
        total += ITEM + own;
        waiting.extend(blocks.into_iter().flatten());
    }
    total
}

fn bulk(tree: &Tree, expression: Option<Expression>) -> u64 {
    let ops = expression.map_or(&[][..], |expression| tree.ops(expression));
    let bulk = ops.iter().map(|&(op, _)| match op {
        Op::Read(path) | Op::Active(path) | Op::Each { pool: path, .. } => 1 + path_bulk(tree, path),
        _ => 1,
    });
    bulk.sum()
}
