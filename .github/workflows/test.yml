name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:
  # An advisory can come out while nobody pushes.
  schedule:
    - cron: "17 5 * * 1"

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      # The oldest Rust that the crates promise.
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v7
        with:
          # .ci/semver compares with a released commit.
          fetch-depth: 0
      - uses: actions/setup-node@v7
        with:
          node-version: 22
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      # For gofmt and the shells that the tests compare with, and for the standard libraries that .ci/cross checks against.
      - if: runner.os != 'Windows'
        uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt
      - if: runner.os == 'Linux'
        run: .ci/run
      - if: runner.os != 'Linux'
        run: cargo clippy --workspace --all-targets --locked -- -D warnings
      - if: runner.os != 'Linux'
        run: cargo test --workspace --locked

  audit:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - run: cargo install --locked cargo-audit
      - run: cargo audit
