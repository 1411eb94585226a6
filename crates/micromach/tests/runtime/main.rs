//! What a running model does: each rule of the language, on the fast step and on the reference.

mod agreement;
mod api;
mod conformance;
mod laws;
mod rules;
mod statistics;
mod support;
