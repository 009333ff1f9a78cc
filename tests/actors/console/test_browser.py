"""The console as people use it: in Chromium, with real recordings as its webcam and microphone."""

import csv
import io
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from playwright.sync_api import expect

from benchmarks import browser
from graph.logs.reader import Log
from graph.storage import learned
from schemas.hands import STATIC

pytestmark = pytest.mark.browser

EMPTY = "robot", "--world", "empty"
SHOWN = {"use_inner_text": True}


def webcam(data, folder, letters):
    return browser.webcam(folder, [(next((data / "signs/lsm_tec" / x).glob("*.jpg")), 2.5) for x in letters])


def microphone(data, folder, words):
    return browser.microphone(
        folder, [(min((data / "speech/words_mx" / x).glob("*.flac")), 3) for x in words]
    )


def shows(page, selector, text):
    expect(page.locator(selector)).to_contain_text(text, **SHOWN)


def say(page, text):
    page.fill("#typed", text)
    page.keyboard.press("Enter")


def walks_and_stops(page, channel):
    shows(page, "#doing", "avanzar")
    shows(page, "#doing", f"por {channel}")
    shows(page, "#verdicts li:first-child", f"aceptada alto {channel}")
    shows(page, "#doing", "quieto")


@pytest.mark.data
def test_by_sign_alone_and_the_log_keeps_no_picture(start, browse, data, tmp_path):
    run = start(*EMPTY, "--record", tmp_path / "run.mcap")
    page = browse(run.address, webcam(data, tmp_path, "AB"))
    shows(page, "#status", "grabando, sin imagen ni voz")
    page.get_by_role("button", name="Cámara").click()
    shows(page, "#hand", "avanzar")
    expect(page.locator("#hand progress")).to_be_visible()
    walks_and_stops(page, "señas")
    summary = run.end()
    assert set(summary["actions"]) == {"forward", "stop"}
    assert summary["pose"]["x_m"] > 0.2
    assert not any(b"JFIF" in packet for _, _, packet in Log(tmp_path / "run.mcap").records())
    shows(page, "header", "El programa terminó")
    expect(page.get_by_role("button", name="Cámara")).to_have_attribute("aria-pressed", "false")


@pytest.mark.data
def test_by_voice_alone_and_the_log_replays_with_its_sound(start, browse, data, milpies, tmp_path):
    run = start(*EMPTY, "--record", tmp_path / "run.mcap", "--record-media")
    page = browse(run.address, microphone(data, tmp_path, ["avanza", "alto"]))
    shows(page, "#status", "grabando, con imagen y voz")
    page.get_by_role("button", name="Micrófono").click()
    shows(page, "#captions", "avanza")
    walks_and_stops(page, "voz")
    summary = run.end()
    assert set(summary["actions"]) == {"forward", "stop"}
    assert summary["pose"]["x_m"] > 0.2
    replayed = milpies.json("replay", tmp_path / "run.mcap")
    assert replayed["matches"]
    assert "speech" in replayed["actors"]


def test_by_keyboard_alone(start, browse):
    run = start(*EMPTY, "--local")
    page = browse(run.address)
    page.wait_for_selector("#typed")
    for _ in range(12):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.id") == "typed":
            break
    page.keyboard.type("avanza tres metros\n")  # Its spaces stop nothing.
    shows(page, "#doing", "avanzar 3 m")
    page.wait_for_timeout(1000)
    page.keyboard.press("Space")
    shows(page, "#doing", "quieto")
    page.keyboard.type("avanza treinta metros\n")
    shows(page, "#verdicts li:first-child", "rechazada")
    shows(page, "#verdicts li:first-child", "20 m")
    page.keyboard.type("gira cuarenta grados\n")
    shows(page, "#verdicts li:first-child", "en duda")
    page.get_by_role("button", name="girar a la derecha 40°").press("Enter")
    shows(page, "#doing", "girar a la derecha")
    page.get_by_role("button", name="English").press("Enter")
    shows(page, "#verdicts li:first-child", "accepted turn right 40°")
    page.get_by_role("button", name="STOP").press("Enter")
    shows(page, "#verdicts li:first-child", "accepted stop")
    summary = run.end()
    assert summary["actions"] == ["forward", "stop", "right", "stop"]
    assert summary["pose"]["x_m"] > 0.1


def test_a_stop_with_no_connection_arrives_when_there_is_one(start, browse):
    run = start(*EMPTY, "--local")
    giver, page = browse(run.address), browse(run.address)
    say(giver, "explora")
    shows(page, "#doing", "explorar")
    page.evaluate("""() => {
        const send = WebSocket.prototype.send;
        WebSocket.prototype.send = function () {
            WebSocket.prototype.send = send;
            this.close();
            dispatchEvent(new KeyboardEvent("keydown", {key: "Escape"}));
        };
    }""")
    shows(page, "#doing", "quieto")
    assert run.end()["actions"] == ["explore", "stop"]


def test_on_a_phone_and_when_the_page_closes(start, browse):
    run = start(*EMPTY, "--local")
    page, watcher = browse(run.address, size=(360, 640)), browse(run.address)
    for tab in ("nerves", "study", "operate"):
        page.click(f"[data-tab={tab}]")
        page.mouse.wheel(0, 5000)
        expect(page.locator("#stop")).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    say(page, "avanza")
    shows(watcher, "#doing", "avanzar")
    page.close()
    shows(watcher, "#doing", "quieto")
    assert run.end()["actions"] == ["forward", "stop"]


@pytest.mark.data
def test_a_study_with_a_profile_enrolment_trials_and_a_channel_off(start, browse, data, milpies, tmp_path):
    run = start(*EMPTY, "--local", "--record", tmp_path / "study.mcap")
    page = browse(run.address, webcam(data, tmp_path, STATIC[0]))
    page.click("[data-tab=study]")
    for name, answer in (("../otro", "usa hasta 40 letras"), ("niña 1", "● niña 1")):
        page.get_by_label("Un perfil nuevo").fill(name)
        page.keyboard.press("Enter")
        shows(page, "#profiles", answer)
    page.get_by_label("Nombre del ensayo").fill(trial := "=<b>uno</b>")
    page.keyboard.press("Enter")
    shows(page, "#status", trial)
    page.click("#switches [value=signs]")
    page.click("[data-tab=operate]")
    page.get_by_role("button", name="Cámara").click()
    shows(page, "#channels", "canal apagado")
    say(page, "sube")
    shows(page, "#verdicts", "subir")
    page.wait_for_timeout(2500)
    expect(page.locator("#verdicts li")).to_have_count(1)
    page.click("[data-tab=study]")
    page.click("#switches [value=signs]")
    page.click("[data-tab=operate]")
    shows(page, "#doing", "avanzar")
    page.get_by_text("Enséñale tus señas").click()
    page.get_by_role("button", name="Mis señas").click()
    shows(page, "#enrolment", f"Haz y mantén {STATIC[1]}")
    shows(page, "#doing", "quieto")
    page.get_by_role("button", name="Terminar").click()
    shows(page, "#enrolled", "1 de 22 en el perfil «niña 1»")
    page.wait_for_timeout(1000)
    run.end()
    assert learned.names("signs") == ["niña 1"]
    milpies("log", "export", tmp_path / "study.mcap", "--format", "attempts")
    with (tmp_path / "study/attempts.csv").open(encoding="utf-8-sig") as file:
        first = next(csv.DictReader(file))
    assert (first["trial"], first["profile"], first["commands"]) == (f"'{trial}", "niña 1", "raise")


def test_the_world_in_3d_the_nervous_system_and_a_new_agent(start, browse):
    run = start(*EMPTY, "--local")
    page = browse(run.address, solid=True, size=(1000, 700))
    for _ in range(10):
        view = np.array(PIL.Image.open(io.BytesIO(page.locator("#viewer").screenshot())).convert("RGB"), int)
        if robot := (view[..., 0] > 2 * view[..., 2] + 40).sum() > 100:  # Its orange bands and legs.
            break
        page.wait_for_timeout(500)
    assert robot
    page.click("#solid")
    page.click("[data-tab=nerves]")
    expect(page.locator("#wave polygon")).to_have_count(8)
    shows(page, "#neurons", "acercarse")
    expect(page.locator("#graph svg")).to_contain_text("✓ cpg")
    page.get_by_role("button", name="triángulos").click()
    shows(page, "#dropped", "listo")
    expect(page.locator("#sightings")).to_contain_text("desconocido")
    page.get_by_label("Su nombre").fill("<i>Tri</i>")
    page.get_by_role("button", name="repele", exact=True).click()
    expect(page.locator("#sightings")).to_contain_text("<i>Tri</i>: repele")
    run.end()
    assert b"<i>Tri</i>" in learned.load("agents")


def test_an_object_is_shown_and_then_named(start, browse, tmp_path):
    (tmp_path / "world.yaml").write_text(
        "version: 1\nobjects: [{name: lata, at: [0.55, 0], shape: cylinder, colour: [0.3, 0.22, 0.15],"
        " width_m: 0.05, height_m: 0.07}]"
    )
    run = start("robot", "--world", tmp_path / "world.yaml")
    page = browse(run.address)
    page.get_by_text("Enséñale un objeto").click()
    page.get_by_label("Nombre del objeto").fill("Lata")
    page.keyboard.press("Enter")
    shows(page, "#shown", "gíralo")
    expect(page.locator("#shown")).to_contain_text("listo: Lata", timeout=120_000)
    expect(page.locator("#sightings")).to_contain_text("lata")
    run.end()
    assert b"lata" in learned.load("objects")


def test_a_replay_pauses_seeks_and_says_why(start, browse, milpies, tmp_path):
    said = "--say", "avanza medio metro", "--say", "gira a la izquierda@4", "--duration", 8
    milpies(*EMPTY, *said, "--fast", "--local", "--headless", "--record", tmp_path / "run.mcap")
    replay = start("replay", tmp_path / "run.mcap", "--stay")
    page = browse(replay.address)
    shows(page, "#doing", "girar a la izquierda")
    page.get_by_role("button", name="Pausa").click()
    shows(page, "#why", "se escribió «gira a la izquierda»")
    page.locator("#position").fill("0.1")
    shows(page, "#clock", "0.8 s / 8.0 s")
    shows(page, "#doing", "avanzar 0.5 m")
    shows(page, "#why", "se escribió «avanza medio metro»")
    expect(page.locator("#verdicts li")).to_have_count(1)
    expect(page.locator("#typed")).to_be_hidden()
    page.get_by_role("button", name="Seguir").click()
    shows(page, "#doing", "quieto")
    assert replay.end()["matches"]


@pytest.mark.firmware
def test_hardware_is_armed_and_disarmed_here(start, browse):
    run = start(*EMPTY, "--body", "emulated", "--local")
    page = browse(run.address)
    shows(page, "#status", "▲ armado")
    page.get_by_role("button", name="Desarmar").click()
    shows(page, "#status", "▽ desarmado")
    arm = page.get_by_role("button", name="Armar")
    arm.hover()
    page.mouse.down(click_count=2)  # The second half of a double click on "Desarmar".
    page.mouse.up(click_count=2)
    page.wait_for_timeout(500)
    assert "▽ desarmado" in page.inner_text("#status")
    arm.click()
    shows(page, "#status", "▲ armado")
    run.end()


def test_a_car_with_an_action_of_ones_own(start, browse, tmp_path):
    (words := tmp_path / "words.yaml").write_text(
        "version: 1\nactions: {dance: {words: [baila], label: {es: bailar}}}\nletters: {G: dance}"
    )
    skill = f"{{use: '{Path(__file__).parents[1] / 'skills.py'}:Dance', inputs: {{goals: decision.goals}}}}"
    (path := tmp_path / "graph.yaml").write_text(f"version: 1\nextends: robot\nactors: {{dancer: {skill}}}")
    run = start(path, "--robot", "car", "--world", "empty", "--vocabulary", words)
    page = browse(run.address)
    expect(page.locator("#ranges text")).to_have_count(1)
    say(page, "baila")
    shows(page, "#verdicts li:first-child", "aceptada bailar")
    assert run.end()["actions"] == ["dance"]


@pytest.mark.data
def test_a_word_sign_s_lesson_begins_with_its_meaning(start, browse, data, tmp_path):
    run = start(*EMPTY, "--local")
    page = browse(run.address, webcam(data, tmp_path, "B"))
    page.get_by_role("button", name="Cámara").click()
    page.get_by_text("Enséñale tus señas").click()
    for meaning, region, answer in (
        ("perro", "#enrolled", "ni una palabra"),
        ("sube", "#enrolment", "SUBE 1 / 3"),
    ):
        page.get_by_label("Una seña nueva").fill(meaning)
        shows(page, "#channels", "señas: ✓")
        page.keyboard.press("Enter")
        shows(page, region, answer)
