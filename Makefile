PYTHON ?= python3
CORES ?= 8
BIN := .venv/bin

.PHONY: study quick test test-slow test-slurm test-conda test-spark lint pins

study: .venv/run
	$(BIN)/snakemake --cores $(CORES)

quick: .venv/run
	$(BIN)/snakemake --cores $(CORES) --configfile config/quick.yaml

test: .venv/dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

test-slow: .venv/dev
	$(BIN)/pytest -m slow

test-slurm: .venv/dev
	$(BIN)/fairstudy stage quick
	$(BIN)/pip wheel --quiet --no-deps --wheel-dir .venv/wheel .
	tests/slurm.sh $(BIN)/pytest -m slurm

test-conda: .venv/dev
	$(BIN)/pytest -m conda

test-spark: .venv/dev
	$(BIN)/pip install --quiet --constraint envs/requirements-dev.txt --editable ".[spark]"
	$(BIN)/pytest -m spark -s

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/snakemake --lint

# Needs uv.
pins:
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --output-file envs/requirements.txt
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --extra dev --constraint envs/requirements.txt \
		--output-file envs/requirements-dev.txt
	sed -i.old '/^      - /d' envs/jobs.yaml && rm envs/jobs.yaml.old
	sed 's/.*/      - "&"/' envs/requirements.txt >> envs/jobs.yaml

.venv/run: pyproject.toml envs/requirements.txt
	"$(PYTHON)" -c "import sys; sys.exit(sys.version_info < (3, 11) and 'Python 3.11 or later is needed.')"
	"$(PYTHON)" -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement envs/requirements.txt --editable .
	touch $@

.venv/dev: .venv/run envs/requirements-dev.txt
	$(BIN)/python -m pip install --quiet --requirement envs/requirements-dev.txt
	touch $@
