"""The console as people use it: in Chromium, with real recordings as its webcam and microphone."""

import csv
import io
import re
import time
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from playwright.sync_api import expect

from actors.perception.actor import load_library
from actors.perception.objects import store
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


def rename(page, listing, name, new_name):
    item = page.locator(f"{listing} li", has_text=name)
    item.locator("summary").click()
    item.get_by_label("Nuevo nombre").fill(new_name)
    page.keyboard.press("Enter")


def walks_and_stops(page, channel):
    shows(page, "#doing", "avanzar")
    shows(page, "#doing", f"por {channel}")
    shows(page, "#doing", f"detenido se le ordenó alto, por {channel}")


@pytest.mark.data
def test_by_sign_alone_and_the_log_keeps_no_picture(start, browse, data, tmp_path):
    run = start(*EMPTY, "--record", tmp_path / "run.mcap")
    page = browse(run.address, webcam(data, tmp_path, "AAB"))  # The first A may pass as the model loads.
    shows(page, "#chips", "grabando, sin imagen ni voz")
    page.get_by_role("button", name="Encender la cámara").click()
    shows(page, "#hand", "avanzar")
    expect(page.locator("#hand progress")).to_be_visible()
    walks_and_stops(page, "señas")
    summary = run.end()
    assert set(summary["actions"]) == {"forward", "stop"}
    assert summary["pose"]["x_m"] > 0.2
    assert not any(b"JFIF" in packet for _, _, packet in Log(tmp_path / "run.mcap").records())
    shows(page, ".robot", "El programa terminó")
    expect(page.locator("#doing")).to_be_hidden()
    expect(page.get_by_role("button", name="Encender la cámara")).to_be_visible()


@pytest.mark.data
def test_by_voice_alone_and_the_log_replays_with_its_sound(start, browse, data, milpies, tmp_path):
    run = start(*EMPTY, "--record", tmp_path / "run.mcap", "--record-media")
    words = ["avanza", "avanza", "alto"]  # The first may wait for the model to load.
    page = browse(run.address, microphone(data, tmp_path, words))
    shows(page, "#chips", "grabando, con imagen y voz")
    page.get_by_role("button", name="Encender el micrófono").click()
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
    for _ in range(16):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.id") == "typed":
            break
    page.keyboard.type("avanza tres metros\n")  # Its spaces stop nothing.
    shows(page, "#doing", "avanzar 3 m")
    page.wait_for_timeout(1000)
    page.keyboard.press("Space")
    shows(page, "#doing", "detenido")
    page.keyboard.type("avanza treinta metros\n")
    shows(page, "#reply", "20 m")
    expect(page.locator("#typed")).to_have_value("avanza treinta metros")
    page.keyboard.type("gira cuarenta grados\n")
    shows(page, "#countdown", "quedan")
    page.get_by_role("button", name="girar a la derecha 40°").press("Enter")
    shows(page, "#doing", "girar a la derecha")
    page.get_by_role("button", name="English").press("Enter")
    shows(page, "#history li:first-child", "Understood: turn right 40°")
    page.get_by_role("button", name="STOP").press("Enter")
    shows(page, "#history li:first-child", "Understood: stop")
    page.reload()
    expect(page.get_by_role("button", name="STOP")).to_be_visible()
    summary = run.end()
    assert summary["actions"] == ["forward", "stop", "right", "stop"]
    assert summary["pose"]["x_m"] > 0.1


def test_what_is_done_with_no_connection_is_shown_and_then_sent(start, browse):
    run = start(*EMPTY, "--local")
    giver, page = browse(run.address), browse(run.address)
    giver.get_by_role("button", name="explora", exact=True).click()
    shows(page, "#doing", "explorar")
    page.click("[data-tab=study]")
    page.evaluate("cut()")
    shows(page, ".robot", "Sin conexión")
    expect(page.locator("#doing")).to_be_hidden()
    page.keyboard.press("Escape")
    page.get_by_label("Un perfil nuevo").fill("ana")
    page.keyboard.press("Enter")
    shows(page, "#unsent", "Sin enviar: ALTO · «ana»")
    shows(giver, "#doing", "explorar")
    page.reload()
    shows(giver, "#chips", "perfil ana")
    shows(giver, "#doing", "se le ordenó alto, con un botón")
    expect(page.locator("#unsent")).to_be_hidden()
    assert run.end()["actions"] == ["explore", "stop"]


@pytest.mark.data
def test_only_the_page_that_gave_the_order_stops_it_by_leaving(start, browse, data, tmp_path):
    run = start(*EMPTY, "--local")
    page, watcher = browse(run.address), browse(run.address)
    onlooker = browse(run.address, browser.webcam(tmp_path, [(None, 1)]))
    onlooker.get_by_role("button", name="Encender la cámara").click()
    shows(onlooker, "#channels", "te está mirando")
    say(page, "abansa un metr y lego abansa")
    page.locator("#reply").get_by_role("button", name="avanza un metro y luego avanza").click()
    shows(watcher, "#doing", "avanzar")
    onlooker.close()
    watcher.wait_for_timeout(1000)
    page.reload()
    shows(watcher, "#doing", "se cerró o recargó la página que dio la orden")
    assert set(run.end()["actions"]) == {"forward"}


@pytest.mark.data
def test_a_study_with_a_profile_enrolment_trials_and_a_channel_off(start, browse, data, milpies, tmp_path):
    run = start(*EMPTY, "--local")
    page = browse(run.address, webcam(data, tmp_path, STATIC[0]))
    page.click("[data-tab=study]")
    for name, answer in (("../otro", "usa hasta 40 letras"), ("niña 1", "participa «niña 1»")):
        page.get_by_label("Un perfil nuevo").fill(name)
        page.keyboard.press("Enter")
        shows(page, "#notice", answer)
    page.get_by_label("Nombre del ensayo").fill(trial := "=<b>uno</b>")
    page.keyboard.press("Enter")
    shows(page, "#chips", trial)
    page.click("#switches [data-name=signs]")
    page.click("[data-tab=operate]")
    page.get_by_role("button", name="Encender la cámara").click()
    shows(page, "#channels", "canal apagado")
    say(page, "sube")
    shows(page, "#history", "subir")
    page.wait_for_timeout(2500)
    expect(page.locator("#history li")).to_have_count(1)
    page.click("[data-tab=teach]")
    page.get_by_role("button", name="Mis letras").click()
    shows(page, "#enrolment", "Primero enciende la cámara")
    page.click("[data-tab=study]")
    page.click("#switches [data-name=signs]")
    shows(page, "#enrolment", f"Haz y mantén {STATIC[1]}")
    with page.expect_download() as download:
        page.get_by_role("link", name="Descargar la tabla").click()
    with download.value.path().open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert [row[key] for key in ("trial", "profile", "typed", "channels_off")] == [
        f"'{trial}",
        "niña 1",
        "sube",
        "signs",
    ]
    assert run.end()["actions"] == ["raise"]  # The A that it learned moved nothing, and Ctrl-C has kept it.
    page = browse((run := start(*EMPTY, "--local", "--profile", "niña 1")).address)
    page.click("[data-tab=teach]")
    page.get_by_role("button", name="Mis letras", exact=True).click()
    shows(page, "#enrolment", f"Haz y mantén {STATIC[1]} 1 de 21")
    page.get_by_role("button", name="Terminar", exact=True).click()
    page.get_by_text("Letras que conoce a tu manera").click()
    page.get_by_role("button", name=f"Olvidar {STATIC[0]}").click()
    expect(page.locator("#signs li")).to_have_count(0)
    run.end()
    assert milpies.json("signs", "list", "--profile", "niña 1") == []


def test_the_world_in_3d(start, browse):
    page = browse(start(*EMPTY, "--local").address, size=(1000, 700))
    deadline_s, seen = time.monotonic() + 120, 0
    while seen < 4:  # In a row, as a camera that is put wrong may show it for a moment.
        assert time.monotonic() < deadline_s, "The robot was never drawn for long."
        page.click("[data-world=viewer]")  # Again, if the page has shed it.
        page.wait_for_timeout(500)
        view = np.array(PIL.Image.open(io.BytesIO(page.locator(".world").screenshot())).convert("RGB"), int)
        is_drawn = (view[..., 0] > 2 * view[..., 2] + 40).sum() > 100  # Its orange bands and legs.
        seen = seen + 1 if is_drawn and page.is_visible("#viewer") else 0


def test_the_nervous_system_shows_the_present_and_its_gait_slides(start, browse):
    run = start(*EMPTY, "--local")
    page = browse(run.address)
    page.click("[data-tab=nerves]")
    expect(page.locator("#wave polygon")).to_have_count(8)
    expect(page.locator("#graph svg")).to_contain_text("✓ locomoción")
    shows(page, "#wave", "En reposo")
    say(page, "explora")
    shows(page, "#wave", "Una neurona por pata")
    shows(page, "#neurons", "gana una")
    page.get_by_label("Pasos por segundo").fill("1.2")
    shows(page, "#gait", "--set cpg.frequency_hz=1.2")
    page.get_by_role("button", name="Restablecer").click()
    shows(page, "#sliders", "2.0 Hz")
    page.get_by_role("button", name="Su mapa").click()
    expect(page.locator("#map .free")).to_be_visible()
    page.keyboard.press("Escape")
    for region, text in (
        ("#wave", "En reposo"),
        ("#neurons", "En reposo"),
        ("#neurons", "rumbo elegido: en reposo"),
    ):
        shows(page, region, text)
    run.end()


def test_an_agent_is_taught_renamed_and_forgotten(start, browse):
    run = start(*EMPTY, "--local")
    page = browse(run.address)
    page.click("[data-tab=teach]")
    page.get_by_role("button", name="triángulos").click()
    expect(page.locator("#sightings")).to_contain_text("desconocido")
    form = page.locator("form", has_text="Nombre del agente")
    for name, answer in (("Rings", "ya está en uso"), ("<i>Tri</i>", "elige si lo atrae")):
        form.get_by_label("Nombre del agente").fill(name)
        page.keyboard.press("Enter")
        shows(page, "#notice", answer)
    form.get_by_label("lo repele").check()
    page.keyboard.press("Enter")
    expect(page.locator("#sightings")).to_contain_text("<i>Tri</i>: lo repele")
    rename(page, "#agents", "anillos", "dots")
    shows(page, "#notice", "ya está en uso")
    page.locator("#agents li", has_text="anillos").get_by_role("button", name="Olvidar").click()
    shows(page, "#notice", "olvidó")
    rename(page, "#agents", "Tri", "gato")
    expect(page.locator("#sightings")).to_contain_text("gato: lo repele")
    run.end()
    assert load_library(learned.load("agents")).agents.keys() == {"checks", "dots", "gato"}


def test_an_object_is_shown_and_then_named(start, browse, tmp_path):
    (tmp_path / "world.yaml").write_text(
        "version: 1\nobjects: [{name: lata, at: [0.55, 0], shape: cylinder, colour: [0.3, 0.22, 0.15],"
        " width_m: 0.05, height_m: 0.07}]"
    )
    run = start("robot", "--world", tmp_path / "world.yaml")
    page = browse(run.address)
    page.click("[data-tab=teach]")
    page.get_by_label("Nombre del objeto").fill("Lata")
    page.keyboard.press("Enter")
    shows(page, "#notice", "gíralo")
    expect(page.locator("#notice")).to_contain_text("aprendió «Lata»", timeout=120_000)
    expect(page.locator("#sightings")).to_contain_text("lata")
    rename(page, "#objects", "lata", "Bote")
    expect(page.locator("#sightings")).to_contain_text("bote")
    page.click("[data-tab=operate]")
    page.get_by_role("button", name="busca bote").click()
    shows(page, "#reply", "Entendido: buscar bote")
    run.end()
    assert store.load().objects == ("bote",)


def test_a_replay_pauses_seeks_and_says_why(start, browse, milpies, tmp_path):
    said = "--say", "avanza medio metro", "--say", "gira a la izquierda@4", "--duration", 8
    milpies(*EMPTY, *said, "--fast", "--local", "--headless", "--record", tmp_path / "run.mcap")
    replay = start("replay", tmp_path / "run.mcap", "--stay")
    page = browse(replay.address)
    shows(page, "#doing", "girar a la izquierda")
    page.get_by_role("button", name="Pausa").click()
    shows(page, "#why", "se escribió «gira a la izquierda»")
    page.locator("#position").fill("0.1")
    shows(page, "#clock", "0:00 / 0:08")
    shows(page, "#doing", "avanzar 0.5 m")
    shows(page, "#why", "se escribió «avanza medio metro»")
    expect(page.locator("#history li")).to_have_count(1)
    expect(page.locator("#typed")).to_be_hidden()
    page.get_by_role("button", name="2. girar a la izquierda").click()
    shows(page, "#clock", "0:04")
    page.get_by_role("button", name="Seguir").click()
    shows(page, "#doing", "terminó «girar a la izquierda»")
    expect(page.locator("#why")).to_have_text(re.compile("quieto.*no tenía nada pendiente", re.DOTALL))
    assert "girar" not in page.inner_text("#why")
    assert replay.end()["matches"]


@pytest.mark.firmware
def test_hardware_is_armed_and_disarmed_here(start, browse):
    run = start(*EMPTY, "--body", "emulated", "--local")
    page = browse(run.address)
    shows(page, "#chips", "▲ armado")
    page.get_by_role("button", name="Desarmar").click()
    shows(page, "#chips", "▽ desarmado")
    arm = page.get_by_role("button", name="Armar")
    arm.hover()
    page.mouse.down(click_count=2)  # The second half of a double click on "Desarmar".
    page.mouse.up(click_count=2)
    page.wait_for_timeout(500)
    assert "▽ desarmado" in page.inner_text("#chips")
    arm.click()
    shows(page, "#chips", "▲ armado")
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
    assert "subir" not in page.text_content("#letters") and "sube" not in page.text_content("#more_examples")
    page.get_by_role("button", name="bailar").click()
    shows(page, "#history li:first-child", "Entendido: bailar")
    assert run.end()["actions"] == ["dance"]


@pytest.mark.data
def test_a_word_sign_s_lesson_begins_with_its_meaning(start, browse, data, tmp_path):
    run = start(*EMPTY, "--local")
    page = browse(run.address, webcam(data, tmp_path, "B"))
    page.get_by_role("button", name="Encender la cámara").click()
    page.click("[data-tab=teach]")
    for meaning, answer in (("perro", "ni una palabra"), ("sube", "SUBE 1 de 3")):
        page.get_by_label("Qué significa").fill(meaning)
        shows(page, "#channels", "te está mirando")
        page.keyboard.press("Enter")
        shows(page, "#enrolment", answer)
        expect(page.locator("#enrolment")).to_be_in_viewport(ratio=1)
