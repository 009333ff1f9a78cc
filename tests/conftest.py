import functools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from actors import models
from graph.api import use_one_thread

use_one_thread()
for display in ("DISPLAY", "WAYLAND_DISPLAY"):  # Or every run would open a browser.
    os.environ.pop(display, None)
os.environ["SSH_CONNECTION"] = "none"  # The same, on Windows and macOS.
os.environ.setdefault("MILPIES_MODELS", str(models.store()))  # On Windows it would move with the data.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent

REAL_TIME = (
    "tests/actors/capture/",
    "tests/actors/console/",
    "tests/graph/launch/",
    "tests/graph/links/",
    "tests/hw/",
)
SLOW = (
    "tests/actors/cpg/test_tuning.py",
    "tests/actors/perception/test_objects.py",
    "tests/actors/signs/test_reader.py",
    "tests/actors/signs/test_word_signs.py",
    "tests/actors/signs/training/",
    "tests/sim/test_any_body.py",
    "tests/sim/test_house.py",
    "tests/sim/test_laboratory.py",
    "tests/sim/test_walkers.py",
    "tests/sim/test_whole_robot.py",
)


@functools.cache
def missing_groups():
    """Why each group of tests cannot run on this machine."""
    missing = {}
    if not Path(os.environ.get("MILPIES_DATA", ""), "signs").is_dir():
        missing["data"] = "MILPIES_DATA does not name the folder of recordings"
    if sys.platform != "linux":
        missing["system"] = "they need Linux"
    elif absent := [tool for tool in ("strace", "ip", "git", "unshare") if not shutil.which(tool)]:
        missing["system"] = f"{' and '.join(absent)} must be installed"
    elif subprocess.run(["unshare", "--net", "--map-root-user", "true"], capture_output=True).returncode:
        missing["system"] = "this user may not make a network namespace"
    if "system" in missing or os.geteuid() or not Path("/dev/net/tun").exists():
        missing["cluster"] = (
            "they make hosts out of namespaces, which takes root, ip, unshare and /dev/net/tun"
        )
    folders = ("/usr/include/simavr", "/usr/share/arduino/hardware/arduino/avr/bootloaders")
    if not (all(map(shutil.which, ("avr-gcc", "cc"))) and all(map(os.path.isdir, folders))):
        missing["firmware"] = (
            "gcc, gcc-avr, avr-libc, arduino-core-avr, libsimavr-dev and libelf-dev must be installed"
        )
    if "system" in missing or not (ROOT / ".tools/ros/installed").exists():
        missing["ros"] = missing.get("system", "rclpy must be installed, by make ros")
    if not shutil.which("chromium"):
        missing["browser"] = "chromium must be installed"
    if not (ROOT / ".tools/axe/installed").exists():
        missing["axe"] = "axe-core must be installed, by make axe"
    if not shutil.which("firefox-esr"):
        missing["firefox"] = "firefox-esr must be installed"
    return missing


def pytest_addoption(parser):
    parser.addoption("--require-all", action="store_true", help="fail rather than leave a group out")


@pytest.hookimpl(tryfirst=True)  # Before -m selects.
def pytest_collection_modifyitems(config, items):
    for item in items:
        if item.nodeid.startswith(REAL_TIME):
            item.add_marker(pytest.mark.real_time)
        if item.nodeid.startswith(SLOW) or item.get_closest_marker("real_time"):
            item.add_marker(pytest.mark.slow)
    for group, reason in missing_groups().items():
        if config.getoption("--require-all"):
            raise pytest.UsageError(f'The "{group}" tests cannot run: {reason}.')
        for item in items:
            if item.get_closest_marker(group):
                item.add_marker(pytest.mark.skip(reason=reason))


def pytest_terminal_summary(terminalreporter):
    for group, reason in missing_groups().items():
        terminalreporter.write_line(f'Left out the "{group}" tests: {reason}.')


@pytest.fixture(autouse=True)
def private_learned_data(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("learned")))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", os.environ["XDG_DATA_HOME"])


@pytest.fixture(scope="session")
def data():
    return Path(os.environ["MILPIES_DATA"]).resolve()


class Milpies:
    """The command line, as a user calls it."""

    command = (sys.executable, str(ROOT / "run.py"))

    def __call__(self, *arguments, status=0, **options):
        command = [*self.command, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)
        assert done.returncode == status, done.stdout + done.stderr
        assert status != 2 or "Traceback" not in done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)


@pytest.fixture(scope="session")
def milpies():
    return Milpies()
