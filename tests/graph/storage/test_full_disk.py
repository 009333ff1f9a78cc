"""Every command that writes, with a limit on a file's size in place of a full disk."""

import resource
import subprocess
from functools import partial

import pytest

RUN = "robot", "--robot=car", "--fast", "--local", "--headless", "--world=empty", "--duration=0.5"


def room_for(size):
    return partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size))


@pytest.fixture(scope="module")
def log(milpies, tmp_path_factory):
    milpies(*RUN, "--record", path := tmp_path_factory.mktemp("log") / "a.mcap")
    return path


@pytest.mark.parametrize(
    ("arguments", "named", "status"),
    [
        (("agents", "forget", "dots"), "agents.msgpack", 2),
        (("new", "mine"), "mine.yaml", 2),
        (("log", "export", "LOG", "--out", "tables"), "tables", 2),
        (("log", "plot", "LOG", "--out", "old.png", "--overwrite"), "old.png", 2),
        ((*RUN, "--snapshot", "old.png", "--overwrite"), "old.png", 1),
        ((*RUN, "--snapshot", "old.mp4", "--overwrite"), "old.mp4", 1),
    ],
)
def test_the_file_is_named_and_the_old_one_is_kept(arguments, named, status, milpies, log, tmp_path):
    old = {tmp_path / name: b"old" for name in ("old.png", "old.mp4")}
    for path, content in old.items():
        path.write_bytes(content)
    arguments = [log if argument == "LOG" else argument for argument in arguments]
    error = milpies(
        *arguments, status=status, cwd=tmp_path, preexec_fn=room_for(8000 if status == 1 else 100)
    ).stderr
    assert f"{named}: " in error and "File too large" in error and "Traceback" not in error
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == old


def test_a_full_temporary_folder_gives_no_traceback(milpies):
    error = milpies(*RUN, status=1, preexec_fn=room_for(0)).stderr
    assert "Is the disk full?" in error and "Traceback" not in error


def test_standard_output_may_be_full_too(milpies):
    command = ["sh", "-c", '"$@" >/dev/full', "sh", *milpies.command, "parse", "avanza"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (2, "The output cannot be written: No space left on device.\n")
