PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
READY := .venv/ready

.PHONY: all setup test lint docs

all: $(READY)
	@$(BIN)/firstrate run --cores $(CORES)

setup: $(READY)

test: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/snakemake --lint

# The config reference and the schema.
docs: $(READY)
	$(BIN)/python -m firstrate.experiment.config_reference

$(READY): envs/requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "firstrate needs Python 3.11 or newer: make PYTHON=python3.11")'
	@echo "Installing the pinned packages into .venv"
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement envs/requirements.txt --editable .
	@touch $@
