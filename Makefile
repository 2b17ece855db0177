PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test bench format

demo: $(VENV)/.installed
	$(BIN)/lineagec build examples/retail

test: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/pytest -n auto

bench: $(VENV)/.installed-dev
	$(BIN)/python -m tests.benchmarks.build compact 100000
	$(BIN)/python -m tests.benchmarks.build compact 100000 --default-targets
	$(BIN)/python -m tests.benchmarks.build explicit 100000
	$(BIN)/python -m tests.benchmarks.build grammar 100000
	$(BIN)/python -m tests.benchmarks.sql 2000
	$(BIN)/python -m tests.benchmarks.limits
	$(BIN)/python -m tests.benchmarks.scaling
	$(BIN)/python -m tests.benchmarks.members
	$(BIN)/python -m tests.benchmarks.routines
	$(BIN)/python -m tests.benchmarks.editor

format: $(VENV)/.installed-dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ $(VENV)/.installed
