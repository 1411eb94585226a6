//! `micromach check`.
