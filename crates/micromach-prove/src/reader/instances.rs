//! What the beginning and the end of instances do to the totals of their members.

use micromach::tooling::graph::{Id, NodeId, TableId};

use super::Reader;
use super::arithmetic::bound_multiple;
use super::scene::{RowKey, Scene};
use crate::linear::{Form, Range};

impl Reader<'_> {
    /// What a node can start with.
    pub(super) fn first_amount(&mut self, scene: &mut Scene, id: NodeId) -> Range {
        let (graph, node) = (self.survey.graph, &self.survey.graph.nodes[id]);
        let is_computed = graph.exprs.constant(node.at).is_none();
        if is_computed {
            self.flush(scene);
        }
        let (mut scratch, row) = (Scene::piece(), self.new_row());
        let at = self.value(&mut scratch, node.at, row);
        let at = if node.is_real() { at.form } else { self.arithmetic(&mut scratch).amount(&at) };
        let mut range = scratch.case.range(&at);
        if let Some(max) = is_computed.then(|| self.max(&mut scratch, id, row)).flatten() {
            // Another member's `max` may read the amount before it is held to its own.
            if node.max.is_some_and(|max| graph.exprs.constant(max).is_none())
                || self.has_computed_max(node.table)
            {
                self.note_reach(id.index(), &range);
            }
            range = range.least(&scratch.case.range(&max));
        }
        let range = if node.instances.is_some() { range.held_to(&Range::from(0)) } else { range };
        self.note_reach(id.index(), &range);
        range
    }

    fn has_computed_max(&mut self, table: TableId) -> bool {
        let (graph, members) = (self.survey.graph, &self.survey.members[table]);
        self.spend(members.len());
        members.iter().filter_map(|&it| graph.nodes[it].max).any(|max| graph.exprs.constant(max).is_none())
    }

    /// So many instances begin. Their pool's own amount is the caller's to change.
    pub(super) fn begin(&mut self, scene: &mut Scene, table: TableId, count: &Form) {
        if !scene.case.range(count).can_be_positive() {
            return;
        }
        for &member in &self.survey.members[table] {
            let each = self.first_amount(scene, member);
            let all = self.multiple(scene, member, count, &each);
            self.change(scene, member.index(), &all);
            if let Some(inner) = self.survey.graph.nodes[member].instances {
                self.begin(scene, inner, &all);
            }
        }
    }

    /// So many instances end, each with what `has` allows for each member.
    fn end_with(
        &mut self,
        scene: &mut Scene,
        table: TableId,
        mut has: impl FnMut(&mut Self, &mut Scene, NodeId) -> Form,
    ) {
        for &member in &self.survey.members[table] {
            // What is lost with an instance depends on what it has.
            self.notes.reads.insert(member.index());
            let all = has(self, scene, member);
            self.change(scene, member.index(), &all.negated());
            if let Some(inner) = self.survey.graph.nodes[member].instances {
                self.end(scene, inner, &all);
            }
        }
    }

    /// So many instances end. Their pool's own amount is the caller's to change.
    pub(super) fn end(&mut self, scene: &mut Scene, table: TableId, count: &Form) {
        if scene.case.range(count).can_be_positive() {
            self.end_with(scene, table, |reader, scene, member| {
                let each = reader.bound(member.index());
                reader.multiple(scene, member, count, each)
            });
        }
    }

    /// The same for the instance in one row.
    pub(super) fn end_one(&mut self, scene: &mut Scene, table: TableId, row: RowKey) {
        self.end_with(scene, table, |reader, scene, member| reader.cell(scene, member, row));
    }

    pub(super) fn note_lowered(&mut self, scene: &mut Scene, node: NodeId) {
        let table = self.survey.graph.nodes[node].table;
        scene.spent.extend((self.survey.graph.tables[table].self_pool == Some(node)).then_some(table));
    }

    /// Each instance whose `self` was lowered may end.
    pub(super) fn end_spent(&mut self, scene: &mut Scene) {
        let graph = self.survey.graph;
        for table in std::mem::take(&mut scene.spent) {
            let Some(pool) = graph.tables[table].pool else { continue };
            let ended = scene.case.unknown(Range::new(0, 1), true);
            self.change(scene, pool.index(), &ended.negated());
            self.note_reach(pool.index(), &Range::point(0));
            self.end_with(scene, table, |reader, scene, member| {
                let (node, mut each) = (&graph.nodes[member], reader.bound(member.index()).clone());
                if graph.tables[table].self_pool == Some(member) && !node.is_real() {
                    each = each.least(&Range::point(node.min));
                }
                reader.multiple(scene, member, &ended, &each)
            });
        }
    }

    /// What so many copies of a member have together.
    fn multiple(&mut self, scene: &mut Scene, member: NodeId, count: &Form, each: &Range) -> Form {
        self.spend(1);
        if let Some(each) = each.as_point() {
            return count.scaled(each);
        }
        let range = scene.case.range(count).held_to(&Range::from(0)).times(each);
        let all = scene.case.unknown(range, !self.survey.is_real(member.index()));
        bound_multiple(&mut scene.case, &all, count, each);
        all
    }
}
