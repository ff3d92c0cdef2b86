PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
REAL := .real
REAL_PACKAGES := @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 tsx@4

.PHONY: demo test test-real lint constraints

demo: $(VENV)/installed
	@$(BIN)/rulerent demo

test: $(VENV)/installed-dev
	$(BIN)/pytest -q -n auto --ignore=tests/real

test-real: $(VENV)/installed-dev $(REAL)/installed
	@command -v jq >/dev/null || { apt-get update -qq && apt-get install -y -qq jq; } || { echo "Install jq first." >&2; exit 1; }
	RULERENT_REAL_PREFIX="$(CURDIR)/$(REAL)" $(BIN)/pytest -q -n 2 tests/real

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict src
	$(BIN)/lint-imports

# Pins the newest releases that pyproject.toml allows.
constraints:
	$(PYTHON) -m venv --clear $(VENV)
	$(BIN)/pip install -q -e '.[dev]'
	$(BIN)/pip freeze --exclude-editable > constraints.txt

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q --disable-pip-version-check -c constraints.txt -e .
	@touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(BIN)/pip install -q --disable-pip-version-check -c constraints.txt -e '.[dev]'
	@touch $@

$(REAL)/installed: Makefile
	npm install --prefix $(REAL) --ignore-scripts --no-package-lock --no-audit --no-fund $(REAL_PACKAGES)
	@touch $@
