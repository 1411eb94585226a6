//! The actions of a model, typed and resolved.
//!
//! An action reads the state as its own commands have left it, one row at a time, and is most often refused after a
//! few of them. So it is no straight run of instructions, as a step is. Each expression is a small tree with its cells
//! resolved, in the cheapest kind of number that holds it, and each common command has a plan. Where those meet a
//! fault, an overflow or anything rare, the evaluator and the general rules take over.

mod build;
mod guard;
mod plan;
mod print;
mod tree;

pub use plan::{Amount, Case, Plan, Pool, Test};
pub use tree::{Cell, Column, Constant, Fold, MAX_KEYS, Memo, Node, Tree, Trees, Type, Within};
