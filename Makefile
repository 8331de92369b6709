PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
READY := .venv/ready

.PHONY: demo test lint trials bench

# A sample fight with its odds, then the shared table with a throwaway party.
demo: $(READY)
	@$(BIN)/python examples/sample_fight.py
	$(BIN)/dwindle serve --demo

test: $(READY)-dev
	$(BIN)/pytest -n auto

lint: $(READY)-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Kills, rival writers, limits under caps, and installs from a wheel and from git.
trials: $(READY)-dev
	$(BIN)/pytest -m trial

bench: $(READY)-dev
	$(BIN)/python -m bench

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	@$(BIN)/python -c "open('$@', 'w')"

$(READY)-dev: $(READY)
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	@$(BIN)/python -c "open('$@', 'w')"
