# "make demo" and "make test" need only Python 3 and make. All that they install stays in this folder,
# apart from uv's and the models' caches.
PYTHON ?= python3
BIN := .venv/bin

PYTEST = $(BIN)/python -m pytest $(PYTEST_FLAGS)

# These two groups of tests run side by side. The rest keep real time, or look for the one graph that is running.
# A test that teaches anything is in the second, as every graph that runs in real time is told of a lesson.
UNTIMED := tests/sim tests/reference tests/formats/test_runs.py tests/schemas tests/test_install.py \
  $(addprefix tests/actors/,cpg decision fusion language media speech test_models.py) \
  $(addprefix tests/graph/,clocks files logs sweep test_session.py)
TEACHING := tests/test_docs.py $(addprefix tests/actors/,perception signs test_profiles.py)

.PHONY: demo test test-untimed test-teaching lint install ros axe

demo: .venv/product
	$(BIN)/python run.py models
	$(BIN)/python run.py demo

test: .venv/tools
	$(BIN)/python run.py models
	$(MAKE) --jobs 2 --output-sync --keep-going test-untimed test-teaching
	$(PYTEST) $(addprefix --ignore=,$(UNTIMED) $(TEACHING))

test-untimed:
	$(PYTEST) $(UNTIMED)

test-teaching:
	$(PYTEST) $(TEACHING)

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
