//! How each expression of an action is worked out, as text.

use std::fmt::Write;

use super::tree::{Trees, Type};
use crate::compile::Compiled;
use crate::graph::Span;

impl Trees {
    /// A line for each command that has expressions, which names the kind of number of each.
    pub(crate) fn listing(&self, model: &Compiled, line_of: &dyn Fn(Span) -> u32) -> String {
        let (graph, mut text) = (&model.graph, String::new());
        for (id, action) in graph.actions.entries() {
            let guarded = if self.guards[id].is_some() {
                ", started only where its first commands can succeed"
            } else {
                ""
            };
            _ = writeln!(text, "action {}{guarded}", graph.node_path(action.node));
            for command in action.commands() {
                let changing = command.exprs().filter(|&expr| graph.exprs.constant(expr).is_none());
                let kinds = changing.map(|expr| match self.of(expr).map(|tree| tree.ty) {
                    Some(Type::Whole) => "whole",
                    Some(Type::Fraction) => "fraction",
                    Some(Type::Real) => "real",
                    Some(Type::Any) => "exact or real",
                    None => "evaluator",
                });
                if let kinds @ [_, ..] = &kinds.collect::<Vec<_>>()[..] {
                    _ = writeln!(text, "  line {}: {}", line_of(command.span), kinds.join(", "));
                }
            }
        }
        text
    }
}
