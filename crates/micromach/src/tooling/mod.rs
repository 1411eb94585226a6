//! What micromach's own tools may see of a program and a world, in one module for each purpose.
//!
//! None of this is covered by the compatibility promise: it may change in any release.

pub mod drive;
pub mod engine;
pub mod ir;
pub mod memory;
pub mod model;
pub mod names;
pub mod overrides;
pub mod reading;
pub mod reference;
pub mod skipping;
pub mod storage;
pub mod syntax;
pub mod text;
pub mod watching;

/// The checked, flattened model. It holds no errors, and its ids are valid for as long as its program lives.
pub mod graph {
    pub use crate::graph::{
        Action, ActionId, Assertion, AssertionId, Clause, Command, CommandKind, Domain, Expr, ExprId, Family,
        FlowId, Graph, Id, IdVec, Kind, Let, LetId, LocalId, Lookup, LookupId, Named, Naming, Node, NodeId,
        Parameter, Path, Place, Rule, ScopeId, Span, TableId, TriggerId, When,
    };
}

/// The language's arithmetic, which gives the same bits on every platform.
pub mod number {
    pub use crate::number::{Binary, Figures, Number, Ratio, Real, Unary, Value};

    /// An inexact number, as the public API takes it.
    pub fn big(real: Real) -> crate::BigNumber {
        crate::BigNumber(real)
    }
}
