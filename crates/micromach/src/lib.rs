//! A game's economy in a text file, stepped every frame without allocating.
//!
//! The language is Micro-Machinations: pools of resources, and flows between them. Compile a model
//! into a [`Program`], start a [`World`] from it, and step that.
//!
//! ```
//! use micromach::{Node, Options, Program, Source, World};
//!
//! let model = "
//!     auto source mine      pool gold      mine -3-> gold
//!     user converter smith  pool swords    gold -10-> smith   smith --> swords";
//! let program = Program::compile(&[Source::new("forge.mm", model)])?;
//! let mut world = World::new(&program, Options::default())?;
//! let [gold, smith, swords] = ["gold", "smith", "swords"].map(Node::from_path);
//!
//! for _ in 0..3 {
//!     world.step()?;
//! }
//! let refusal = world.can_fire(smith)?.unwrap();
//! assert_eq!(program.explain_refusal(refusal).to_string(), "`gold` lacks 1");
//!
//! world.step()?;
//! world.fire(smith, 1)?;
//! assert_eq!((world.get(gold)?, world.get(swords)?), (2, 1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The crate has no global state, starts no threads and touches no files.

mod action;
mod compile;
mod diagnostic;
mod draw;
mod error;
mod eval;
mod events;
#[allow(missing_docs, reason = "only the generator of C sees what is public in it")]
mod exec;
mod graph;
mod handle;
mod hash;
mod inspect;
mod ir;
mod memory;
mod model;
mod number;
mod options;
mod overrides;
mod program;
mod reference;
mod refusal;
mod save;
mod sheet;
mod skip;
mod source;
mod state;
mod syntax;
#[doc(hidden)]
pub mod tooling;
mod turnover;
mod world;

pub use diagnostic::{Diagnostic, Severity};
pub use error::Error;
pub use events::{Event, EventKind};
pub use exec::native::Native;
pub use graph::{Kind, When};
pub use handle::{Argument, Instance, Node, Target};
pub use inspect::{AssertionInfo, Domain, NodeInfo, Parameter, Position};
pub use number::{Amount, BigNumber, Faults};
pub use options::{Options, Policy};
pub use overrides::{Override, OverrideError};
pub use program::{CompileError, Program};
pub use refusal::{Firing, Reason, Refusal};
pub use save::{Change, ChangeKind, Parked, Report};
pub use source::Source;
pub use world::{Period, Quote, QuoteLine, Range, Total, Wait, World};

/// The version of this library.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Changes whenever the same model, seed and inputs could give another run. Peers in lockstep compare it.
pub const SIMULATION_VERSION: u32 = 2;

/// Runs the examples of the manual's pages.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/saves.md")]
#[doc = include_str!("../../../docs/screens.md")]
struct Manual;
