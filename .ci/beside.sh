#!/usr/bin/env bash
# Sourced by the checks of each way to link: it must work beside another Rust static library.
beside_sources=$(cd "$(dirname "${BASH_SOURCE[0]}")/../bindings/cpp/tests" && pwd)

# make_neighbours FOLDER: builds that library there, with and without LTO, and with an allocator of its own.
make_neighbours() {
  local build=(rustc --edition 2024 --crate-type staticlib "$beside_sources/neighbour.rs")
  neighbours=$1
  mkdir -p "$neighbours"
  "${build[@]}" -o "$neighbours/plain.a"
  "${build[@]}" --cfg own_allocator -o "$neighbours/allocator.a"
  "${build[@]}" --cfg own_allocator -C lto=fat -o "$neighbours/lto.a"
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
