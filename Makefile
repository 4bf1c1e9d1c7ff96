PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: all test lint bench dist lock clean help

all: .venv/.run ## Build every table and report into outputs/
	$(BIN)/dealprints build

test: .venv/.dev ## Run the tests
	$(BIN)/pytest

lint: .venv/.dev ## Run ruff, mypy and the import rule
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock: .venv/.dev ## Lock the dependencies of pyproject.toml in requirements/
	$(BIN)/uv pip compile --quiet --universal --no-header --no-annotate --python-version 3.11 \
		pyproject.toml --all-extras --group dev -o requirements/dev.txt
	$(BIN)/uv pip compile --quiet --universal --no-header --no-annotate --python-version 3.11 \
		pyproject.toml -c requirements/dev.txt -o requirements/run.txt

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / {printf "make %-6s %s\n", $$1, $$2}' Makefile

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit("dealprints needs Python 3.11 or later: try make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/.run: requirements/run.txt pyproject.toml | $(BIN)/python
	$(PIP) --no-deps -r requirements/run.txt
	$(PIP) --no-deps --editable .
	@touch $@

.venv/.dev: requirements/dev.txt .venv/.run
	$(PIP) --no-deps -r requirements/dev.txt
	@touch $@
