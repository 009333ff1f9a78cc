"""A private PyBullet world, which prints nothing."""

import functools
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def _silenced() -> Iterator[None]:
    """Discards what C code writes to standard error."""
    saved, null = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(null, 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
        os.close(null)


with _silenced():  # It announces its build time.
    import pybullet

NO_CLIENT = -1
# Emptying a connection takes 0.5 ms, and making one 15: a tenth of a short run.
_idle_clients: list[int] = []


class Bullet:
    """PyBullet's functions and constants, bound to a connection of its own."""

    def __init__(self) -> None:
        self._client = _idle_clients.pop() if _idle_clients else pybullet.connect(pybullet.DIRECT)

    def __getattr__(self, name: str) -> Any:
        member = getattr(pybullet, name)
        if callable(member):
            member = functools.partial(member, physicsClientId=self._client)
        setattr(self, name, member)
        return member

    def close(self) -> None:
        """Empties the connection for the next world. Any later call on this object fails."""
        self.resetSimulation()
        _idle_clients.append(self._client)
        vars(self).clear()
        self._client = NO_CLIENT

    def load_urdf(self, text: str, flags: int, **options: Any) -> int:
        """Cylinders stay round. PyBullet would give a wheel 32 sides, and it would topple onto one."""
        with tempfile.NamedTemporaryFile("w", suffix=".urdf", delete=False) as file:
            file.write(text)
        try:
            return self.loadURDF(file.name, flags=flags | self.URDF_USE_IMPLICIT_CYLINDER, **options)
        finally:
            Path(file.name).unlink()

    def joint_indices(self, body: int) -> dict[str, int]:
        return {self.getJointInfo(body, index)[1].decode(): index for index in range(self.getNumJoints(body))}
