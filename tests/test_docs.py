"""The manual's commands run, and its links and file names lead somewhere.

A block marked `sh` is run. One marked `console` needs a device, other machines, a password or minutes,
or repeats a slow step of the tutorial. There, a block marked `text` is part of what the last one printed.
"""

import math
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

import graph

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TUTORIAL, INICIO = ROOT / "docs/tutorial.md", ROOT / "docs/inicio.md"
NEED_DATA = {"speech", "signs", "perception", "tutorial-3"}
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
ENDS = {"--say", "--audio", "--video", "--duration"}
DEVICES = {"--mic", "--webcam"}


def read(page):
    return page.read_text(encoding="utf-8")


def commands(block):
    for line in block.splitlines():
        if (words := shlex.split(line, comments=True)) and words[0] != "source":
            yield words, int("# exit status 1" in line)


def examples():
    """Each page with commands. The tutorial goes step by step, and stands for its Spanish version too."""
    texts = {page.stem: read(page) for page in PAGES if page not in (TUTORIAL, INICIO)}
    steps = re.split(r"^## \d", read(TUTORIAL), flags=re.MULTILINE)
    texts |= {f"tutorial-{number}": text for number, text in enumerate(steps)}
    for name, text in texts.items():
        if script := "".join(block for language, block in BLOCK.findall(text) if language == "sh"):
            needs = {"firmware": "emulated" in script, "data": name in NEED_DATA}
            marks = [getattr(pytest.mark, group) for group, is_needed in needs.items() if is_needed]
            yield pytest.param(name, text, id=name, marks=marks)


def without_figures(text):
    """Figures differ between physics engines, and spacing with them."""
    return " ".join(re.sub(r"[-+]?\d[\d.]*", "0", text).split())


@pytest.fixture
def users_files(name, text, tmp_path, request):
    """Stands in for the files that a page's examples name, and writes those that it shows."""
    for language, block in BLOCK.findall(text):
        if language in ("python", "yaml") and (file := re.match(r"# (\S+\.(py|yaml))\n", block)):
            (tmp_path / file[1]).write_text(block, encoding="utf-8")
    data = request.getfixturevalue("data") if name in NEED_DATA else None
    if name == "speech":
        words = data / "speech/words_mx"
        (tmp_path / "grabaciones").mkdir()
        rows = ["path,text"]
        for word in ("alto", "avanza"):
            rows.append(
                f"{Path(shutil.copy(min(words.glob(f'{word}/*')), tmp_path / 'grabaciones')).name},{word}"
            )
        (tmp_path / "grabaciones/manifest.csv").write_text("\n".join(rows), encoding="utf-8")
        shutil.copy(min(words.glob("avanza/*")), tmp_path / "orden.m4a")
    if name == "perception":
        shutil.copy(data / "vision/scenes/desk.jpg", tmp_path / "foto.jpg")
    if name == "tutorial-3":
        views = sorted(data.glob("vision/objects/cup5/090-*"))
        (tmp_path / "fotos").mkdir()
        for stem, view in [*((f"fotos/{view.stem}", view) for view in views[::2]), ("prueba", views[1])]:
            mug = Image.open(view).convert("RGBA").resize((200, 200))
            photo = Image.new("RGB", (640, 480), (200, 195, 185))
            photo.paste(mug, (220, 200), mug)
            photo.save(tmp_path / f"{stem}.jpg")
    if name == "signs":
        signs = data / "signs"
        for letter in "RU":
            shutil.copytree(signs / "lsm_tec" / letter, tmp_path / "fotos" / letter)
        shutil.copy(next(signs.glob("lsm_tec/A/*")), tmp_path / "foto.jpg")
        shutil.copy(next(signs.glob("lsm_tec/J/*")), tmp_path / "vídeo.mp4")


def run(block, folder):
    """Runs a block of commands, and returns all that they printed."""
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    printed = ""
    for words, status in commands(block):
        if words[1] == "robot" and (DEVICES & {*words} or not ENDS & {*words}):
            words.insert(1, "check")  # It would wait for a person.
        done = subprocess.run(
            words, cwd=folder, env=environment, capture_output=True, encoding="utf-8", timeout=300
        )
        assert done.returncode == status, f"{shlex.join(words)}\n{done.stdout}{done.stderr}"
        printed += done.stdout + done.stderr
    return printed


@pytest.mark.real_time
@pytest.mark.parametrize(("name", "text"), list(examples()))
def test_its_commands(name, text, users_files, tmp_path):
    printed = ""
    for language, block in BLOCK.findall(text):
        if language == "sh":
            printed = run(block, tmp_path)
        elif language == "text" and name.startswith("tutorial"):
            for shown in re.split("[\n…]", block):
                assert without_figures(shown) in without_figures(printed)
    if name == "tutorial-5":
        assert read(tmp_path / "mine.py") in text
    if name == "extending":
        options = {"vocabulary": tmp_path / "words.yaml", "say": ["sígueme"], "world": tmp_path / "ball.yaml"}
        options["world"].write_text("version: 1\nobjects: [{name: pelota, at: [-1, 1]}]", encoding="utf-8")
        pose = graph.run(tmp_path / "follow.yaml", options=options, duration_s=15, fast=True, local=True)[
            "pose"
        ]
        assert 0.5 < math.dist((pose["x_m"], pose["y_m"]), (-1, 1)) < 0.9


def test_the_tutorial_has_the_same_commands_files_and_output_in_both_languages():
    assert BLOCK.findall(read(INICIO)) == BLOCK.findall(read(TUTORIAL))


def test_the_tutorial_needs_no_posix_shell():
    for language, block in BLOCK.findall(read(TUTORIAL)):
        for line in block.splitlines() if language in ("sh", "console") else ():
            assert line.split()[0] in ("milpies", "python", "mkdir", "cd")
            assert not re.search(r"[$`]", line)
            assert not re.search(r"[*<>|&;,'\\]", re.sub(r'"[^"]*"', "", line)), line


@pytest.mark.slow
@pytest.mark.parametrize("name", ["python", "laboratory"])
def test_its_python_examples_run_in_order(name, tmp_path):
    blocks = BLOCK.findall(read(ROOT / f"docs/{name}.md"))
    script = "\n".join(block for language, block in blocks if language == "python")
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, timeout=300)
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_its_links_and_source_files_exist(page):
    text = read(page)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", read(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
    for name in re.findall(r"`(\w+/[\w/]+\.(?:py|yaml|c))`", BLOCK.sub("", text)):
        assert any((ROOT / folder / name).exists() for folder in ("", "actors", f"actors/{page.stem}")), name
