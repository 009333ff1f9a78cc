import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect, sync_playwright
from websockets.sync.client import connect

from benchmarks.browser import launch

PATIENCE_S = 60
# cut() closes the page's socket and refuses it a new one, until it is reloaded.
CUTTER = """{
    const Real = WebSocket;
    let last, isCut = false;
    window.WebSocket = class extends Real {
        constructor(address, ...rest) {
            super(isCut ? address.replace("socket", "nowhere") : address, ...rest);
            last = this;
        }
    };
    window.cut = () => { isCut = true; last.close(); };
}"""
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
        while not (found := re.search(r"https?://\S+", said)):
            line = self.process.stderr.readline()
            assert line, said
            said += line
        self.address = found[0]

    def socket(self, name="socket", **options):
        return connect(self.address.replace("http", "ws") + name, proxy=None, **options)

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
def apart(request):
    """Runs the test again in a network of its own, where this machine is 192.168.7.2. Gives False here, and True there."""
    if os.environ.get("MILPIES_TEST_APART"):
        return True
    network = "ip link set lo up && ip link add lan type veth peer name hub && ip address add 192.168.7.2/24 dev lan"
    script = f'{network} && ip link set lan up && ip link set hub up && exec "$@"'
    again = sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", request.node.nodeid
    done = subprocess.run(
        ["unshare", "--net", "--map-root-user", "sh", "-c", script, "sh", *again],
        env=os.environ | {"MILPIES_TEST_APART": "1"},
        cwd=request.config.rootpath,
        capture_output=True,
        text=True,
        timeout=10 * PATIENCE_S,
    )
    assert "1 passed" in done.stdout, done.stdout + done.stderr
    return False


@pytest.fixture
def wait_for():
    def wait_for(socket, region, text, view="operate"):
        """Plays a page's part until one of its regions holds `text`."""
        deadline = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline:
            socket.send(json.dumps({"do": "seen", "value": view}))
            if text in (shown := json.loads(socket.recv(PATIENCE_S))["regions"].get(region, "")):
                return shown
        raise AssertionError(f'"{region}" never showed "{text}"')

    return wait_for


@pytest.fixture
def browse():
    """Opens an address in a new Chromium. The test fails if a page errs or asks for anything outside."""
    faults = []

    def browse(address, *flags, size=(1366, 768)):
        browser = launch(playwright, *flags)
        stack.callback(browser.close)
        page = browser.new_page(viewport={"width": size[0], "height": size[1]}, ignore_https_errors=True)
        page.set_default_timeout(PATIENCE_S * 1000)
        inside = (address, "data:", "blob:")
        page.on("request", lambda request: request.url.startswith(inside) or faults.append(request.url))
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.add_init_script(CUTTER)
        page.goto(address + "?3d=off")  # With no graphics card, 3D takes a whole core.
        page.wait_for_selector("body[data-link=open]")
        return page

    with sync_playwright() as playwright, contextlib.ExitStack() as stack:
        yield browse
    assert not faults
