#!/usr/bin/env bash
# Sourced by what runs programs for Windows.

# use_wine FOLDER: makes a Windows there, in which Rust's programs run. End it with `wineserver --wait`.
use_wine() {
  export WINEPREFIX=$1/wine WINEPATH=$1 WINEDEBUG=-all
  # Rust's standard library asks this DLL for random bytes, and Wine 8 lacks it.
  x86_64-w64-mingw32-gcc -shared -o "$1/bcryptprimitives.dll" -x c - -ladvapi32 <<'C'
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID bytes, ULONG size);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T size) { return SystemFunction036(bytes, size); }
C
}
