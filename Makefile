PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt
# In this folder the build's leftover would hide the installed metadata, by which Inspect names our task.
TIDY := rm -rf commonground.egg-info
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest --quiet
RUN := runs/study
SEED ?= 1
GAME ?= common-ground
# uv installs no bytecode, so with this set every process would compile torch and Numba from source.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-compiled test-uncompiled check compile install install-tools champion docs

# Trains four seeds of Citizen and Baron policies, and prints the verdict and the worst problems.
# The speed is given, so that it does the work behind the manual's figures on any machine.
run: install
	COMMONGROUND_SPEED=1 $(BIN)/commonground study common-ground --minutes 3.6 --seed 1 --out $(RUN)

# Trains one seed of the panel's recipe, into runs/$(GAME)/champion_$(SEED).
champion: install
	$(BIN)/commonground train $(GAME) --seed $(SEED) --resume --out runs/$(GAME)/champion_$(SEED) \
		--config agents/champions/$(subst -,_,$(GAME)).toml

# Builds the manual, with search and the API reference, into site/.
docs: install
	$(INSTALL) --editable ".[docs]" && $(TIDY)
	$(BIN)/mkdocs build --quiet

test: install-tools
	$(MAKE) --jobs 2 check compile
	$(MAKE) --jobs 2 test-compiled test-uncompiled

test-compiled: install-tools
	$(PYTEST) --numprocesses 2 --dist worksteal

# It takes the time in which the other tests wait, and holds its output back so as not to garble theirs.
test-uncompiled: install-tools
	said=$$(NUMBA_DISABLE_JIT=1 nice env $(PYTEST) -p no:cacheprovider -m "not slow" \
		tests/envs/common_ground tests/envs/tragedy 2>&1); status=$$?; printf '\n%s\n' "$$said"; exit $$status

check: install-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/mkdocs build --quiet

compile: install
	$(BIN)/python -m tests.compile

install: $(VENV)/.installed

install-tools: $(VENV)/.test-installed

# pip fetches torch, so that its settings can choose a CPU build. uv does the rest in a fraction of the time.
$(VENV)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --no-compile --no-deps --constraint constraints.txt torch uv
	$(INSTALL) --editable . && $(TIDY)
	touch $@

$(VENV)/.test-installed: $(VENV)/.installed
	$(INSTALL) --editable ".[test]" && $(TIDY)
	if command -v npm >/dev/null; then for folder in examples/node tests; do \
		npm install --prefix $$folder --no-package-lock --ignore-scripts --no-audit --no-fund || exit; done; fi
	touch $@
