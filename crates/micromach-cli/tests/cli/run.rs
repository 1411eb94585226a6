//! `micromach run`.
