name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    # The tests are written against this release's drivers.
    container: rust:1.95-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: rustup component add clippy rustfmt
      - run: .ci/run
      - run: cargo xtask check-macos
      - run: cargo xtask check-phones
      - run: git config --global --add safe.directory '*' && cargo xtask check-install

  # These machines have no GPU, so they build everything and run what needs none.
  others:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - run: cargo test --package rhi-root --package rhi-abi
      - run: cargo xtask dist --debug
      - run: cargo run -- triangle --backend null --headless
