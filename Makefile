PYTHON ?= python3
DEALS ?= 100000
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
# Three of the scripts only serve the others.
BENCHMARKS := $(filter-out %/measuring.py %/peers.py %/write_floor.py,$(sort $(wildcard benchmarks/*.py)))

.PHONY: all test lint bench dist library lock clean help

all: .venv/.run ## Build every table and report into outputs/
	$(BIN)/dealprints build

test: .venv/.dev ## Run the tests
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/.dev ## Run ruff, mypy and the import rule
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev ## Run every benchmark, each beside its peer
	@status=0; for benchmark in $(BENCHMARKS); do \
		printf '\n## %s\n\n' $$benchmark; $(BIN)/python $$benchmark || status=1; \
	done; exit $$status

dist: all .venv/.dev ## Gather a release in dist/: tables, CSV, the report, the wheel and checksums
	$(BIN)/dealprints verify
	rm -rf .venv/wheel
	$(BIN)/python -m build --wheel --no-isolation --outdir .venv/wheel
	$(BIN)/python -m dealprints.dataset.release outputs dist .venv/wheel/*.whl

library: .venv/.run ## Solve what data/solved-tricks.bin lacks of DEALS boards, here or on SCHEDULER
	$(BIN)/python -m dealprints.dataset.builder.library $(DEALS) outputs/library $(SCHEDULER)

clean: ## Remove what was built; keep inputs, archives and the files in git
	test ! -e .venv/.run || $(BIN)/python -m dealprints.dataset.clean outputs dist
	rm -rf .hypothesis .import_linter_cache .mypy_cache .pytest_cache .ruff_cache
	find benchmarks pipeline tests -name __pycache__ -prune -exec rm -rf {} +

lock: .venv/.dev ## Lock the dependencies of pyproject.toml in requirements/
	$(BIN)/uv pip compile --quiet --universal --no-header --no-annotate --python-version 3.11 \
		pyproject.toml --all-extras --group dev -o requirements/dev.txt
	$(BIN)/uv pip compile --quiet --universal --no-header --no-annotate --python-version 3.11 \
		pyproject.toml --extra tricks -c requirements/dev.txt -o requirements/run.txt

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / {printf "make %-7s %s\n", $$1, $$2}' Makefile

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit("dealprints needs Python 3.11 or later: try make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/.run: requirements/run.txt pyproject.toml | $(BIN)/python
	$(PIP) --no-deps -r requirements/run.txt
	$(PIP) --no-deps --editable .
	@echo "Compiling the kernels that enumerate, count, deal and play a suit"
	@scratch=$$(mktemp -d) && trap 'wait; rm -rf "$$scratch"' EXIT && \
	{ $(BIN)/dealprints suit AQ xx && $(BIN)/dealprints build --ranks 2 --out "$$scratch" & \
	  $(BIN)/dealprints deal s.balanced -n 1 --seed 1 && wait $$!; } > /dev/null
	@touch $@

.venv/.dev: requirements/dev.txt .venv/.run
	$(PIP) --no-deps -r requirements/dev.txt
	@touch $@
