"""What each operating system calls the few things that are done to a process."""

import os
import signal
import subprocess
import sys
from typing import Any

DETACHED: dict[str, Any]
"""The options of `subprocess.Popen` for a process that the terminal's Ctrl-C does not reach."""

if sys.platform == "win32":
    DETACHED = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    ENDING_SIGNALS = signal.SIGINT, signal.SIGTERM, signal.SIGBREAK
else:
    DETACHED = {"start_new_session": True}
    ENDING_SIGNALS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP


def usable_cores() -> int:
    """A container or `taskset` may allow fewer than the machine has."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
