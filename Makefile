# Every target needs only Python 3.11 or later, and installs what it needs in .venv.

PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable
# Each stands for an installation, and holds the one before it.
PACKAGE := .venv/.package
MANUAL := .venv/.manual
READY := .venv/.ready

.PHONY: verify test docs manual lint
# Two installations at once would spoil each other.
.NOTPARALLEL:

verify: $(PACKAGE)
	$(BIN)/cardproof verify war kings linger-longer rote-neun thousand

# The tests start many processes, and where Python may not save bytecode each would compile the package.
test: $(READY)
	$(BIN)/python -m compileall -q verifier
	$(BIN)/pytest -n 2 --dist worksteal

docs: $(MANUAL)
	$(BIN)/sphinx-build -W --keep-going -j 2 -b html -d docs/_build/doctrees docs docs/_build/html

# The manual with a single rulebook and no search for proofs: enough to find a broken page or link.
manual: $(MANUAL)
	$(BIN)/sphinx-build -W --keep-going -q -t quick -b html -d docs/_build/quick/doctrees docs docs/_build/quick/html

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=...")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

$(PACKAGE): pyproject.toml | $(BIN)/python
	$(INSTALL) .
	touch $@

$(MANUAL): pyproject.toml | $(BIN)/python
	$(INSTALL) '.[manual]'
	touch $(PACKAGE) $@

$(READY): pyproject.toml | $(BIN)/python
	$(INSTALL) '.[dev]'
	touch $(PACKAGE) $(MANUAL) $@
