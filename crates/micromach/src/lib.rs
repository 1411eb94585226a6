//! A Micro-Machinations runtime.

mod graph;
mod hash;
mod number;
