name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: requirements/*.txt
      # .ci/run installs the test servers with micromamba.
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: .ci/run

  # The tests that need no server, browser, peer or Linux. macos-15-intel has an older numba.
  other-systems:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest, macos-15-intel]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
          cache: pip
          cache-dependency-path: requirements/*.txt
      - name: Install
        run: |
          python -m pip install --no-deps -r requirements/run.txt
          python -m pip install --no-deps .
          python -m pip install --constraint requirements/dev.txt pytest hypothesis
      - name: Test
        run: >-
          python -m pytest --no-skips tests/test_portability.py tests/cards tests/splits
          tests/archives/test_archive.py tests/dealing/test_seeds.py tests/double_dummy/test_solver.py
      - name: Build and verify the dataset
        run: |
          dealprints build
          dealprints verify
