"""The manual's commands run, and its links and file names lead somewhere.

A block marked `sh` is run. One marked `console` needs a device, other machines, a password or minutes.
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
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
ENDS = {"--say", "--audio", "--video", "--duration"}
DEVICES = {"--mic", "--webcam"}


def commands(page):
    for language, block in BLOCK.findall(page.read_text()):
        for line in block.splitlines() if language == "sh" else ():
            if (words := shlex.split(line, comments=True)) and words[0] != "source":
                yield words, int("# exit status 1" in line)


def marked(page):
    words = {word for command, _ in commands(page) for word in command}
    needs = {"firmware": "emulated" in words, "data": page.stem in ("speech", "signs", "perception")}
    return pytest.param(page, id=page.stem, marks=[getattr(pytest.mark, k) for k, v in needs.items() if v])


@pytest.fixture
def users_files(page, tmp_path, request):
    """Stands in for the files that a page's examples name, and writes those that it shows."""
    for language, block in BLOCK.findall(page.read_text()):
        if language in ("python", "yaml") and (name := re.match(r"# (\S+\.(py|yaml))\n", block)):
            (tmp_path / name[1]).write_text(block)
    if page.stem == "speech":
        words = request.getfixturevalue("data") / "speech/words_mx"
        (tmp_path / "grabaciones").mkdir()
        rows = ["path,text"]
        for word in ("alto", "avanza"):
            rows.append(
                f"{Path(shutil.copy(min(words.glob(f'{word}/*')), tmp_path / 'grabaciones')).name},{word}"
            )
        (tmp_path / "grabaciones/manifest.csv").write_text("\n".join(rows))
        shutil.copy(min(words.glob("avanza/*")), tmp_path / "orden.m4a")
    if page.stem == "perception":
        vision = request.getfixturevalue("data") / "vision"
        shutil.copy(vision / "scenes/desk.jpg", tmp_path / "foto.jpg")
        (tmp_path / "taza").mkdir()
        for view in sorted(vision.glob("objects/cup5/090-*"))[::4]:
            Image.open(view).convert("RGB").resize((200, 200)).crop((-80, -80, 280, 280)).save(
                tmp_path / f"taza/{view.stem}.jpg"
            )
    if page.stem == "signs":
        signs = request.getfixturevalue("data") / "signs"
        for letter in "RU":
            shutil.copytree(signs / "lsm_tec" / letter, tmp_path / "fotos" / letter)
        shutil.copy(next(signs.glob("lsm_tec/A/*")), tmp_path / "foto.jpg")
        shutil.copy(next(signs.glob("lsm_tec/J/*")), tmp_path / "vídeo.mp4")


@pytest.mark.parametrize("page", [marked(page) for page in PAGES if any(commands(page))])
def test_its_commands(page, users_files, tmp_path):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for words, status in commands(page):
        if words[1] == "robot" and (DEVICES & {*words} or not ENDS & {*words}):
            words.insert(1, "check")  # It would wait for a person.
        words = words[: words.index(">")] if ">" in words else words
        words = [str(each) for word in words for each in (tmp_path.glob(word) if "*" in word else [word])]
        done = subprocess.run(
            words, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == status, f"{shlex.join(words)}\n{done.stdout}{done.stderr}"
    if page.stem == "tutorial":
        assert (tmp_path / "mine.py").read_text() in page.read_text()
        options = {"vocabulary": tmp_path / "words.yaml", "say": ["sígueme"], "world": tmp_path / "ball.yaml"}
        options["world"].write_text("version: 1\nobjects: [{name: pelota, at: [-1, 1]}]")
        pose = graph.run(tmp_path / "follow.yaml", options=options, duration_s=15, fast=True, local=True)[
            "pose"
        ]
        assert 0.5 < math.dist((pose["x_m"], pose["y_m"]), (-1, 1)) < 0.9


@pytest.mark.parametrize("name", ["python", "laboratory"])
def test_its_python_examples_run_in_order(name, tmp_path):
    blocks = BLOCK.findall((ROOT / f"docs/{name}.md").read_text())
    script = "\n".join(block for language, block in blocks if language == "python")
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, timeout=300)
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_its_links_and_source_files_exist(page):
    text = page.read_text()
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
    for name in re.findall(r"`(\w+/[\w/]+\.(?:py|yaml|c))`", BLOCK.sub("", text)):
        assert any((ROOT / folder / name).exists() for folder in ("", "actors", f"actors/{page.stem}")), name
