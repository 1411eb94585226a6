# Builds the archives on each system. For a tag, it also drafts a release with them. See docs/releasing.md.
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

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # An old Ubuntu, as what it builds runs only on a glibc at least as new as its own.
        os: [ubuntu-22.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - name: The tag is the version
        if: github.ref_type == 'tag'
        run: grep -x "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: rustup toolchain install 1.95 --profile minimal --no-self-update && rustup default 1.95
      - run: release/build
      - run: target/release/micromach run examples/tower_defence.mm --steps 500 --hash > "$RUNNER_OS.hash"
      - uses: actions/upload-artifact@v4
        with:
          name: archives-${{ runner.os }}
          path: target/dist/*
          if-no-files-found: error
      - uses: actions/upload-artifact@v4
        with:
          name: hash-${{ runner.os }}
          path: "*.hash"

  collect:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - name: Every system played the same game
        working-directory: dist
        run: cmp Linux.hash macOS.hash && cmp Linux.hash Windows.hash && rm ./*.hash
      - run: release/merge dist && cd dist && sha256sum micromach-* > SHA256SUMS
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist/*
      - if: github.ref_type == 'tag'
        run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
