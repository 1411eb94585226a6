//! The engine's program and its vector tiers. No tier changes a result.

use crate::ir::Listing;
use crate::{Policy, Program, World};

pub use crate::exec::Tier;

/// The program that the engine runs under a policy, as `docs/architecture.md` explains it.
pub fn ir(program: &Program, policy: Policy) -> String {
    let line_of = |span| program.texts().position(span).0;
    let (listing, code) = (Listing::new(program.compiled(), &line_of), program.code(policy));
    let print = |(index, (job, function))| {
        format!("f{index}: {}\n{}\n", listing.heading(job), listing.body(function))
    };
    code.functions().enumerate().map(print).chain([code.list_actions(program.compiled(), &line_of)]).collect()
}

/// Has a world's vector kernels use this tier, and not the best.
pub fn set_tier(world: &mut World, tier: Tier) {
    *world.engine.tier() = tier;
}
