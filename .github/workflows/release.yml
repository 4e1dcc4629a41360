name: Release archives

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  archive:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    env:
      # The oldest that Cargo.toml allows.
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install Rust
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - name: Build the archives
        run: |
          python packaging/release.py --output archives
          python packaging/release.py --output archives --onnx-runtime
      - name: Generate a shot with each, in an empty folder
        run: |
          for archive in "$PWD"/archives/*; do
            cd "$(mktemp -d)"
            python -c 'import shutil, sys; shutil.unpack_archive(sys.argv[1])' "$archive"
            mv kinegraph-* unpacked
            unpacked/bin/kinegraph generate "walk forward" "jump" "wave" -o shot.glb
            unpacked/bin/kinegraph inspect shot.glb
          done
      - uses: actions/upload-artifact@v6
        with:
          name: kinegraph-${{ matrix.os }}
          path: archives/*
          if-no-files-found: error
          compression-level: 0
