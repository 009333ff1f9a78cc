# "make demo" and "make test" need only Python 3 and make. All that they install stays in this folder,
# apart from uv's and the models' caches.
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo test lint install

demo: install
	$(BIN)/python run.py demo

test: install
	$(BIN)/python run.py models
	$(BIN)/python -m pytest $(PYTEST_FLAGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) scripts/install.py
	touch $@
