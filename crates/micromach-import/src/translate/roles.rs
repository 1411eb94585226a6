//! What a connection does, by its label and its two ends.

use super::wiring::Wiring;
use crate::diagram::{End, Kind, Link};
use crate::expr::Expr;
use crate::label::{Aspect, Flow, Modifier, Quantity, Share, State, Test};

#[derive(Clone, Debug)]
pub enum Role {
    /// From a pool, a source or a converter.
    Flow(Flow),
    /// From a delay.
    Wait(Expr),
    /// From a gate, as a flow or as a trigger.
    Share(Share),
    Trigger {
        percent: Option<Expr>,
    },
    ReverseTrigger,
    Activator(Test),
    Modifier(Modifier),
    Overwrite,
    Variable(String),
    LeftOut,
}

impl Wiring<'_> {
    /// Fails with the reason why the connection can do nothing.
    pub(super) fn role(&mut self, index: usize) -> Result<Role, String> {
        let link = &self.diagram.links[index];
        let origin = self.kind(link.from.node().ok_or("it does not start at a node")?);
        if !link.is_flow {
            let role =
                self.state_role(link, origin).map_err(|why| format!("its label cannot be read, as {why}"))?;
            return match link.to {
                End::Node(_) | End::Link(_) if self.has_effect(&role, origin, link.to) => Ok(role),
                End::Decoration("Chart") => Err("it only plots".into()),
                _ => Err("it does nothing there".into()),
            };
        }
        let target = self.kind(link.to.node().ok_or("it does not end at a node")?);
        if !origin.gives() || !target.takes() {
            return Err(format!("nothing flows from this {} to this {}", origin.word(), target.word()));
        }
        self.flow_role(origin, &link.label).or_else(|why| {
            let digits = link.label.split(|it: char| !it.is_ascii_digit()).next().filter(|it| !it.is_empty());
            let (label, number) = (&link.label, digits.unwrap_or("1"));
            self.labels
                .notes
                .push(format!("the label `{label}` cannot be read, as {why}; it counts as {number}"));
            self.flow_role(origin, number)
        })
    }

    fn flow_role(&mut self, origin: &Kind, label: &str) -> Result<Role, String> {
        match origin {
            Kind::Gate { .. } => self.labels.share(label).map(Role::Share),
            Kind::Delay { .. } if label.is_empty() => Ok(Role::Wait(1.0.into())),
            Kind::Delay { .. } => self.labels.number(label).map(Role::Wait),
            _ => self.labels.flow(label).map(Role::Flow),
        }
    }

    fn state_role(&mut self, link: &Link, origin: &Kind) -> Result<Role, String> {
        let target = link.to.node().map(|node| self.kind(node));
        let computes = matches!(target, Some(Kind::Register { .. }));
        let is_other = matches!(&*link.label, "*" | "!" | "=") || link.label.starts_with(['+', '-']);
        if matches!(origin, Kind::Gate { .. }) && !is_other && !computes {
            return self.labels.share(&link.label).map(Role::Share);
        }
        Ok(match self.labels.state(&link.label)? {
            State::Trigger => Role::Trigger { percent: None },
            State::ReverseTrigger => Role::ReverseTrigger,
            State::Activator(test) => Role::Activator(test),
            State::Modifier(Modifier {
                factor: Quantity { value, is_percent: true },
                is_signed: false,
                ..
            }) if target.is_some() && !computes => Role::Trigger { percent: Some(value) },
            State::Modifier(modifier) => Role::Modifier(modifier),
            State::Overwrite => Role::Overwrite,
            State::Variable(name) => Role::Variable(name),
        })
    }

    fn has_effect(&self, role: &Role, origin: &Kind, target: End) -> bool {
        let (node, link) = match target {
            End::Node(node) => (Some(self.kind(node)), None),
            End::Link(link) if !matches!(self.roles[link], Role::LeftOut) => (None, Some(link)),
            _ => return false,
        };
        let other = link.map(|link| &self.roles[link]);
        let has_value = matches!(node, Some(Kind::Pool { .. } | Kind::Register { .. }))
            || matches!(
                other,
                Some(Role::Flow(Flow { each: Some(_), .. }) | Role::Wait(_) | Role::Activator(_))
            )
            || matches!(other, Some(Role::Modifier(_) | Role::Trigger { percent: Some(_) }))
            || matches!(other, Some(Role::Share(Share::Weight(_) | Share::Test(_))));
        match role {
            Role::Trigger { .. } | Role::ReverseTrigger | Role::Share(_) => {
                let is_pulled =
                    |link| matches!(other, Some(Role::Flow(_))) && self.kind(self.origin(link)).is_store();
                let acts = node.is_some_and(|it| !matches!(it, Kind::Register { .. } | Kind::Dial { .. }));
                !matches!(origin, Kind::End) && (acts || link.is_some_and(is_pulled))
            }
            Role::Variable(_) => matches!(node, Some(Kind::Register { .. })),
            Role::Overwrite => has_value,
            Role::Modifier(modifier) => match modifier.aspect {
                Aspect::Value => has_value,
                Aspect::Interval => matches!(other, Some(Role::Flow(_))),
                Aspect::Multiplier => matches!(other, Some(Role::Flow(Flow { each: Some(_), .. }))),
                Aspect::Capacity => matches!(node, Some(Kind::Pool { capacity: Some(_), .. })),
            },
            _ => true,
        }
    }
}
