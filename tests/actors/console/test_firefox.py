"""The page in Firefox, driven by WebDriver BiDi. Firefox calls home, so it runs in a network of its own."""

import contextlib
import itertools
import json
import re
import shutil
import subprocess
import time

import pytest
from websockets.sync.client import connect

PATIENCE_S = 90
PREFERENCES = {"media.navigator.streams.fake": True, "media.navigator.permission.disabled": True}
ENTER = "\ue007"


class Firefox:
    def __init__(self, socket):
        self._socket, self._ids, self.errors = socket, itertools.count(), []
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded"])
        self.tab = self.call("browsingContext.getTree")["contexts"][0]["context"]

    def call(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        while (reply := json.loads(self._socket.recv(PATIENCE_S)))["type"] == "event":
            self.errors += [reply["params"]["text"]] if reply["params"]["level"] == "error" else []
        assert reply["type"] == "success", reply
        return reply["result"]

    def evaluate(self, expression):
        done = self.call(
            "script.evaluate", expression=expression, target={"context": self.tab}, awaitPromise=True
        )
        assert done["type"] == "success", done
        return done["result"]

    def shows(self, selector, text):
        deadline_s = time.monotonic() + PATIENCE_S
        while text not in (
            shown := self.evaluate(f"document.querySelector({selector!r}).innerText")["value"]
        ):
            assert time.monotonic() < deadline_s, (shown, self.errors)
            time.sleep(0.1)

    def click(self, selector):
        origin = {"type": "element", "element": self.evaluate(f"document.querySelector({selector!r})")}
        presses = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self._perform("pointer", {"type": "pointerMove", "x": 0, "y": 0, "origin": origin}, *presses)

    def type(self, text):
        self._perform("key", *({"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")))

    def _perform(self, device, *actions):
        self.call(
            "input.performActions",
            context=self.tab,
            actions=[{"type": device, "id": device, "actions": actions}],
        )


@contextlib.contextmanager
def firefox(profile):
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = shutil.which("firefox-esr"), "--headless", "--profile", profile, "--remote-debugging-port", "0"
    with subprocess.Popen(["timeout", "400", *command], stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line)))
            with connect(f"{address}/session", proxy=None, max_size=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


@pytest.mark.firefox
@pytest.mark.system
def test_orders_the_webcam_and_stop(apart, start, tmp_path):
    if not apart:
        return
    run = start("robot", "--world", "empty", "--local")
    with firefox(tmp_path) as page:
        page.call("browsingContext.setViewport", context=page.tab, viewport={"width": 1366, "height": 768})
        page.call("browsingContext.navigate", context=page.tab, url=f"{run.address}?3d=off", wait="complete")
        page.shows(".side", "avanza dos metros")
        page.click("[data-sense=signs]")
        page.shows("#channels", "te está mirando")
        page.click("#typed")
        page.type(f"explora{ENTER}")
        page.shows("#doing", "explorar")
        page.click("[data-tab=nerves]")
        page.shows("#wave", "Una neurona por pata")
        page.click("#stop")
        page.shows("#doing", "detenido")
        page.click("[data-tab=operate]")
        page.click("#examples button")
        page.shows("#doing", "avanzar 2 m")
        page.call("browsingContext.reload", context=page.tab, wait="complete")
        page.shows("#doing", "se cerró o recargó")
        assert not page.errors
    assert run.end()["actions"] == ["explore", "stop", "forward"]
