//! Answers from a model's structure, for economies with too many states to list.
//!
//! A model is read as moves that change stocks by linear amounts. A linear program then proposes an invariant, a price
//! list or a loop. The first two are checked in exact arithmetic, and a loop is played on the runtime, so nothing
//! rests on the solver. [`Prover`] gives those answers alone, and [`examine`] leaves the rest to the search.
//!
//! ```
//! use micromach::{Options, Program, Source, World};
//! use micromach_prove::Prover;
//!
//! let model = "pool gold at 10   pool herbs   pool earned
//!     user source work                work --> gold   work --> earned
//!     user instant converter buy      gold -5-> buy   buy --> herbs
//!     assert honest : gold <= 10 + earned \"All gold was worked for\"";
//! let world = World::new(&Program::compile(&[Source::new("shop.mm", model)])?, Options::default())?;
//! let proofs = Prover::new(&world).unwrap().assertions();
//! assert_eq!(proofs[0].reasons, ["gold <= 10 + earned"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assertion;
mod economy;
mod examine;
mod instance_invariant;
mod invariant;
mod linear;
mod obstacles;
mod plan;
mod prices;
mod prover;
mod prune;
mod reader;
mod sample;
mod stock;
mod words;

pub use examine::{Examination, Hunt, Question, examine};
pub use obstacles::Obstacles;
pub use prices::PriceList;
pub use prover::{Proof, Prover};
pub use words::Worth;
