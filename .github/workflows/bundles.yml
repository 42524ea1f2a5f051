name: Bundles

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
  bundle:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - if: runner.os == 'Windows'
        run: choco install nsis --no-progress
      - if: runner.os == 'macOS'
        run: brew install blast
      - run: python installer/bootstrap.py bundle

      - name: Unpack and try
        if: runner.os == 'Linux'
        run: |
          tar -xzf dist/*.tar.gz -C "$RUNNER_TEMP"
          python installer/smoke_test.py "$RUNNER_TEMP/Cellocate/cellocate"
      - name: Install, try and uninstall
        if: runner.os == 'Windows'
        run: |
          dist/*-setup.exe //S
          python installer/smoke_test.py "$LOCALAPPDATA/Programs/Cellocate/cellocate.exe" --without-blast
          "$LOCALAPPDATA/Programs/Cellocate/uninstall.exe" //S
      - name: Mount and try
        if: runner.os == 'macOS'
        run: |
          hdiutil attach dist/*.dmg -mountpoint "$RUNNER_TEMP/dmg"
          python installer/smoke_test.py "$RUNNER_TEMP/dmg/Cellocate.app/Contents/MacOS/cellocate"

      - uses: actions/upload-artifact@v4
        with:
          name: cellocate-${{ matrix.os }}
          path: |
            dist/*.tar.gz
            dist/*-setup.exe
            dist/*.dmg
