import hashlib
import http.server
import os
import shutil
import socket
import threading
import zipfile
from functools import partial

import filelock
import pytest

from actors import models
from actors.cli import _catalogue
from actors.signs import models as hands
from schemas.errors import InputError

WEIGHTS = b"weights" * 1000
SHA256 = hashlib.sha256(WEIGHTS).hexdigest()
SILENCE = object()


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A model on a hub of the test's own, and the list of bodies that it will send. None is a 404."""
    monkeypatch.setenv("MILPIES_MODELS", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    bodies, ended = [], threading.Event()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            if (body := bodies.pop(0) if bodies else None) is SILENCE:
                ended.wait(60)
            elif body is None:
                self.send_error(404)
            else:
                self.send_response(200)
                self.send_header("Content-Length", str(len(WEIGHTS)))
                self.end_headers()
                self.wfile.write(body)

    def fetch(folder):
        models.download_from_hub("a/toy", "1234", "w", folder / "w", SHA256)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(models, "HUB", f"http://127.0.0.1:{server.server_port}")
        yield models.Model("toy", SHA256, fetch, lambda folder: models.verify(folder / "w", SHA256)), bodies
        ended.set()
        server.shutdown()


@pytest.mark.parametrize("bad", [WEIGHTS[:100], WEIGHTS.upper()], ids=["cut short", "changed"])
def test_a_bad_download_leaves_nothing_and_a_good_one_is_kept(bad, served, tmp_path, capsys):
    model, bodies = served
    bodies += [bad, bad, WEIGHTS]
    with pytest.raises(InputError, match='"toy" could not be fetched'):
        model.folder()
    assert not any(path.is_dir() for path in tmp_path.iterdir())
    (killed := tmp_path / ".toy.partial").mkdir()
    (killed / "half").write_bytes(bad)
    assert (model.folder() / "w").read_bytes() == WEIGHTS
    assert [path.name for path in tmp_path.glob("*/[!.]*")] == ["w"]
    assert "100%" in capsys.readouterr().err
    assert model.folder() == tmp_path / "toy"  # The server has nothing more to send.


@pytest.mark.parametrize("first", [None, WEIGHTS.upper(), SILENCE], ids=["gone", "changed", "silent"])
def test_the_second_address_serves_if_the_first_fails(first, served, monkeypatch, capsys):
    model, bodies = served
    bodies += [first, WEIGHTS]
    monkeypatch.setattr(models, "FAILOVER_S", 1)
    assert (model.folder() / "w").read_bytes() == WEIGHTS
    assert "GET /a/toy/resolve/main/w" in capsys.readouterr().err


def test_googles_models_come_from_its_store_or_else_from_the_wheel(served, tmp_path, monkeypatch, capsys):
    (folder := tmp_path / "hands").mkdir()
    fetch = partial(hands._fetch, "hand", (hands._File("palm/w", 7, SHA256),), folder)
    served[1].append(WEIGHTS)
    monkeypatch.setattr(hands, "ASSETS", models.HUB)
    fetch()
    assert "GET /w?generation=7" in capsys.readouterr().err
    (folder / "w").unlink()
    with zipfile.ZipFile(tmp_path / "mediapipe-0.10.14-py3-none-any.whl", "w") as wheel:
        wheel.writestr("mediapipe/modules/palm/w", WEIGHTS)
        wheel.writestr("mediapipe-0.10.14.dist-info/WHEEL", "Wheel-Version: 1.0")
        about = "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.14"
        wheel.writestr("mediapipe-0.10.14.dist-info/METADATA", about)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        monkeypatch.setattr(hands, "ASSETS", f"http://127.0.0.1:{refusing.getsockname()[1]}")
        fetch()
    assert (folder / "w").read_bytes() == WEIGHTS


@pytest.mark.parametrize("from_the_release", [False, True])
@pytest.mark.parametrize("left", [WEIGHTS[:100], WEIGHTS.upper(), None], ids=["cut", "changed", "deleted"])
def test_a_damaged_model_is_noticed_and_fetched_again(left, from_the_release, served):
    model, bodies = served
    bodies.append(WEIGHTS)
    file = model.folder() / "w"
    if from_the_release:
        file.with_name(models.CHECKSUMS).unlink()
    file.unlink()
    if left:
        file.write_bytes(left)
    assert model.state() == "damaged"
    with pytest.raises(InputError, match='"toy" is damaged, and could not be fetched'):
        model.folder()
    bodies.append(WEIGHTS)
    assert (model.folder() / "w").read_bytes() == WEIGHTS


@pytest.mark.parametrize("name", ["hands", "whisper-base", "objects"])
def test_a_real_model_with_no_checksums_is_kept_unless_it_is_cut(name, tmp_path, monkeypatch):
    model = _catalogue()[0][name]
    folder = shutil.copytree(model.folder(), tmp_path / model.name)
    monkeypatch.setenv("MILPIES_MODELS", str(tmp_path))
    (folder / models.CHECKSUMS).unlink(missing_ok=True)
    assert model.state() == "ready"
    largest = max(folder.iterdir(), key=os.path.getsize)
    os.truncate(largest, largest.stat().st_size - 5000)
    assert model.state() == "damaged"
    (folder / models.CHECKSUMS).unlink()
    assert model.state() == "damaged"


def test_a_suspended_download_is_not_waited_for_without_end(served, tmp_path, monkeypatch):
    monkeypatch.setattr(models, "TIMEOUT_S", 0.1)
    with filelock.FileLock(tmp_path / ".toy.lock"), pytest.raises(InputError, match="If it is suspended"):
        served[0].folder()


def test_the_command_lists_the_store(milpies):
    assert "whisper-base   ready" in milpies("models").stdout
    assert 'Did you mean "hands"?' in milpies("models", "hand", status=2).stderr
