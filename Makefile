PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
REAL := .real
REAL_PACKAGES := @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 tsx@4 @microsoft/sarif-multitool-ts@5.7.0

.PHONY: bench demo demo-prose test test-real lint constraints

demo: $(VENV)/installed
	@$(BIN)/rulerent demo

demo-prose: $(VENV)/installed-local
	@$(BIN)/rulerent demo --prose --yes

test: $(VENV)/installed-dev
	$(BIN)/pytest -q -n auto --ignore=tests/real

test-real: $(VENV)/installed-dev $(VENV)/installed-local $(REAL)/installed
	@command -v jq >/dev/null || { apt-get update -qq && apt-get install -y -qq jq; } || { echo "Install jq first." >&2; exit 1; }
	@command -v chromium >/dev/null || { apt-get update -qq && apt-get install -y -qq chromium; } || { echo "Install Chromium first." >&2; exit 1; }
	HF_HOME="$${HF_HOME:-$(CURDIR)/$(REAL)/models}" RULERENT_REAL_PREFIX="$(CURDIR)/$(REAL)" $(BIN)/pytest -q -n 2 tests/real

# Needs gitleaks, which `make test-real` installs. TOPICS="hooks cache" chooses some.
bench: $(VENV)/installed-dev
	RULERENT_REAL_PREFIX="$(CURDIR)/$(REAL)" $(BIN)/python -m benchmarks.speed $(TOPICS)

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict src
	$(BIN)/lint-imports

# Pins the newest releases that pyproject.toml allows.
constraints:
	$(PYTHON) -m venv --clear $(VENV)
	$(BIN)/pip install -q -e '.[dev,local]'
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q --disable-pip-version-check -c constraints.txt -e .
	@touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(BIN)/pip install -q --disable-pip-version-check -c constraints.txt -e '.[dev]'
	@touch $@

$(VENV)/installed-local: $(VENV)/installed
	$(BIN)/pip install -q --disable-pip-version-check -c constraints.txt -e '.[local]'
	@touch $@

$(REAL)/installed: Makefile
	npm install --prefix $(REAL) --ignore-scripts --no-package-lock --no-audit --no-fund $(REAL_PACKAGES)
	@command -v actionlint >/dev/null || ! command -v micromamba >/dev/null || micromamba create -qy -p "$(CURDIR)/$(REAL)/actionlint" -c conda-forge actionlint shellcheck
	@touch $@
