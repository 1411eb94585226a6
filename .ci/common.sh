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

# Prints the fenced blocks in one language of a Markdown page.
code_blocks() {
  awk -v opening='```'"$1" '/^```/ { inside = $0 == opening; next } inside' "$2"
}
