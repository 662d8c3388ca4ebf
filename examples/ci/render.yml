# Copy this to .github/workflows/render.yml, and test_render.py to tests/.
name: render

on: [push, pull_request]

permissions:
  contents: read

jobs:
  render:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    env:
      GALLIUM_DRIVER: llvmpipe # Mesa's software driver
    steps:
      - uses: actions/checkout@v5

      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"

      - name: Install Mesa on Linux
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y libegl1 libgl1 libgl1-mesa-dri libfontconfig1

      - name: Install Mesa on Windows
        if: runner.os == 'Windows'
        uses: ssciwr/setup-mesa-dist-win@v3

      # It lists stereoview, as a wheel's path or a git URL.
      - run: python -m pip install -r requirements.txt pytest

      # Fails, with the cause, if nothing can be drawn.
      - run: stereoview doctor

      - run: python -m pytest tests/test_render.py
