"""The wheel holds all that the product needs, and a checkout finds its own environment."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.mark.system
def test_the_demo_starts_from_a_wheel_outside_the_checkout(tmp_path):
    uv, environment = Path(sys.executable).with_name("uv"), tmp_path / "env"
    subprocess.run([uv, "build", "--quiet", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
    wheel = next(tmp_path.glob("*.whl"))
    listing = ["git", "-C", ROOT, "ls-files", "actors", "graph", "hw", "schemas", "sim", "run.py"]
    tracked = subprocess.run(listing, capture_output=True, text=True, check=True).stdout.splitlines()
    assert set(tracked) <= set(zipfile.ZipFile(wheel).namelist())

    subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, environment], check=True)
    subprocess.run([uv, "pip", "install", "--quiet", "--no-deps", "--python", environment, wheel], check=True)
    # The libraries are borrowed. The checkout is not: a folder named in a .pth file has its own .pth unread.
    (next(environment.glob("lib/*/site-packages")) / "libraries.pth").write_text(
        sysconfig.get_path("purelib")
    )
    command = [environment / "bin/milpies", "demo", "--fast", "--duration", "11", "--json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert [command["action"] for command in json.loads(done.stdout)["commands"]] == [
        "forward",
        "left",
        "forward",
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="a shell script stands in for Python")
def test_a_checkout_leaves_an_environment_that_lacks_its_libraries(tmp_path):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    for name in ("run.py", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    for name in ("other", ".venv"):
        venv.create(tmp_path / name, symlinks=True)
    (tmp_path / ".venv/product").touch()

    def run_in(name):
        command = [tmp_path / name / "bin/python", "run.py", "parse", "avanza"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=30)

    assert "Delete that folder" in run_in(".venv").stderr
    (own := tmp_path / ".venv/bin/python").unlink()
    own.write_text('#!/bin/sh\necho own "$2" "$3"\n')
    own.chmod(0o755)
    assert run_in("other").stdout == "own parse avanza\n"
