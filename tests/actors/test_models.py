import hashlib
import http.server
import threading

import pytest

from actors import models
from schemas.errors import InputError

WEIGHTS = b"weights" * 1000


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A model on a server of the test's own, and the list of bodies that it will send."""
    monkeypatch.setenv("MILPIES_MODELS", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    bodies = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Length", str(len(WEIGHTS)))
            self.end_headers()
            self.wfile.write(bodies.pop(0))

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url, sha256 = f"http://127.0.0.1:{server.server_port}/", hashlib.sha256(WEIGHTS).hexdigest()
        yield models.Model("toy", sha256, lambda folder: models.download(url, folder / "w", sha256)), bodies
        server.shutdown()


@pytest.mark.parametrize("bad", [WEIGHTS[:100], WEIGHTS.upper()], ids=["cut short", "changed"])
def test_a_bad_download_leaves_nothing_and_a_good_one_is_kept(bad, served, tmp_path, capsys):
    model, bodies = served
    bodies += [bad, WEIGHTS]
    with pytest.raises(InputError, match='"toy" could not be fetched'):
        model.folder()
    assert not any(path.is_dir() for path in tmp_path.iterdir())
    (killed := tmp_path / ".toy.partial").mkdir()
    (killed / "half").write_bytes(bad)
    assert (model.folder() / "w").read_bytes() == WEIGHTS
    assert [path.name for path in tmp_path.glob("*/*")] == ["w"]
    assert "100%" in capsys.readouterr().err
    assert model.folder() == tmp_path / "toy"  # The server has nothing more to send.


def test_the_command_lists_the_store(milpies):
    assert "whisper-base   ready" in milpies("models").stdout
    assert 'Did you mean "hands"?' in milpies("models", "hand", status=2).stderr
