# Needs Python 3.11 or newer. Everything is installed into .venv, at the versions in constraints.txt.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: book test slow lint bench clean

book: .venv/has-book  ## the site, in _build/html
	$(BIN)/sidlib book

# Each test process gets one thread, since the processes already fill the cores.
test: .venv/has-dev
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --dist worksteal

slow: book .venv/has-dev  ## the browser, fresh installs and hour-long audio; needs Chromium
	$(BIN)/pytest -q -m slow --durations 5

lint: .venv/has-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

bench: .venv/has-dev  ## rewrites the figures on the performance page
	$(BIN)/python -m benchmarks

clean:
	rm -rf _build dist

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c constraints.txt -e ".[$*]"
	touch $@
