"""The wheel holds all that the product needs."""

import json
import subprocess
import sys
import sysconfig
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
