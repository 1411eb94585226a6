#!/usr/bin/env bash
# Sourced by the parts that build for other platforms: a compiler for them.
# shellcheck disable=SC2034 # The parts use the variables.
# shellcheck source=.ci/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# The oldest Rust that the core and the C ABI promise to build on, from conda-forge.
rust=1.93.1
toolchain=${XDG_CACHE_HOME:-$HOME/.cache}/micromach/rust-$rust
if [ ! -d "$toolchain/lib/rustlib/src" ]; then
  conda_create "$toolchain" rust{,-src,-std-wasm32-unknown-unknown,-std-aarch64-unknown-linux-gnu}=$rust
fi

built=${CARGO_TARGET_DIR:-target}
pinned=crates/micromach-lockstep/hashes.txt
steps=10000
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Builds into $built/cross/TARGET/release.
cross_build() {
  RUSTC=$toolchain/bin/rustc cargo build --quiet --release --target-dir "$built/cross" "$@"
}
