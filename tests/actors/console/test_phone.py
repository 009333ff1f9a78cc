"""The page on a network, which here is one of the test's own."""

import http.client
import io
import re
from urllib.parse import urlsplit

import cv2
import numpy as np
import PIL.Image
import psutil
import pytest
from playwright.sync_api import expect

from actors.console import certificate
from benchmarks import browser
from graph.launch import qr

NETWORK_IP = "192.168.7.2"


def read_code(picture):
    return cv2.QRCodeDetectorAruco().detectAndDecode(np.array(picture.convert("L")))[0]


def assert_not_in_the_clear(address):
    connection = http.client.HTTPConnection(urlsplit(address).netloc, timeout=60)
    with pytest.raises((ConnectionError, http.client.HTTPException)):
        connection.request("GET", urlsplit(address).path)
        connection.getresponse()


@pytest.mark.browser
@pytest.mark.data
@pytest.mark.system
def test_a_phone_reads_the_code_and_commands_with_its_own_camera(apart, start, browse, data, tmp_path):
    if not apart:
        return
    run = start("robot", "--world", "empty", "--local", "--phone")
    laptop = browse(run.address)
    laptop.get_by_role("button", name="Teléfono").click()
    address = read_code(PIL.Image.open(io.BytesIO(laptop.locator("#phone").screenshot())))
    assert address.startswith(f"https://{NETWORK_IP}:")
    assert_not_in_the_clear(address)
    connections = psutil.Process(run.process.pid).net_connections()
    assert {each.laddr.ip for each in connections if each.status == "LISTEN"} == {"127.0.0.1", NETWORK_IP}
    film = browser.webcam(tmp_path, [(next((data / "signs/lsm_tec/A").glob("*.jpg")), 1)])
    phone = browse(address, film, size=(390, 720))
    phone.get_by_role("button", name="Encender el micrófono").click()
    expect(phone.locator("#channels")).to_contain_text("te está escuchando")
    phone.get_by_role("button", name="Encender la cámara").click()
    expect(laptop.locator("#doing")).to_contain_text("por señas")
    expect(phone.locator(".preview")).to_be_in_viewport(ratio=1)
    phone.click("#stop")
    expect(laptop.locator("#doing")).to_contain_text("detenido")
    assert run.end()["actions"][:2] == ["forward", "stop"]


@pytest.mark.system
def test_every_interface_is_served_over_tls_at_an_address_that_a_phone_can_open(apart, start):
    if apart:
        address = start("robot", "--world", "empty", "--local", "--set", "console.host=0.0.0.0").address
        assert address.startswith(f"https://{NETWORK_IP}:")
        assert_not_in_the_clear(address)


def test_the_terminal_s_code_can_be_read():
    address = f"https://{NETWORK_IP}:41234/Zx5MVxOHvASelu9lITOA-_/"
    lines = re.sub(r"\x1b\[[\d;]+m", "", qr.text(address)).splitlines()
    rows = [[block not in dark for block in line] for line in lines for dark in ("▀█", "▄█")]
    assert read_code(PIL.Image.fromarray(np.kron(rows, np.ones((8, 8))) > 0)) == address


def test_the_certificate_is_kept_private_and_made_anew_if_it_is_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    certificate.context(NETWORK_IP)
    (path,) = tmp_path.rglob("*.pem")
    first = path.read_bytes()
    certificate.context(NETWORK_IP)
    assert path.read_bytes() == first and path.parent.stat().st_mode & 0o077 == 0
    path.write_bytes(first[:-200])
    certificate.context(NETWORK_IP)
    assert path.read_bytes()[:-200] != first[:-200]
