PYTHON ?= python3
BIN = .venv/bin
SETUP = PYTHON=$(PYTHON) scripts/setup.sh
AS_ROOT = $(if $(filter 0,$(shell id -u)),,sudo --preserve-env=STEREOVIEW_MONADO)

.PHONY: demo test test-rigs test-vr lint bench docs

demo:
	@$(SETUP) run
	@$(BIN)/stereoview demo

test:
	@$(SETUP) test
	$(BIN)/python -m pytest -m "not rig and not vr"

test-rigs:
	@$(SETUP) rigs
	$(BIN)/python -m pytest -m rig

# The first run builds a Debian tree with Monado in the user's cache. It needs root.
test-vr:
	@$(SETUP) vr
	$(AS_ROOT) $(BIN)/python -B tests/rigs/chroot.py $(BIN)/python -m pytest -m vr tests/headset

lint:
	@$(SETUP) test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench:
	@$(SETUP) bench
	$(BIN)/python benchmarks/drawing.py

# Rewrites the generated references and the pictures.
docs:
	@$(SETUP) run
	$(BIN)/python scripts/write_docs.py
