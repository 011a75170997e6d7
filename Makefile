# Every target needs only Python 3.11 or later, and sets up its own environment in .venv.

PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: verify test docs lint

verify: $(READY)
	$(BIN)/cardproof verify war kings linger-longer rote-neun thousand

# The tests start many processes, and where Python may not save bytecode each would compile the package.
test: $(READY)
	$(BIN)/python -m compileall -q verifier
	$(BIN)/pytest -n 2

docs: $(READY)
	$(BIN)/sphinx-build -W --keep-going -j 2 -b html -d docs/_build/doctrees docs docs/_build/html

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=...")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

$(READY): pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@
