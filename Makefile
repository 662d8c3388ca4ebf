PYTHON ?= python3
BIN = .venv/bin
SETUP = PYTHON=$(PYTHON) scripts/setup.sh

.PHONY: demo test test-rigs lint bench docs

demo:
	@$(SETUP) run
	@$(BIN)/stereoview demo

test:
	@$(SETUP) test
	$(BIN)/python -m pytest -m "not rig"

test-rigs:
	@$(SETUP) rigs
	$(BIN)/python -m pytest -m rig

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
