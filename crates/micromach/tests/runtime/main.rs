//! What a running model does: each rule of the language, on the fast step and on the reference.

mod agreement;
mod conformance;
mod rules;
mod support;
