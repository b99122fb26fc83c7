PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: demo test lint types

demo: .venv/demo.stamp
	$(BIN)/lexent demo

test: .venv/test.stamp lint types
	$(BIN)/pytest

lint: .venv/test.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports

# The repository root is the package, so mypy needs a link with the package's name.
types: .venv/test.stamp
	mkdir -p .venv/typed && ln -sfn ../.. .venv/typed/lexent
	cd .venv/typed && ../bin/mypy --config-file ../../pyproject.toml -p lexent

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/demo.stamp: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing lexent and its model judge into .venv. This takes a minute or two."
	$(INSTALL) ".[judge]"
	@touch $@

.venv/test.stamp: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing lexent, all its extras and the test tools into .venv. This takes a few minutes."
	$(INSTALL) ".[all,dev]"
	@touch $@ .venv/demo.stamp
