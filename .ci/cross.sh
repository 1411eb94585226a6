#!/usr/bin/env bash
# Sourced by `platforms` and `windows`: a compiler for other platforms, and the checks that both make.
# shellcheck source=.ci/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# The oldest Rust that the core and the C ABI promise to build on, from conda-forge.
rust=1.93.1
toolchain=${XDG_CACHE_HOME:-$HOME/.cache}/micromach/rust-$rust
if [ ! -d "$toolchain/lib/rustlib/src" ]; then
  command -v micromamba >/dev/null || { echo "$0 needs micromamba, to install Rust $rust" >&2 && exit 1; }
  micromamba create --quiet --yes --prefix "$toolchain" --channel conda-forge \
    rust{,-src,-std-wasm32-unknown-unknown,-std-aarch64-unknown-linux-gnu}=$rust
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

# Each platform is a function that takes the arguments of `lockstep`.
native_debug() { "$built/debug/lockstep" "$@"; }

# check_platforms PLATFORM...
check_platforms() {
  local platform run=0 left=$steps legs=$#
  for platform in "$@"; do
    # A file for each run, or a platform that is named twice would go on from its own saves.
    run=$((run + 1))
    "$platform" "$steps" "$scratch/saves$run" | diff -u "$pinned" -
    cmp "$scratch/saves1" "$scratch/saves$run"
    echo "$platform reaches the pinned hashes, with the same fingerprints and saves"
  done
  for platform in "$@"; do
    "$platform" $((left / legs)) "$scratch/baton" >"$scratch/hashes"
    left=$((left - left / legs)) legs=$((legs - 1))
  done
  diff -u "$pinned" "$scratch/hashes"
  echo "So does a run whose saves are handed on through: $*"
}
