"""A program that outlives a killed driver. It is run by its path, so it imports nothing of ours.

When its input closes, it ends the workers that Ray was still starting, which bear the run's folder as their
mark, and removes that folder.
"""

import sys

MARK = "MILPIES_RAY"
"""The environment variable that holds the folder."""


def clean_up(folder: str) -> None:
    """Its imports come late, since after most runs it is killed while it still waits."""
    import contextlib
    import shutil
    import time

    import psutil

    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if process.environ().get(MARK) == folder:
                process.kill()
    time.sleep(1)
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    sys.stdin.buffer.read()
    clean_up(sys.argv[1])
