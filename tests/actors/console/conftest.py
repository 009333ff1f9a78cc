import contextlib
import json
import re
import signal
import subprocess
import time

import pytest
from playwright.sync_api import expect, sync_playwright
from websockets.sync.client import connect

from benchmarks.browser import launch

PATIENCE_S = 60
expect.set_options(timeout=PATIENCE_S * 1000)


class Run:
    """A command that serves the console, with `--json`."""

    def __init__(self, command, **options):
        self.process = subprocess.Popen(
            [*map(str, command), "--json"],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            **options,
        )
        said = ""
        while not (found := re.search(r"http://\S+", said)):
            line = self.process.stderr.readline()
            assert line, said
            said += line
        self.address = found[0]

    def socket(self, **options):
        return connect(self.address.replace("http", "ws") + "socket", proxy=None, **options)

    def end(self):
        """Ctrl-C. Returns the summary."""
        self.process.send_signal(signal.SIGINT)
        out, errors = self.process.communicate(timeout=PATIENCE_S)
        assert self.process.returncode == 0, errors
        assert "Traceback" not in errors, errors
        summary = json.loads(out)
        return summary | {"actions": [command["action"] for command in summary["commands"]]}


@pytest.fixture
def start(milpies):
    runs = []

    def start(*arguments, **options):
        runs.append(Run([*milpies.command, *arguments], **options))
        return runs[-1]

    yield start
    for run in runs:
        run.process.kill()
        run.process.communicate()


@pytest.fixture
def wait_for():
    def wait_for(socket, region, text, view="operate"):
        """Plays a page's part until one of its regions holds `text`."""
        deadline = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline:
            socket.send(json.dumps({"do": "seen", "value": view}))
            if text in (shown := json.loads(socket.recv(PATIENCE_S)).get(region, "")):
                return shown
        raise AssertionError(f'"{region}" never showed "{text}"')

    return wait_for


@pytest.fixture
def browse():
    """Opens an address in a new Chromium. The test fails if a page errs or asks for anything outside."""
    faults = []

    def browse(address, *flags, size=(1280, 800), solid=False):
        browser = launch(playwright, *flags)
        stack.callback(browser.close)
        page = browser.new_page(viewport={"width": size[0], "height": size[1]})
        page.set_default_timeout(PATIENCE_S * 1000)
        inside = (address, "data:", "blob:")
        page.on("request", lambda request: request.url.startswith(inside) or faults.append(request.url))
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.goto(address + ("" if solid else "?3d=off"))  # With no graphics card, 3D takes a whole core.
        page.wait_for_selector("body[data-link=open]")
        return page

    with sync_playwright() as playwright, contextlib.ExitStack() as stack:
        yield browse
    assert not faults
