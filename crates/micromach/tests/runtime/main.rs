//! What a running model does: each rule of the language, on the engine and on the reference.

mod actions;
mod agreement;
mod allocation;
mod amounts;
mod api;
mod attaching;
mod bulk;
mod conformance;
mod counts;
mod crowds;
mod delays;
mod events;
mod laws;
mod overrides;
mod quotes;
mod random_models;
mod reals;
mod reserves;
mod rules;
mod skipping;
mod statistics;
mod support;
mod totals;
mod transactions;
mod waits;
