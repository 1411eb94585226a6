//! Translates a Micro-Machinations model to Promela, for the SPIN model checker.
//!
//! ```
//! use micromach::{Program, Source};
//!
//! let model = r#"auto source mine  pool gold max 9  mine --> gold  assert poor : gold < 9 "rich""#;
//! let program = Program::compile(&[Source::new("mine.mm", model)])?;
//! assert!(micromach_promela::export(&program)?.contains("assert(holds_poor)"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod promela;
mod translate;

use std::fmt;

use micromach::Program;
use micromach::tooling::{model, text};
use translate::{Obstacle, Refusal};

/// Caps on amounts that have no bound of their own. The first under which no expression can
/// outgrow Promela's 32 bits is used.
const CAPS: [i64; 7] = [1_000_000_000, 100_000_000, 10_000_000, 1_000_000, 30_000, 1000, 200];

/// A Promela model with the program's states, steps and assertions. Its trails print MMT.
///
/// # Errors
/// The first thing in the model that Promela cannot express.
pub fn export(program: &Program) -> Result<String, Unsupported> {
    let (model, mut nearest) = (model::compiled(program), None);
    for cap in CAPS {
        match translate::translate(model, cap) {
            Ok(process) => return Ok(process.to_string()),
            // A lower cap cannot help, and an earlier refusal says more than that the cap is too low.
            Err(refusal @ Refusal { obstacle: Obstacle::Amount, .. }) => {
                nearest.get_or_insert(refusal);
                break;
            }
            Err(refusal @ Refusal { obstacle: Obstacle::Overflow, .. }) => nearest = Some(refusal),
            Err(refusal) => return Err(Unsupported::new(program, refusal)),
        }
    }
    Err(Unsupported::new(program, nearest.expect("every cap was refused")))
}

/// Something in a model that Promela cannot express. It is displayed with its place in the text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unsupported(String);

impl Unsupported {
    fn new(program: &Program, Refusal { obstacle, span }: Refusal) -> Self {
        let message = format!("Promela cannot express {obstacle}");
        Self(match span {
            Some(span) => {
                let text = text::slice(program, span).lines().next().unwrap_or_default();
                format!("{}: {message}: `{text:.80}`", text::position(program, span))
            }
            None => message,
        })
    }
}

impl fmt::Display for Unsupported {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Unsupported {}
