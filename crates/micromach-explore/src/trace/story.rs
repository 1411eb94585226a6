//! A play in words.

use std::collections::HashSet;
use std::fmt;

use micromach::World;
use micromach::tooling::graph::{Expr, ExprId, Named};
use micromach::tooling::model;
use micromach::tooling::reading::{self, Row};

use super::{Breach, Deed, Effect, Feat, Move, Trace, Transition};
use crate::Held;
use crate::action::numbered_path;

/// A sentence tells of no more things that one action did.
const MOST_EFFECTS: usize = 12;

impl Transition {
    /// What happened, a sentence for each thing: who acted, what moved and what was triggered.
    pub fn sentences(&self) -> Vec<String> {
        let mut sentences = match &self.deed {
            Deed::Step(nodes) if nodes.is_empty() => Vec::new(),
            Deed::Step(nodes) => vec![format!("the player activates {}", listed(nodes))],
            Deed::Fire(node) => vec![format!("the player fires {node}")],
            Deed::Set(pool, amount) => vec![format!("the game sets {pool} to {amount}")],
        };
        // An action that has done something is not also said to succeed.
        let mut busy = HashSet::new();
        let is_told = |feat: &&Feat| match feat.effect {
            Effect::Succeeded => !busy.remove(&feat.action),
            _ => {
                busy.insert(feat.action.clone());
                true
            }
        };
        let (feats, mut told) = (Vec::from_iter(self.feats.iter().filter(is_told)), 0);
        let moves = |range: std::ops::Range<usize>| {
            self.moves[range]
                .chunk_by(|a, b| subject(a) == subject(b) && a.is_pulled == b.is_pulled)
                .map(tell)
        };
        if !self.ticks.is_empty() {
            let verb = if self.ticks.len() == 1 { "counts" } else { "count" };
            sentences.push(format!("{} {verb} down", listed(&self.ticks)));
        }
        for feats in feats.chunk_by(|a, b| a.action == b.action && a.after == b.after) {
            sentences.extend(moves(std::mem::replace(&mut told, feats[0].after)..feats[0].after));
            sentences.push(tell_feats(feats));
        }
        sentences.extend(moves(told..self.moves.len()));
        for fired in self.triggers.chunk_by(|a, b| a.origin == b.origin) {
            let targets: Vec<_> = fired.iter().map(|fired| fired.target.clone()).collect();
            sentences.push(format!("{} triggers {}", fired[0].origin, listed(&targets)));
        }
        if sentences.is_empty() {
            sentences.push("nothing moves".to_owned());
        }
        sentences
    }
}

fn subject(carried: &Move) -> &str {
    if carried.is_pulled { &carried.target } else { &carried.origin }
}

fn tell(moves: &[Move]) -> String {
    let part = |carried: &Move| match carried.is_pulled {
        true => format!("{} from {}", carried.amount, carried.origin),
        false => format!("{} to {}", carried.amount, carried.target),
    };
    let verb = if moves[0].is_pulled { "takes" } else { "gives" };
    format!("{} {verb} {}", subject(&moves[0]), listed(&moves.iter().map(part).collect::<Vec<_>>()))
}

fn tell_feats(feats: &[&Feat]) -> String {
    let part = |feat: &&Feat| match &feat.effect {
        Effect::Moved(Some(origin), Some(target), amount) => {
            format!("moves {amount} from {origin} to {target}")
        }
        Effect::Moved(Some(origin), None, amount) => format!("takes {amount} from {origin}"),
        Effect::Moved(None, target, amount) => {
            format!("gives {amount} to {}", target.as_deref().unwrap_or(super::DRAIN))
        }
        Effect::Set(node, value) => format!("sets {node} to {value}"),
        Effect::Reset(node) => format!("resets {node}"),
        Effect::Began(instance) => format!("begins {instance}"),
        Effect::Removed(instance) => format!("removes {instance}"),
        Effect::Succeeded => "succeeds".to_owned(),
    };
    let mut parts: Vec<_> = feats.iter().take(MOST_EFFECTS).map(part).collect();
    parts.extend((feats.len() > MOST_EFFECTS).then(|| format!("does {} more", feats.len() - MOST_EFFECTS)));
    format!("{} {}", feats[0].action, listed(&parts))
}

/// "a, b and c".
pub(crate) fn listed(items: &[String]) -> String {
    match items.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

impl Trace {
    /// The play as a story for a designer. Equal steps in a row are told once.
    pub fn story(&self) -> impl fmt::Display {
        self.story_from(1, usize::MAX)
    }

    /// The same, with its steps numbered from `first_step`, and its middle left out if it has over `most` passages.
    pub fn story_from(&self, first_step: u64, most: usize) -> impl fmt::Display {
        fmt::from_fn(move |out| {
            let passages = self.passages(first_step);
            let width = passages.iter().map(|(heading, _)| heading.len()).max().unwrap_or(0);
            let left_out = if passages.len() > most { most / 2..passages.len() - most / 2 } else { 0..0 };
            for (index, (heading, transition)) in passages.iter().enumerate() {
                if left_out.contains(&index) {
                    if index == left_out.start {
                        writeln!(out, "...")?;
                    }
                    continue;
                }
                for (line, sentence) in transition.sentences().iter().enumerate() {
                    writeln!(out, "{:width$}  {sentence}", if line == 0 { heading.as_str() } else { "" })?;
                }
            }
            self.breaches.iter().try_for_each(|breach| writeln!(out, "{breach}"))
        })
    }

    fn passages(&self, mut step: u64) -> Vec<(String, &Transition)> {
        let passages = self.transitions.chunk_by(|a, b| a == b).map(|equal| {
            let (first, count) = (step, equal.len() as u64);
            let is_step = equal[0].is_step();
            step += if is_step { count } else { 0 };
            let heading = match (is_step, count) {
                (true, 1) => format!("step {first}"),
                (true, _) => format!("steps {first}-{}", step - 1),
                (false, 1) => "at once".to_owned(),
                (false, _) => format!("{count} times"),
            };
            (heading, &equal[0])
        });
        passages.collect()
    }
}

impl fmt::Display for Breach {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "`{}` is false", self.path)?;
        let values: Vec<_> = self.values.iter().map(|(path, value)| format!("{path} is {value}")).collect();
        if !values.is_empty() {
            write!(out, ", as {}", listed(&values))?;
        }
        if self.message.is_empty() { Ok(()) } else { write!(out, ": \"{}\"", self.message) }
    }
}

/// The nodes and named `let`s that an expression reads outside any `sum` and its kin, with their values.
pub(super) fn values_read(world: &World, expr: ExprId, row: Row) -> Vec<(String, String)> {
    const MOST_VALUES: usize = 12;
    let (graph, state) = (&model::compiled(world.program()).graph, reading::state(world));
    let (mut pending, mut values) = (vec![expr], Vec::new());
    while let Some(expr) = pending.pop().filter(|_| values.len() < MOST_VALUES) {
        let (named, scope, name) = match graph.exprs[expr] {
            Expr::Value(id) => (Named::Node(id), graph.nodes[id].scope, &graph.nodes[id].name),
            Expr::Let(id) => match &graph.lets[id].name {
                Some(name) => (Named::Let(id), graph.lets[id].scope, name),
                None => continue,
            },
            Expr::Now => {
                let entry = ("now".to_owned(), state.step.to_string());
                values.extend((!values.contains(&entry)).then_some(entry));
                continue;
            }
            Expr::Fold { .. } | Expr::Inside(..) => continue,
            operator => {
                pending.extend(operator.operands().rev());
                continue;
            }
        };
        let value = reading::eval(world, |eval| eval.named(named, state.around(row, graph.table_of(named))));
        let text = match named {
            Named::Node(node) => Held::new(graph, node, value).to_string(),
            Named::Let(_) => value.to_string(),
        };
        let entry = (numbered_path(graph, state, scope, name, row), text);
        if !values.contains(&entry) {
            values.push(entry);
        }
    }
    values
}
