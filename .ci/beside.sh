#!/usr/bin/env bash
# Sourced by the checks of each way to link: it must work beside another Rust static library.
beside_sources=$(cd "$(dirname "${BASH_SOURCE[0]}")/../bindings/cpp/tests" && pwd)

# make_neighbours FOLDER KIND...: builds that library there. It is `plain`, has an `allocator` of its own, or has that
# and `lto`. Cargo's static library cannot be linked with the last, so that one shows whether ours has been sealed.
make_neighbours() {
  local kind
  local -A flags=([plain]="" [allocator]="--cfg own_allocator" [lto]="--cfg own_allocator -C lto=fat")
  neighbours=$1
  mkdir -p "$neighbours"
  for kind in "${@:2}"; do
    # shellcheck disable=SC2086 # The flags are several words.
    rustc --edition 2024 --crate-type staticlib ${flags[$kind]} "$beside_sources/neighbour.rs" -o "$neighbours/$kind.a"
  done
}

# works_beside FLAG...: a game that is built with these flags runs with each of those, linked before it or after.
works_beside() {
  local neighbour game=$neighbours/game
  for neighbour in "$neighbours"/*.a; do
    cc "$beside_sources/beside.c" "$neighbour" "$@" -lm -lpthread -ldl -o "$game"
    "$game"
    cc "$beside_sources/beside.c" "$@" "$neighbour" -lm -lpthread -ldl -o "$game"
    "$game"
  done
}
