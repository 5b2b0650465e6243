name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    uses: ./.github/workflows/test.yml

  version:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - name: The tag names the version of the crates
        run: test "v$(cargo pkgid --package hookctl | sed 's/.*[#@]//')" = "$GITHUB_REF_NAME"

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
          - { os: windows-11-arm, target: aarch64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      RUSTUP_TOOLCHAIN: 1.95-${{ matrix.target }}
      # `hookctl new` points the crates that it writes here.
      HOOKCTL_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo xtask dist --url "$HOOKCTL_REPOSITORY/releases/download/$GITHUB_REF_NAME"
      - if: runner.os != 'Windows'
        run: sh dist/install.sh --from dist --to "$RUNNER_TEMP/bin"
      - if: runner.os == 'Windows'
        shell: powershell
        run: dist/install.ps1 -From dist -To "$env:RUNNER_TEMP/bin"
      - name: The installed programs guard a project
        run: |
          cd "$RUNNER_TEMP"
          git init project
          PATH="$PWD/bin:$PATH" bin/hookctl init project
          bin/hookctl init --vendor project
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: |
            dist/hookctl-${{ matrix.target }}.tar.gz*
            dist/install.*
          if-no-files-found: error

  publish:
    needs: [test, version, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: built
      - name: Gather the archives, with one copy of the installers
        run: |
          mkdir release
          cp built/*/*.tar.gz* built/x86_64-unknown-linux-gnu/install.* release
          cd release
          sha256sum --check ./*.sha256
      - run: gh release create "$GITHUB_REF_NAME" release/* --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
