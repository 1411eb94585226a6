//! What Promela cannot express.

use std::fmt;

use micromach::tooling::graph::{Graph, Span, When};

/// SPIN's own tables, and the time to compile its output, give out not far above this.
pub(super) const MOST_PARTS: usize = 5000;

/// Each step of a delay's wait is a variable in every state.
const LONGEST_DELAY: u32 = 1000;

pub(super) const MOST_DEPTH: u32 = 100;

#[derive(Clone, Copy, Debug)]
pub struct Refusal {
    pub obstacle: Obstacle,
    pub span: Option<Span>,
}

#[derive(Clone, Copy, Debug)]
pub enum Obstacle {
    InstancePool,
    RealPool,
    Parameters,
    DelayInAction,
    Reset,
    Commands,
    Rows,
    UndefinedItem,
    Size,
    LongDelay,
    Depth,
    Inexact,
    Exponent,
    VaryingCarry,
    UndefinedActivity,
    /// A first amount or a `min` beyond the cap.
    Amount,
    Overflow,
}

impl Obstacle {
    pub(super) fn at(self, span: Span) -> Refusal {
        Refusal { obstacle: self, span: Some(span) }
    }
}

pub(super) fn check_shape(graph: &Graph) -> Result<(), Refusal> {
    let edges = graph.flows.len() + graph.conditions.len() + graph.triggers.len();
    if graph.nodes.len() + edges + graph.assertions.len() + graph.ends.len() > MOST_PARTS {
        return Err(Refusal { obstacle: Obstacle::Size, span: None });
    }
    graph.nodes.iter().try_for_each(|node| match node.instances {
        Some(_) => Err(Obstacle::InstancePool.at(node.span)),
        None if node.is_real() => Err(Obstacle::RealPool.at(node.span)),
        None if node.when == When::User
            && node.action.is_some_and(|id| !graph.actions[id].parameters.is_empty()) =>
        {
            Err(Obstacle::Parameters.at(node.span))
        }
        None if node.by > LONGEST_DELAY => Err(Obstacle::LongDelay.at(node.span)),
        None => Ok(()),
    })
}

impl fmt::Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InstancePool => write!(out, "an instance pool, as its states have a fixed size"),
            Self::RealPool => write!(out, "a real pool, as it has only whole numbers"),
            Self::Parameters => write!(out, "a `user` action with parameters, as the export has no firings"),
            Self::DelayInAction => write!(out, "a delay at an end of an action's flow"),
            Self::Reset => write!(out, "`reset` of a gate or delay"),
            Self::Commands => write!(out, "over {MOST_PARTS} commands, with each `do` written out"),
            Self::Rows => write!(out, "a lookup in over {MOST_PARTS} rows"),
            Self::UndefinedItem => write!(out, "a list with an item that is undefined"),
            Self::Size => write!(out, "a model of over {MOST_PARTS} nodes, edges and assertions"),
            Self::LongDelay => write!(out, "a delay of over {LONGEST_DELAY} steps"),
            Self::Depth => write!(out, "an expression that is nested over {MOST_DEPTH} deep"),
            Self::Inexact => write!(out, "`sqrt`, `ln` or another inexact number, as it has only whole ones"),
            Self::Exponent => write!(out, "a power whose exponent may be a fraction or beyond 31"),
            Self::VaryingCarry => {
                write!(out, "a `carry` whose denominator varies, as it computes in 32 bits")
            }
            Self::UndefinedActivity => {
                write!(out, "`active` of a `user` node whose condition may be undefined")
            }
            Self::Amount => write!(out, "an amount this far from 0, as it computes in 32 bits"),
            Self::Overflow => write!(out, "arithmetic that may need more than 32 bits"),
        }
    }
}
