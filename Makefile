# "make demo" and "make test" are "python run.py demo" and "python run.py test". All that they install stays in this
# folder, apart from uv's and the models' caches.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test install lint ros axe

demo:
	$(PYTHON) run.py demo

test:
	$(PYTHON) run.py test $(PYTEST_FLAGS)

install:
	$(PYTHON) run.py --version

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32
	$(BIN)/mypy --platform darwin
	$(BIN)/lint-imports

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

.venv/tools: pyproject.toml constraints.txt
	$(PYTHON) scripts/install.py
