PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint types

demo: .venv/demo.stamp
	$(BIN)/lexent demo

test: .venv/test.stamp lint types
	$(BIN)/pytest

lint:
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports

# The repository root is the package, so mypy needs a link with the package's name.
types:
	mkdir -p .venv/typed && ln -sfn ../.. .venv/typed/lexent
	cd .venv/typed && ../bin/mypy --config-file ../../pyproject.toml -p lexent
