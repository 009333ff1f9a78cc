# "make demo" and "make test" need only Python 3 and make. All that they install stays in this folder,
# apart from uv's and the models' caches.
PYTHON ?= python3
BIN := .venv/bin

PYTEST = $(BIN)/python -m pytest $(PYTEST_FLAGS)

# These two groups of tests run side by side, as neither needs the computer to itself. The rest keep real time.
BODIES := tests/sim tests/reference tests/actors/cpg tests/actors/decision
SENSES := $(addprefix tests/actors/,fusion language media perception signs speech)

.PHONY: demo test test-bodies test-senses lint install ros axe

demo: .venv/product
	$(BIN)/python run.py models
	$(BIN)/python run.py demo

test: .venv/tools
	$(BIN)/python run.py models
	$(MAKE) --jobs 2 --output-sync --keep-going test-bodies test-senses
	$(PYTEST) $(addprefix --ignore=,$(BODIES) $(SENSES))

test-bodies:
	$(PYTEST) $(BODIES)

test-senses:
	$(PYTEST) $(SENSES)

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/product

# Real ROS 2, only for the tests of --body ros2.
ros: .tools/ros/installed

.tools/ros/installed: tests/hw/ros2/requirements.txt | .venv/tools
	$(BIN)/uv venv --clear --python $(BIN)/python .tools/ros
	$(BIN)/python -m pip --python .tools/ros install --quiet --prefer-binary --requirement $<
	touch $@

# The accessibility checker, only for the console's tests.
axe: .tools/axe/installed

.tools/axe/installed:
	npm install --silent --no-package-lock --ignore-scripts --prefix .tools/axe axe-core@4.10.3
	touch $@

.venv/product: pyproject.toml constraints.txt
	$(PYTHON) scripts/install.py .
	touch $@

.venv/tools: pyproject.toml constraints.txt
	$(PYTHON) scripts/install.py '.[dev]'
	touch $@ .venv/product
