PYTHON ?= python3
BIN = .venv/bin
LOWEST = .venv-lowest
SETUP = PYTHON=$(PYTHON) scripts/setup.sh
AS_ROOT = $(if $(filter 0,$(shell id -u)),,sudo --preserve-env=STEREOVIEW_MONADO)
PARALLEL = --numprocesses logical --maxprocesses 8 --dist worksteal

.PHONY: demo test test-long test-rigs test-vr test-lowest lint lock dist bench docs site

demo:
	@$(SETUP) run
	@$(BIN)/stereoview demo

test:
	@$(SETUP) test
	$(BIN)/python -m pytest $(PARALLEL) -m "not long and not rig and not vr"

test-long:
	@$(SETUP) test
	$(BIN)/python -m pytest $(PARALLEL) -m "long and not rig and not vr"

test-rigs:
	@$(SETUP) rigs
	$(BIN)/python -m pytest -m rig

# The first run builds a Debian tree with Monado in the user's cache. It needs root.
test-vr:
	@$(SETUP) vr
	$(AS_ROOT) $(BIN)/python -B tests/rigs/chroot.py $(BIN)/python -m pytest -m vr tests/headset

# The oldest release of each library that pyproject.toml allows. Run it with Python 3.11.
test-lowest:
	@$(SETUP) dev
	$(BIN)/uv venv --clear --python $(PYTHON) $(LOWEST)
	$(BIN)/uv pip install --python $(LOWEST) --resolution lowest-direct --editable ".[test]"
	NUMBA_CACHE_DIR=$(CURDIR)/$(LOWEST)/kernels \
		$(LOWEST)/bin/python -m pytest $(PARALLEL) -m "not rig and not vr"

lint:
	@$(SETUP) dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Follows pyproject.toml. `make lock UPGRADE=1` also takes the newest release of everything.
lock:
	@$(SETUP) lock
	$(BIN)/uv pip compile --quiet pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-annotate --custom-compile-command "make lock" $(if $(UPGRADE),--upgrade) \
		--output-file requirements-lock.txt

dist:
	@$(SETUP) dev
	rm -rf dist
	$(BIN)/python -m build --no-isolation --quiet
	$(BIN)/twine check --strict dist/*

bench:
	@$(SETUP) bench
	$(BIN)/python benchmarks/drawing.py

# Rewrites the generated references and the pictures.
docs:
	@$(SETUP) run
	$(BIN)/python scripts/write_docs.py

site:
	@$(SETUP) dev
	$(BIN)/mkdocs build --strict
