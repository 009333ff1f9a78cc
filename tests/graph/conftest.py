import subprocess
import time
from pathlib import Path

import pytest
import yaml

TOYS = Path(__file__).with_name("toys.py")


@pytest.fixture
def write_graph(tmp_path):
    """Writes a graph of toy actors: `name=("Class", params, inputs)`."""

    def write(file="graph.yaml", top=None, groups=None, **actors):
        entries = {}
        for name, (cls, params, inputs) in actors.items():
            entries[name] = {"use": f"{TOYS}:{cls}", "params": params, "inputs": inputs}
            entries[name] |= {"group": groups[name]} if groups and name in groups else {}
        path = tmp_path / file
        path.write_text(yaml.safe_dump({"version": 1, "actors": entries, **(top or {})}, sort_keys=False))
        return path

    return write


@pytest.fixture
def chain(write_graph):
    return write_graph(
        counter=("Counter", {}, {}),
        scaler=("Scaler", {"gain": 2}, {"numbers": "counter.out"}),
        top={"show": ["scaler.out"], "summary": {"scaled": {"every": "scaler.out", "field": "value"}}},
    )


@pytest.fixture
def start(milpies):
    """Starts a run in the background, and returns its process once it has shown a line."""
    started = []

    def begin(*arguments, **options):
        command = [*milpies.command, *map(str, arguments)]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        process = subprocess.Popen(command, start_new_session=True, **options)
        started.append(process)
        process.first_line = (process.stderr if "--json" in arguments else process.stdout).readline()
        assert process.first_line
        return process

    yield begin
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def eventually():
    def wait(condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.05)

    return wait
