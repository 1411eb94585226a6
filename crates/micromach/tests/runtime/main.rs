//! What a running model does: each rule of the language, on the fast step and on the reference.

mod agreement;
mod api;
mod conformance;
mod crowds;
mod delays;
mod events;
mod laws;
mod reserves;
mod rules;
mod skipping;
mod statistics;
mod support;
