# Needs Python 3.11 to 3.14. Everything is installed into .venv, at the versions in constraints.txt.
PYTHON ?= python3
BIN := .venv/bin
NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 11))'

.PHONY: book pdf lab test slow lint bench clean
.NOTPARALLEL:

book: .venv/has-book  ## the site, in _build/html
	$(BIN)/sidlib book

pdf: .venv/has-pdf  ## the site, and the whole book as _build/sidlib.pdf; needs Chromium
	$(BIN)/sidlib book --pdf

lab: .venv/has-lab  ## the chapters as notebooks in lab/, opened in JupyterLab
	$(BIN)/python -m sidlib.book.notebooks lab
	$(BIN)/jupyter-lab lab/index.ipynb

# Each test process gets one thread, since the processes already fill the cores.
test: .venv/has-dev
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --dist worksteal

slow: book .venv/has-dev  ## the browser, fresh installs and hour-long audio; needs Chromium
	$(BIN)/pytest -q -m slow --durations 5

lint: .venv/has-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

bench: .venv/has-bench  ## rewrites the figures on the performance page
	$(BIN)/python -m benchmarks

clean:
	rm -rf _build dist

# A working .venv is reused. One that this recipe makes is kept only if the install succeeds.
.venv/has-%: pyproject.toml constraints.txt
	@set -e; \
	if ! $(BIN)/python $(NEW_ENOUGH) 2>/dev/null; then \
	    if ! $(PYTHON) $(NEW_ENOUGH) 2>/dev/null; then \
	        echo "sidlib needs Python 3.11 or newer, but $(PYTHON) is $$($(PYTHON) -V 2>&1 | grep ^Python || echo missing)." >&2; \
	        echo "Name another one, as in: make $(MAKECMDGOALS) PYTHON=python3.12" >&2; \
	        exit 1; \
	    fi; \
	    trap 'test -e $@ || rm -rf .venv' EXIT; \
	    trap 'exit 1' HUP INT TERM; \
	    $(PYTHON) -m venv --clear .venv; \
	fi; \
	echo "Installing sidlib[$*] into .venv, on $$($(BIN)/python -V)"; \
	$(BIN)/python -m pip install -q -c constraints.txt -e ".[$*]"; \
	touch $@
