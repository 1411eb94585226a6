//! Holds native code to the interpreter. `.ci/native` also runs the tests that are ignored here.

#[cfg(unix)]
mod cache;
mod compilers;
mod conformance;
mod edges;
mod idle;
mod play;
mod random;
mod take_over;
mod twins;
mod written;
