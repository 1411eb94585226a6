#!/usr/bin/env bash
# Sourced by the scripts beside it: strict mode, the repository as working directory, and installing.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Installs those of the named Debian packages that are missing.
apt_install() {
  local package missing=() as_root=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  # `apt-get update` does not wait for its lock, and two parts may run at once.
  flock --close .ci "${as_root[@]}" apt-get -qq -o DPkg::Lock::Timeout=600 update
  flock --close .ci "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq -y -o DPkg::Lock::Timeout=600 install --no-install-recommends "${missing[@]}" >/dev/null
}

# conda_create PREFIX PACKAGE...: installs packages of conda-forge in a folder of their own.
conda_create() {
  command -v micromamba >/dev/null || { echo "$0 needs micromamba, to install ${*:2}" >&2 && exit 1; }
  micromamba create --quiet --yes --prefix "$1" --channel conda-forge "${@:2}"
}

# Puts .NET 8 on the path. The first call installs it in the user's cache.
use_dotnet() {
  local sdk=${XDG_CACHE_HOME:-$HOME/.cache}/micromach/dotnet-8
  if [ ! -x "$sdk/lib/dotnet/dotnet" ]; then
    conda_create "$sdk" dotnet-sdk=8
  fi
  export PATH=$sdk/lib/dotnet:$PATH DOTNET_ROOT=$sdk/lib/dotnet DOTNET_NOLOGO=1 DOTNET_CLI_TELEMETRY_OPTOUT=1
  export DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1
}

# Sets MICROMACH, unless it is set, to the command that `.ci/test` builds. A release of it would take minutes.
use_tested_command() {
  [ -n "${MICROMACH:-}" ] || cargo test --quiet --workspace --test cli --no-run
  export MICROMACH=${MICROMACH:-${CARGO_TARGET_DIR:-target}/debug/micromach}
}

# Prints the fenced blocks in one language of a Markdown page.
code_blocks() {
  awk -v opening='```'"$1" '/^```/ { inside = $0 == opening; next } inside' "$2"
}
