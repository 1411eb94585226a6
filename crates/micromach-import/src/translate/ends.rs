//! End conditions.

use std::cmp::Ordering;

use super::Translator;
use super::roles::Role;
use crate::diagram::End;
use crate::expr::{Comparison, Expr};
use crate::label::Test;
use crate::model::{Slot, arrow, string};

impl Translator<'_> {
    pub(super) fn write_end(&mut self, node: usize) {
        let (slot, mut reasons) = (Slot::End(node), Vec::new());
        let is_activator = |&link: &usize| matches!(self.wiring.roles[link], Role::Activator(_));
        let links: Vec<_> = self.wiring.on(End::Node(node)).iter().copied().filter(is_activator).collect();
        let reached = if let [only] = links[..] { self.reached(only) } else { None };
        if let Some(test) =
            reached.or_else(|| links.iter().filter_map(|&link| self.test(link)).reduce(Expr::and))
        {
            // The tools look only once play has begun.
            let has_begun = Expr::word("now", 0.0).compare(Comparison::Greater, 0.0);
            reasons.push(if test.start == 0.0 { test } else { has_begun.and(test) });
        }
        if links.len() > 1 && !self.is_flash() {
            self.model
                .note(slot, "all of these must hold after a step; machinations.io also looks within one");
        }
        if self.wiring.facts(End::Node(node)).is_triggered {
            let (trigger, triggered) =
                (self.plan.bodies[node].lead.clone(), self.declare_helper(node, "triggered", "pool"));
            self.declare(node, &trigger, format!("source {trigger}"));
            self.model.write(Slot::Node(node), arrow(&trigger, &1.0.into(), &triggered));
            reasons.push(Expr::node(&triggered, 0.0).compare(Comparison::Greater, 0.0));
        }
        let test = reasons.into_iter().reduce(Expr::or).map_or("false".into(), |test| test.to_string());
        let caption = &self.diagram.nodes[node].caption;
        let message = string(if caption.is_empty() { "The end" } else { caption });
        self.model.write(slot, format!("end {} : {test} {message}", self.name(node)));
    }

    /// Turns `== N` into having reached N, which a step may jump over.
    fn reached(&mut self, link: usize) -> Option<Expr> {
        let Role::Activator(Test::Compare(Comparison::Equal, goal)) = &self.wiring.roles[link] else {
            return None;
        };
        let goal = goal.constant().filter(|_| self.wiring.on(End::Link(link)).is_empty())?;
        let seen = self.seen_by(link);
        let comparison = match seen.start.partial_cmp(&goal)? {
            Ordering::Less => Comparison::AtLeast,
            Ordering::Greater => Comparison::AtMost,
            Ordering::Equal => return None,
        };
        self.note_link(
            link,
            &format!("`=={}` is met by passing it too, as a step may jump over it", Expr::from(goal)),
        );
        Some(seen.compare(comparison, goal))
    }
}
