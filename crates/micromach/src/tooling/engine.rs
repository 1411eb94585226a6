//! The engine's program and its vector tiers. No tier changes a result.
