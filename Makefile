PYTHON ?= python3
BIN := .venv/bin
# The strict editable install links each file, which lets the type checker see flows/ and tasks/ inside the package.
# It is made again whenever a folder gains or loses a file.
FOLDERS := $(shell find src/igarape flows tasks studies -type d -not -name __pycache__)
EDITABLE := --config-settings editable_mode=strict --editable

.PHONY: demo test lint bench

demo: .venv/.installed
	$(BIN)/igarape demo

test: .venv/.dev .venv/.installed
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/.dev .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p igarape
	$(BIN)/lint-imports

bench: .venv/.installed
	$(BIN)/python benchmarks/stack.py

$(BIN)/python:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --upgrade pip

.venv/.installed: pyproject.toml setup.py $(FOLDERS) | $(BIN)/python
	$(BIN)/python -m pip install --quiet $(EDITABLE) .
	$(BIN)/python -m compileall -q build
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet $(EDITABLE) ".[dev]"
	touch $@
