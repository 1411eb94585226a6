#!/usr/bin/env bash
# Sourced by the scripts beside it: reads libraries' headers. It uses only `od`, as Git's bash has no binutils.

# bytes FILE OFFSET COUNT prints them in hexadecimal, or nothing past the file's end.
bytes() {
  od -A n -v -j "$2" -N "$3" -t x1 "$1" 2>/dev/null | tr -d ' \n'
}

# number FILE OFFSET COUNT, with the lowest byte first.
number() {
  local rest reversed=
  for ((rest = $3 - 1; rest >= 0; rest--)); do reversed+=$(bytes "$1" $(($2 + rest)) 1); done
  echo $((16#0$reversed))
}

# text FILE OFFSET COUNT, without padding.
text() {
  printf '%b' "$(bytes "$@" | sed 's/../\\x&/g; s/\\x[02]0//g')"
}

# Prints the offset and the name of an archive's first object, which follows its tables of symbols and names.
first_object() {
  local at=8 name size name_size
  while name=$(text "$1" $at 16) size=$(text "$1" $((at + 48)) 10) && [[ $size =~ ^[0-9]+$ ]]; do
    at=$((at + 60)) name_size=0
    # Apple's archives have the name at the start of the member.
    if [[ $name =~ ^#1/([0-9]+)$ ]]; then
      name_size=${BASH_REMATCH[1]}
      name=$(text "$1" $at "$name_size")
    fi
    case $name in
      / | // | /SYM64/ | __.SYMDEF*) at=$((at + size + size % 2)) ;;
      *) echo "$((at + name_size)) ${name%/}" && return ;;
    esac
  done
}

# processor_of FILE OFFSET, where the file's format has its number for the processor.
processor_of() {
  case $(bytes "$1" "$2" 4) in
    3e00* | 6486* | 07000001 | 01000007) echo x86_64 ;;
    b700* | 64aa* | 0c000001 | 0100000c) echo arm64 ;;
    0300* | 4c01*) echo x86 ;;
    2800*) echo armv7 ;;
    *) echo unknown ;;
  esac
}

# Prints a library's format and processor, such as `elf arm64`.
describe() {
  local at
  case $(bytes "$1" 0 8) in
    7f454c46*) echo "elf $(processor_of "$1" 18)" ;;
    4d5a*) echo "dll $(processor_of "$1" $(($(number "$1" 60 4) + 4)))" ;;
    cffaedfe*) echo "dylib $(processor_of "$1" 4)" ;;
    cafebabe00000001) echo "dylib $(processor_of "$1" 8)" ;;
    cafebabe00000002) echo "dylib universal" ;;
    213c617263683e0a)
      read -r at _ <<<"$(first_object "$1")"
      case $(bytes "$1" "${at:-0}" 4) in
        cffaedfe) echo "archive $(processor_of "$1" $((at + 4)))" ;;
        0061736d) echo "archive wasm32" ;;
        *) echo "archive unknown" ;;
      esac
      ;;
    *) echo "unknown unknown" ;;
  esac
}

# Whether a 64-bit ELF library can be loaded where a page has 16 KB.
suits_large_pages() {
  local at left
  [ "$(number "$1" 4 1)" = 2 ] || return 1
  for ((at = $(number "$1" 32 8), left = $(number "$1" 56 2); left > 0; at += 56, left--)); do
    [ "$(number "$1" "$at" 4)" != 1 ] || [ "$(number "$1" $((at + 48)) 8)" -ge 16384 ] || return 1
  done
}
