#!/usr/bin/env bash
# Sourced by what builds or checks other platforms' libraries on Linux. Each function installs its tools on first use.
# shellcheck source=release/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
[ "$(uname -sm)" = "Linux x86_64" ] || fail "$0 runs only on x86-64 Linux"

# from_conda NAME PACKAGE...: installs these in $cache/NAME, unless that has been done.
from_conda() {
  [ ! -e "$cache/$1/installed" ] || return 0
  needs micromamba
  rm -rf "${cache:?}/$1"
  micromamba create --quiet --yes --prefix "$cache/$1" --channel conda-forge "${@:2}"
  touch "$cache/$1/installed"
}

# The oldest Rust that builds gdext. `llvm` is the folder of its tools for reading binaries.
use_rust() {
  from_conda rust-1.94.0 rust{,-src}=1.94.0 \
    rust-std-{aarch64-unknown-linux-gnu,{x86_64,aarch64}-apple-darwin,aarch64-apple-ios,wasm32-unknown-unknown}=1.94.0
  export RUSTC=$cache/rust-1.94.0/bin/rustc
  # shellcheck disable=SC2034 # The scripts use it.
  llvm=$cache/rust-1.94.0/lib/rustlib/x86_64-unknown-linux-gnu/bin
}

# Runs a command with Apple's linker and its kin in the variables that `seal` reads.
with_apple_tools() {
  from_conda cctools-1030 cctools_osx-arm64=1030.6.3 ld64_osx-arm64=956.6
  local tools=$cache/cctools-1030/bin/arm64-apple-darwin20.0.0
  AR=$tools-ar LD=$tools-ld LIPO=$tools-lipo OTOOL=$tools-otool "$@"
}

# Of the versions at hand, this is the nearest to Unity's, and the strictest about newer features of WebAssembly.
with_emscripten() {
  from_conda emscripten-3.1.58 emscripten=3.1.58
  micromamba run --prefix "$cache/emscripten-3.1.58" "$@"
}
