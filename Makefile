PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
QUICK_TESTS := tests/cli tests/core tests/stored tests/tables tests/workflows/test_outputs.py

.PHONY: demo test test-lowest check benchmark

demo: .venv/installed
	$(BIN)/fusionline new weld-creep demo
	$(BIN)/fusionline optimize demo/study.toml

test: .venv/installed-dev
	$(BIN)/python -m pytest

# The quick tests, on the lowest version of each dependency that pyproject.toml allows.
test-lowest:
	$(PYTHON) -m venv .venv-lowest
	sed -n 's/^    "\(.*\)>=\(.*\)",$$/\1==\2/p' pyproject.toml > .venv-lowest/lowest.txt
	.venv-lowest/bin/python -m pip install --quiet --constraint .venv-lowest/lowest.txt --editable . pytest xlwt
	.venv-lowest/bin/python -m pytest $(QUICK_TESTS)

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/installed-peers
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/installed-peers: pyproject.toml | $(BIN)/python  # their own pins win
	$(BIN)/python -m pip install --quiet --editable ".[peers]"
	touch $@

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[$*]"
	touch $@ .venv/installed
