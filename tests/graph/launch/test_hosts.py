"""Runs on machines that are set up otherwise than a developer's."""

import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from graph import running

RUN = "robot", "--headless", "--world", "empty", "--say", "avanza", "--duration", 1


def test_ray_runs_on_condas_python_with_an_accent_in_the_temporary_folder(milpies, tmp_path):
    lacking = "import os\nvars(os).pop('memfd_create', None)\nvars(os).pop('pidfd_open', None)\n"
    (tmp_path / "sitecustomize.py").write_text(lacking)
    path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    with tempfile.TemporaryDirectory(prefix="ñ", dir="/tmp") as short:
        summary = milpies.json(*RUN, env=os.environ | {"PYTHONPATH": path, "TMPDIR": short})
    assert [command["action"] for command in summary["commands"]] == ["forward"]


@pytest.mark.parametrize("package", ["sim", "actors"])
def test_a_users_file_that_hides_a_package_is_named(package, milpies, tmp_path):
    script = tmp_path / f"{package}.py"
    script.write_text("import graph\ngraph.run('robot', duration_s=1, fast=True, local=True)\n")
    environment = os.environ | {"PYTHONPATH": str(Path(milpies.command[1]).parent)}
    done = subprocess.run(
        [sys.executable, script], capture_output=True, text=True, timeout=60, env=environment
    )
    assert f'{script} hides the package "{package}"' in done.stderr.splitlines()[-1]


@pytest.mark.system
def test_no_actor_yields_the_processor_to_other_programs(start):
    """A stop may pass through any of them."""
    run = start("robot", "--headless", "--world", "empty", "--say", "avanza", "--json")
    actors = next(running.monitors(run.pid)).measure()
    for name in ("speech", "signs", "decision"):
        threads = psutil.Process(actors[name].pid).threads()
        assert {os.getpriority(os.PRIO_PROCESS, each.id) for each in threads} == {os.nice(0)}, name
    run.send_signal(signal.SIGINT)
    run.communicate(timeout=60)
