name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    name: make ${{ matrix.targets }}, Python ${{ matrix.python }}
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - { python: "3.11", targets: lint site dist }
          - { python: "3.11", targets: test test-long test-rigs }
          - { python: "3.13", targets: test test-long }
          - { python: "3.11", targets: test-lowest }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: make ${{ matrix.targets }}

  windows-and-macos:
    name: ${{ matrix.os }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Install Mesa, since the runner has only OpenGL 1.1
        if: runner.os == 'Windows'
        uses: pyvista/setup-headless-display-action@v3
        with:
          pyvista: false
      - run: python -m pip install --constraint requirements-lock.txt --editable ".[dev]"
      - run: ruff check .
      - run: mypy
      - run: stereoview doctor
      - run: python -m pytest --numprocesses logical --dist worksteal -m "not rig and not vr"
