PYTHON ?= python3
CORES ?= 8
BIN := .venv/bin

.PHONY: study quick test test-slow test-spark lint pins

study: .venv/run
	$(BIN)/snakemake --cores $(CORES)

quick: .venv/run
	$(BIN)/snakemake --cores $(CORES) --configfile config/quick.yaml

test: .venv/dev
	$(BIN)/pytest

test-slow: .venv/dev
	$(BIN)/pytest -m "thesis or installed"

test-spark: .venv/dev
	$(BIN)/pip install --quiet --constraint envs/requirements-dev.txt --editable ".[spark]"
	$(BIN)/pytest -m spark -s

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakemake --lint

# Needs uv.
pins:
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --output-file envs/requirements.txt
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --extra dev --constraint envs/requirements.txt \
		--output-file envs/requirements-dev.txt

.venv/run: pyproject.toml envs/requirements.txt
	$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'Python 3.11 or later is needed.')"
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement envs/requirements.txt --editable .
	touch $@

.venv/dev: .venv/run envs/requirements-dev.txt
	$(BIN)/python -m pip install --quiet --requirement envs/requirements-dev.txt
	touch $@
