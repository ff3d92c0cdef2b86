PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
REAL := .real
REAL_PACKAGES := @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 tsx@4 @microsoft/sarif-multitool-ts@5.7.0
SCANNERS := $(REAL)/scanners
# Older releases of pip cannot resolve these three on their own.
SEMGREP := semgrep==1.189.0 $(patsubst %,opentelemetry-instrumentation-%==0.66b2,logging requests threading)
APT_PRIVATE = -qq -o Dir::Etc::SourceList="$$PWD/sources.list" -o Dir::Etc::SourceParts="$$PWD/none" -o Dir::State::Lists="$$PWD/lists" -o Dir::Cache="$$PWD" -o Acquire::Languages=none -o APT::Sandbox::User="$$(id -un)"

.PHONY: bench demo demo-prose docs fuzz test test-real lint constraints

demo: $(VENV)/installed
	@$(BIN)/rulerent demo

demo-prose: $(VENV)/installed-local
	@$(BIN)/rulerent demo --prose --yes

test: $(VENV)/installed-dev
	$(BIN)/pytest -q -n auto --ignore=tests/real

test-real: $(VENV)/installed-dev $(VENV)/installed-local $(REAL)/installed $(SCANNERS)/installed
	@command -v jq >/dev/null || { apt-get update -qq && apt-get install -y -qq jq; } || { echo "Install jq first." >&2; exit 1; }
	@command -v bwrap >/dev/null || [ "$$(uname)" != Linux ] || { apt-get update -qq && apt-get install -y -qq bubblewrap; } || { echo "Install bubblewrap first." >&2; exit 1; }
	@command -v chromium >/dev/null || { apt-get update -qq && apt-get install -y -qq chromium; } || { echo "Install Chromium first." >&2; exit 1; }
	HF_HOME="$${HF_HOME:-$(CURDIR)/$(REAL)/models}" RULERENT_REAL_PREFIX="$(CURDIR)/$(REAL)" $(BIN)/pytest -q -n 2 tests/real

# TOPICS="hooks cache" chooses some.
bench: $(VENV)/installed-dev $(SCANNERS)/installed
	RULERENT_REAL_PREFIX="$(CURDIR)/$(REAL)" $(BIN)/python -m benchmarks.speed $(TOPICS)

# Two minutes for each parser. TARGETS chooses some.
fuzz: $(VENV)/installed-dev
	$(BIN)/pip install -q --disable-pip-version-check -c constraints.txt -e '.[fuzz]'
	$(BIN)/python -m fuzz $(TARGETS)

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict src
	$(BIN)/lint-imports

docs: $(VENV)/installed
	$(BIN)/python docs/generate.py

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

# Each comes from PATH if it is there. Debian has gitleaks from trixie on; the system's own sources are left alone.
$(SCANNERS)/installed: Makefile
	mkdir -p $(SCANNERS)/bin $(SCANNERS)/apt/lists/partial $(SCANNERS)/apt/none
	command -v semgrep >/dev/null || { $(PYTHON) -m venv $(SCANNERS)/semgrep \
	  && $(SCANNERS)/semgrep/bin/pip install -q --no-compile --disable-pip-version-check $(SEMGREP) \
	  && ln -sf ../semgrep/bin/semgrep $(SCANNERS)/bin/; }
	command -v gitleaks >/dev/null || ( cd $(SCANNERS)/apt \
	  && apt-get indextargets --no-release-info --format '$$(REPO_URI)' | grep -m1 '/debian/$$' \
	     | sed 's|.*|deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] & trixie main|' > sources.list \
	  && apt-get $(APT_PRIVATE) update && apt-get $(APT_PRIVATE) download gitleaks \
	  && dpkg -x gitleaks_*.deb . && cp usr/bin/gitleaks ../bin/ ) || { echo "Install gitleaks first." >&2; exit 1; }
	@touch $@
