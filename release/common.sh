#!/usr/bin/env bash
# Sourced by the scripts beside it: strict mode, where things are, and how an archive is made.
# shellcheck disable=SC2034 # The scripts use the variables.
set -euo pipefail

absolute() {
  mkdir -p "$1" && (cd "$1" && pwd)
}

fail() {
  echo "error: $1" >&2
  exit 2
}

needs() {
  local tool
  for tool in "$@"; do command -v "$tool" >/dev/null || fail "$0 needs $tool"; done
}

root=$(absolute "$(dirname "${BASH_SOURCE[0]}")/..")
target=$(absolute "${CARGO_TARGET_DIR:-$root/target}")
version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$root/Cargo.toml")
cache=$(absolute "${XDG_CACHE_HOME:-$HOME/.cache}/micromach")
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

# Each platform whose libraries Linux builds, and its name to Rust.
platforms=(
  linux-x86_64=x86_64-unknown-linux-gnu
  linux-arm64=aarch64-unknown-linux-gnu
  windows-x86_64=x86_64-pc-windows-gnu
  macos=universal-apple-darwin
  ios=aarch64-apple-ios
  android-arm64=aarch64-linux-android
  web=wasm32-unknown-emscripten
)

# archive FILE FOLDER: packs a folder of the stage as FILE. An older archive is replaced only by a whole one.
archive() {
  local name=${1##*/}
  local how=(czf "$name")
  [[ $name != *.zip ]] || how=(cf "$name" --format=zip)
  (cd "$stage" && cmake -E tar "${how[@]}" "$2" && mv "$name" "$1")
  echo "$1"
}

# The same for an installed SDK, with its manual and a host.
archive_sdk() {
  local documents=$stage/$2/share/doc/micromach
  cp "$root"/{docs/{embedding,platforms}.md,examples/c/{host.c,start.c,start.h},examples/tower_defence.mm} "$documents"
  cp "$root/bindings/cpp/README.md" "$documents/cpp.md"
  "$root/release/notices" --manifest-path "$root/crates/micromach-c/Cargo.toml" --target all >"$documents/THIRD-PARTY.txt"
  archive "$@"
}

# from_pypi NAME PIP_ARGUMENT...: installs programs in $cache/NAME, and puts them on the path.
from_pypi() {
  local folder=$cache/$1
  [ -f "$folder/pyvenv.cfg" ] || "$(command -v python3 || echo python)" -m venv "$folder"
  export PATH=$folder/bin:$folder/Scripts:$PATH
  python -m pip install --quiet --disable-pip-version-check "${@:2}"
}

# zig links for an old glibc, and for macOS.
use_zig() {
  from_pypi zig-0.17.1 cargo-zigbuild==0.24.1 ziglang==0.17.1
}
