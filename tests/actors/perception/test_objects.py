"""Real objects, taught and found through the commands and in a running graph."""

import json
import signal
import subprocess

import cv2
import numpy as np
import pytest

import graph
from actors.perception.actor import Perception
from actors.perception.objects import cutouts, store
from actors.perception.objects.actor import ObjectTeacher
from benchmarks import real_scenes
from graph.storage import learned
from graph.testing import Bench
from schemas.media import Image
from schemas.objects import SHOWING_S, Show
from schemas.robots.files import load_camera, load_description
from schemas.world import Item, World
from sim.camera import HeadCamera
from sim.renderer import Renderer

CUP, CUP_M = "cup4", 0.095


def save(rgb, path):
    cv2.imwrite(str(path), cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))
    return path


def on_tables(name, rng):
    return [
        real_scenes.set_into(real_scenes.table(rng), view, real_scenes.height_m(name), 0.3, rng, 0.2)
        for view in real_scenes.views(name, taught=True)
    ]


def in_scenes(name, count, rng, away_m=0.55):
    views, scenes = real_scenes.views(name, taught=False)[4:], real_scenes.scenes(tuning=False)[::7]
    return [
        real_scenes.set_into(real_scenes.scene(scene), view, real_scenes.height_m(name), away_m, rng)
        for view, scene in zip(views[:count], scenes, strict=False)
    ]


def look(milpies, *paths):
    return [json.loads(line)["sightings"] for line in milpies("look", *paths, "--json").stdout.splitlines()]


@pytest.fixture
def photos(tmp_path):
    made = on_tables(CUP, np.random.default_rng(0))
    return [save(rgb, tmp_path / f"taza {index}.jpg") for index, (rgb, _) in enumerate(made)]


@pytest.mark.data
def test_teach_find_name_and_forget(milpies, photos, tmp_path):
    assert "--height" in milpies("objects", "teach", "jarrito", *photos, status=2).stderr
    assert "from 8 photos" in milpies("objects", "teach", "Jarrito", tmp_path, "--height", "0,095").stdout
    assert milpies("objects", "list").stdout.split()[:3] == ["jarrito", "object", "0.095"]

    rng = np.random.default_rng(1)
    cups, cows = in_scenes(CUP, 8, rng), in_scenes("cow3", 4, rng)
    files = [save(rgb, tmp_path / f"{index}.png") for index, (rgb, _) in enumerate(cups + cows)]
    large = save(cv2.resize(cups[0][0], None, fx=5, fy=5), tmp_path / "large.jpg")
    *seen, [enlarged] = look(milpies, *files, large)
    found = [(each, box) for sightings, (_, box) in zip(seen, cups, strict=False) for each in sightings]
    assert len(found) >= 7 and not any(seen[8:])
    for each, box in found:
        assert (each["kind"], each["name"]) == ("object", "jarrito")
        assert real_scenes.overlap(each["box_px"], box) > 0.6
        assert each["distance_m"] * np.cos(np.radians(each["bearing_deg"])) == pytest.approx(0.6, rel=0.2)
    assert real_scenes.overlap(enlarged["box_px"], [5 * px for px in cups[0][1]]) > 0.6

    assert "jarrito" in milpies("parse", "tráeme el jarrito", "--json").stdout
    empty = save(real_scenes.table(np.random.default_rng(0)), tmp_path / "empty.png")
    assert "close-up" in milpies("look", empty).stderr
    assert "close-up" not in milpies("look", empty, large).stderr
    milpies("objects", "forget", "JARRITO")
    assert look(milpies, files[0]) == [[]]
    assert "jarrito" in milpies("objects", "forget", "jarrito", status=2).stderr


@pytest.mark.data
@pytest.mark.real_time
def test_a_running_robot_learns_it_at_once_and_a_suspended_one_holds_nothing_up(milpies, photos):
    command = [*milpies.command, "robot", "--local", "--headless", "--world", "empty", "--duration", "120"]
    with subprocess.Popen([*command, "--say", "sube@0.5"], stdout=subprocess.PIPE, text=True) as run:
        try:
            next(line for line in run.stdout if "accepted" in line)
            echo = [*milpies.command, "echo", "fusion.names", "--count", "1", "--pid", str(run.pid)]
            names = subprocess.Popen(echo, stdout=subprocess.PIPE, text=True)
            assert (
                "running graph"
                in milpies("objects", "teach", "jarrito", *photos[:2], "--height", CUP_M).stdout
            )
            assert "jarrito" in names.communicate(timeout=20)[0]
            run.send_signal(signal.SIGSTOP)
            assert "from 4 photos" in milpies("objects", "teach", "jarrito", *photos[1:4]).stdout
        finally:
            run.kill()


@pytest.mark.data
@pytest.mark.parametrize("backdrop", ["table", "scenes", "none", "transparent"])
def test_it_is_cut_out_of_photos_as_people_take_them(backdrop):
    rng, views = np.random.default_rng(0), real_scenes.views("pear4", taught=True)
    if backdrop == "table":
        made = on_tables("pear4", rng)
    elif backdrop == "scenes":
        made = in_scenes("pear4", 8, rng, away_m=0.3)
    else:
        flat = [np.where(view[..., 3:] > 127, view[..., :3], 255) for view in views]
        made = [(rgb, cv2.boundingRect(view[..., 3].copy())) for rgb, view in zip(flat, views, strict=True)]
    pictures = (
        views if backdrop == "transparent" else [cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA) for rgb, _ in made]
    )
    overlaps = [
        real_scenes.overlap(cutout.box_px, box)
        for cutout, (_, box) in zip(cutouts.cut_out(pictures), made, strict=True)
        if cutout
    ]
    assert len(overlaps) >= 5 and np.median(overlaps) > 0.65  # It may lose the stalk.


@pytest.mark.data
def test_it_is_shown_in_a_cluttered_room_and_then_seen_there():
    rng, room = np.random.default_rng(0), real_scenes.scene(real_scenes.VISION / "scenes/bookcase.jpg")
    teacher, perception = Bench(ObjectTeacher()), Bench(Perception())
    for bench in (teacher, perception):
        bench.send("description", load_description("car"))

    def show(bench, view, away_m):
        rgb, _ = real_scenes.set_into(room, view, CUP_M, away_m, rng, 0.1)
        for _ in range(3):
            bench.send("camera", Image(640, 480, rgb.reshape(-1).data))

    teacher.send("shows", Show("Mi taza"))
    for view in real_scenes.views(CUP, taught=True):
        show(teacher, view, 0.35)
    teacher.run(SHOWING_S + 5)
    assert [(taken.label, taken.problem.en) for taken in teacher.sent["taken"]] == [("Mi taza", "")]
    assert teacher.sent["names"][-1].objects == ("mi taza",)
    assert store.decode(teacher.memory).looks[0].height_m == pytest.approx(CUP_M, rel=0.15)
    perception.send("taught", teacher.sent["taught"][-1])
    show(perception, real_scenes.views(CUP, taught=False)[6], 0.6)
    assert [each.name for each in perception.sent["sightings"][-1].seen] == ["mi taza"]


def test_in_simulation_it_is_shown_a_thing_with_no_known_colour_and_fetches_it(tmp_path):
    (tmp_path / "world.yaml").write_text(
        "version: 1\nobjects: [{name: lata, at: [0.55, 0], shape: cylinder, colour: [0.3, 0.22, 0.15],"
        " width_m: 0.05, height_m: 0.07}]"
    )
    (tmp_path / "shower.py").write_text(
        "from graph import Actor, Output\nfrom schemas.objects import Show\n"
        "class Shower(Actor):\n    shows = Output(Show)\n"
        "    def start(self): self.at(10**9, self.show)\n"
        "    def show(self): self.shows.send(Show('lata'))\n"
    )
    (tmp_path / "graph.yaml").write_text(
        "version: 1\nextends: robot\nactors:\n  shower: {use: 'shower.py:Shower'}\n"
        "  objects: {inputs: {shows: shower.shows}}\n"
    )
    options = {"world": tmp_path / "world.yaml", "say": ["retrocede 20 centímetros y agarra la lata@20"]}
    summary = graph.run(tmp_path / "graph.yaml", options=options, duration_s=32, fast=True, local=True)
    assert [command["outcome"] for command in summary["commands"]] == ["done", "done"]
    assert store.load().objects == ("lata",)


@pytest.mark.parametrize(("shape", "colour"), [("cube", (0.5, 0.5, 0.55)), ("cylinder", (0.3, 0.22, 0.15))])
def test_a_plain_object_is_cut_out_whole_from_photos_in_which_it_has_hardly_moved(shape, colour):
    item = Item("caja", (0.3, 0), colour, shape=shape, width_m=0.05, height_m=0.05)
    camera = HeadCamera(load_camera(), 0.1, Renderer(World(1, objects=(item,))), np.random.default_rng(2))
    views = [camera.capture((x_m, 0, 0.1, 0, 0, 0, 1))[30:, 32:-32] for x_m in (0, 0.004)]
    for cutout in cutouts.cut_out([cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA) for rgb in views]):
        assert cutout.box_px[2:] == pytest.approx((20, 24), abs=3)
        assert (cutout.rgba[..., 3] > 128).mean() > 0.85


@pytest.mark.parametrize(
    ("name", "options", "error"),
    [
        ("alto", ["--height", 0.1], "already means something"),
        ("cocina", ["--height", 0.1], "is a place"),
        ("../x", ["--height", 0.1], "letters, digits or spaces"),
        ("taza", ["--height", 9.5], "such as 0.095 for 9.5 cm"),
        ("taza", ["--height", "nan"], "give metres"),
        ("taza", ["no.jpg", "--height", 0.1], "no.jpg"),
        ("taza", ["--height", 0.1], "No one object stands out"),
    ],
)
def test_bad_lessons(milpies, tmp_path, name, options, error):
    empty = save(real_scenes.table(np.random.default_rng(0)), tmp_path / "empty.png")
    assert error in milpies("objects", "teach", name, empty, *options, status=2).stderr
    assert not learned.path("objects").exists()
