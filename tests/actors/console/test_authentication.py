"""A viser that gets round the token is never left to serve."""

import os
import shutil
import socket
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
import viser
from viser.infra import _infra
from websockets.asyncio.server import serve

from actors.console.addresses import Listener
from actors.console.authentication import Authenticator
from schemas.errors import InputError

CALL = "async with websockets.asyncio.server.serve("


def test_a_run_refuses_to_start_with_a_viser_that_binds_serve_at_import(milpies, tmp_path):
    shutil.copytree(Path(viser.__file__).parent, tmp_path / "viser", ignore=shutil.ignore_patterns("client"))
    source = tmp_path / "viser/infra/_infra.py"
    source.write_text(
        source.read_text().replace(CALL, "async with serve(")
        + "from websockets.asyncio.server import serve\n"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    arguments = "robot", "--world", "empty", "--local", "--duration", 0.1
    assert "get round the console's token" in milpies(*arguments, env=environment, status=2).stderr
    milpies(*arguments, "--headless", env=environment)


def test_a_server_that_was_not_intercepted_is_closed(monkeypatch):
    hosts = []

    def bound_early(handler, host, *arguments, **options):
        hosts.append(host)
        return serve(handler, "127.0.0.1", *arguments, **options)

    def listening():
        return {c.laddr for c in psutil.Process().net_connections() if c.status == "LISTEN"}

    monkeypatch.setattr(
        _infra.websockets, "asyncio", SimpleNamespace(server=SimpleNamespace(serve=bound_early))
    )
    with socket.create_server(("127.0.0.1", 0)) as listener:
        before = listening()
        with pytest.raises(InputError, match="viser"):
            Authenticator([Listener(listener, "http://127.0.0.1/token/", None)], {}, {}, first=False).open()
        assert (hosts, listening()) == (["127.0.0.1"], before)
