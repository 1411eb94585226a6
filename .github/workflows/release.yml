# Builds and checks every archive. For a tag, it also drafts a release with them. See docs/releasing.md.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  libraries:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - name: The tag is the version
        if: github.ref_type == 'tag'
        run: grep -x "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: .ci/libraries libraries
      - uses: actions/upload-artifact@v5
        with:
          name: libraries
          path: libraries

  # Each system builds its own command and wheel, and runs the library that Linux has built for it.
  systems:
    needs: libraries
    strategy:
      fail-fast: false
      matrix:
        # The runners are pinned, as a newer Xcode or Visual Studio may build something else.
        include:
          - { os: ubuntu-24.04, platform: linux-x86_64, library: libmicromach.so }
          - { os: ubuntu-24.04-arm, platform: linux-arm64, library: libmicromach.so }
          - { os: macos-26, platform: macos, library: libmicromach.dylib }
          - { os: windows-2025, platform: windows-x86_64, library: libmicromach.dll.a }
    runs-on: ${{ matrix.os }}
    env:
      LIBRARIES: libraries/${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v6
        with:
          name: libraries
          path: libraries
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - name: Build the command and the wheel, and on macOS sign
        run: |
          release/tools dist
          [ "$RUNNER_OS" != macOS ] || release/sign "$LIBRARIES"/*.dylib
        env:
          APPLE_CERTIFICATE: ${{ runner.os == 'macOS' && secrets.APPLE_CERTIFICATE || '' }}
          APPLE_CERTIFICATE_PASSWORD: ${{ runner.os == 'macOS' && secrets.APPLE_CERTIFICATE_PASSWORD || '' }}
          APPLE_ID: ${{ runner.os == 'macOS' && secrets.APPLE_ID || '' }}
          APPLE_TEAM_ID: ${{ runner.os == 'macOS' && secrets.APPLE_TEAM_ID || '' }}
          APPLE_APP_PASSWORD: ${{ runner.os == 'macOS' && secrets.APPLE_APP_PASSWORD || '' }}
      - name: The library reaches the pinned hashes
        run: |
          gcc -std=c99 -Iinclude crates/micromach-lockstep/lockstep.c "$LIBRARIES/${{ matrix.library }}" -o lockstep
          PATH="$PWD/$LIBRARIES:$PATH" LD_LIBRARY_PATH="$LIBRARIES" DYLD_LIBRARY_PATH="$LIBRARIES" ./lockstep
      - name: The command plays a game
        run: |
          "target/$(rustc --print host-tuple)/release/micromach" run examples/tower_defence.mm --steps 500 --hash \
            > "dist/${{ matrix.platform }}.hash"
      # The runner has that runtime, so running them does not show it.
      - name: The command and the DLL for MSVC need no Visual C++ runtime
        if: runner.os == 'Windows'
        run: |
          objdump -p target/x86_64-pc-windows-msvc/release/micromach.exe target/release/micromach.dll > headers
          grep 'DLL Name' headers
          if grep -i 'DLL Name: vcruntime' headers; then exit 1; fi
      - uses: actions/upload-artifact@v5
        with:
          name: archives-${{ matrix.platform }}
          path: dist
      - if: runner.os == 'macOS'
        uses: actions/upload-artifact@v5
        with:
          name: signed
          path: libraries/macos

  collect:
    needs: systems
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v6
        with:
          name: libraries
          path: libraries
      - uses: actions/download-artifact@v6
        with:
          name: signed
          path: libraries/macos
      - uses: actions/download-artifact@v6
        with:
          pattern: archives-*
          path: dist
          merge-multiple: true
      - name: Every system's command played the same game
        run: test "$(sort -u dist/*.hash | wc -l)" = 1 && rm dist/*.hash
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: release/pack libraries dist
      - run: cd dist && sha256sum micromach-* > SHA256SUMS
      - uses: actions/upload-artifact@v5
        with:
          name: release
          path: dist
      - if: github.ref_type == 'tag'
        run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
