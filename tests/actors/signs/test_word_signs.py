"""Word signs, made by a drawn signer with the average hands, and by real ones in the tests marked `data`."""

import json
from argparse import ArgumentParser
from contextlib import nullcontext
from pathlib import Path

import msgspec
import numpy as np
import pytest

from actors.capture.sources import POSES
from actors.enrolment import EnrolmentWizard
from actors.media import recordings
from actors.signs import cli, geometry
from actors.signs.actor import Signs
from actors.signs.profile import SignProfile, decode
from actors.signs.tracking.skeleton import Body
from actors.signs.training import enroll_command
from actors.signs.training.enroll_command import teacher_for
from actors.signs.words import postures, teaching, templates
from actors.signs.words.guide import WordGuide
from actors.signs.words.sign import WordSign
from benchmarks import word_signs as benchmark
from graph.testing import Bench
from schemas.evidence import STOP
from schemas.hands import SignExamples
from schemas.media import FRAME_NS, Frame
from schemas.operator import Prompt

SHAPES = {name: np.reshape(each, (21, 3)) for name, each in json.loads(POSES.read_text())["poses"].items()}
WIDTH, NECK = 0.4, np.array([0.66, 0.5])  # The shoulders' width and middle, in picture heights.
REST = ("S", -0.4, 1.7)

# Each is the right hand's shapes and places in turn, in shoulder widths from the neck, with seconds for each.
SIGNS = {
    "vaso": [("C", -0.5, 0.4, 0.1), ("C", -0.1, -0.4, 0.5), ("C", -0.1, -0.4, 0.2)],
    "cocina": [("V", 0.4, 0.3, 0.1), ("V", -0.7, 0.3, 0.4), ("V", 0.4, 0.3, 0.4)],
    "llevar": [("O", -0.9, -0.5, 0.1), ("Y", 0.2, 0.1, 0.6), ("Y", 0.2, 0.1, 0.1)],
    "lejos": [("A", -0.8, -0.6, 0.1), ("A", -0.8, -0.6, 0.8), ("L", 0.3, -0.6, 0.5)],
    "plano": [("S", 0.3, 0.2, 0.1), ("S", -0.3, -0.5, 0.4), ("B", -0.8, -0.1, 0.3), ("B", -0.8, -0.1, 0.3)],
    "basta": [("I", -0.9, 0.5, 0.1), ("I", -0.9, -0.7, 0.3), ("W", 0.0, -0.7, 0.4)],
    "palma": [("PALM", -0.6, -0.2, 0.1), ("PALM", -0.6, -0.2, 1.0)],
}
SIGNS["barrido"] = SIGNS["plano"][:-1]
SIGNS["ola"] = [("PALM", x, -0.2, 0.22) for x in (-0.6, -0.4, -0.8, -0.4, -0.8)]
SIGNS["vaso largo"] = [*SIGNS["vaso"], ("U", 0.6, -0.4, 0.4), ("U", 0.6, 0.5, 0.4)]


def hand(shape, x, y):
    return 0.3 * WIDTH * geometry.normalised(SHAPES[shape]) + (*(NECK + WIDTH * np.array([x, y])), 0)


def body(right, left=None):
    pose, hands = np.zeros((33, 3)), np.full((2, 21, 3), np.nan)
    pose[:] = (NECK[0], NECK[1] + 2 * WIDTH, 0)
    pose[[0, 11, 12], :2] = NECK + WIDTH * np.array([(0, -0.6), (0.5, 0), (-0.5, 0)])
    for side, points in enumerate((left, right)):
        if points is not None and points[9, 1] < 1:
            hands[side], pose[[15 + side, 19 + side]] = points, (*points[9, :2], 1)
    return Body(pose, hands)


def signing(*names, seed=0, pace=1.0, linger_s=0.0):
    """From rest to rest, at 30 frames a second, with no pause between the signs. No two seeds are alike."""
    rng, frames = np.random.default_rng(seed), [hand(*REST)] * 12
    for name in names:
        first, *rest = SIGNS.get(name) or [(name, -0.6, 0.1, 0), (name, -0.6, 0.1, 1.0)]  # Or a held letter.
        shift = rng.normal(0, 0.04, 2)
        for shape, x, y, seconds in [(*first[:3], 0.3), first, *rest]:
            count = round(30 * seconds * rng.uniform(0.85, 1.15) / pace)
            frames += list(np.linspace(frames[-1], hand(shape, x + shift[0], y + shift[1]), count + 1)[1:])
    frames += [frames[-1]] * round(30 * linger_s)
    frames += [*np.linspace(frames[-1], hand(*REST), 9), *[hand(*REST)] * 25]
    return [body(each + rng.normal(0, 0.001, each.shape)) for each in frames]


def timed(bodies):
    return [(at * FRAME_NS, each) for at, each in enumerate(bodies)]


def examples(name, meaning, seeds=(1, 2, 3)):
    made = [postures.resampled(timed(signing(name, seed=seed))) for seed in seeds]
    return teaching.examples_of([templates.repetitions(each)[0] for each in made], meaning)


class Camera:
    """A whole reader, given landmarks: the signer's body, and for letters their right hand or `shown`."""

    def __init__(self, **meanings):
        words = {name: examples(name.replace("_", " "), means) for name, means in meanings.items()}
        self.reader = benchmark.actor_with(words).readers(pictures=False)()
        self.now_ns, self.events = 0, []

    def watch(self, bodies, shown=None):
        for each in bodies:
            self.now_ns += FRAME_NS
            self.reader.words.body(self.now_ns, each)
            right = None if np.isnan(each.hands[1]).any() else each.hands[1]
            event = self.reader.hand(self.now_ns, right if shown is None else shown)
            self.events += [(self.now_ns, each) for each in (*self.reader.word_events(), event) if each]
        return self

    @property
    def actions(self):
        return [command.action for _, event in self.events for command in event.commands]

    @property
    def words(self):
        return [event.word for _, event in self.events if event.word]


def test_words_with_no_pause_between_them_make_one_order():
    camera = Camera(vaso="vaso", cocina="cocina", llevar="llevar").watch(signing("vaso", "cocina", "llevar"))
    assert camera.words == ["vaso", "cocina", "llevar"]
    ((command,),) = [event.commands for _, event in camera.events if event.commands]
    assert (command.action, command.object, command.place) == ("carry", "vaso", "cocina")


@pytest.mark.parametrize("pace", [0.6, 1.0, 1.6])
def test_a_sign_counts_once_each_time_at_any_pace_amid_others(pace):
    camera = Camera(cocina="sube")
    for seed in (4, 5):
        camera.watch(signing("llevar", "cocina", "vaso", seed=seed, pace=pace))
    assert camera.words == ["cocina", "cocina"]


def narrowly(name, made):
    """What is found if the sign's limit only just admits the signing."""
    sign, other = WordSign(examples(name, "sube")), WordSign(examples("llevar", "baja"))
    sign.limit = sign.distance(postures.resampled(timed(made))) + 0.05
    return benchmark.moves(benchmark.read({name: sign, "llevar": other}, timed(made)))


def test_a_narrow_match_counts_unless_untaught_signing_follows():
    assert narrowly("vaso", signing("vaso", seed=7)) == ["vaso"]
    assert narrowly("vaso", signing("vaso", seed=7, linger_s=3)[:-34]) == ["vaso"]
    assert narrowly("vaso", signing("vaso", "llevar", seed=7)) == ["vaso", "llevar"]
    assert narrowly("vaso", signing("vaso", "cocina", seed=7)) == []


def test_the_arm_s_path_counts_where_the_hand_was_lost():
    def blurred(name, seed):
        made = signing(name, seed=seed)
        lost = [each._replace(hands=np.full_like(each.hands, np.nan)) for each in made[44:]]
        return postures.resampled(timed([*made[:44], *lost]))

    shown = [templates.repetitions(blurred("vaso largo", seed))[0] for seed in range(3)]
    sign = WordSign(teaching.examples_of(shown, "sube"))
    assert all(template.place[-1, 1, 0] > 0.4 for template in sign.templates)  # It was lost at about -0.1.
    assert sign.distance(blurred("vaso largo", 7)) < sign.limit


def test_either_hand_at_any_distance_and_frame_rate():
    sign, made = WordSign(examples("vaso", "sube")), signing("vaso", seed=7)
    left = postures.mirrored(postures.resampled(timed(made)))
    far = postures.resampled(timed([Body(each.pose * (0.4, 0.4, 1), each.hands * 0.4) for each in made]))
    slow_camera = postures.resampled(timed(made)[::4])
    assert max(map(sign.distance, (left, far, slow_camera))) < sign.limit
    assert sign.distance(postures.resampled(timed(signing("C")))) > sign.limit


def test_the_mirror_image_of_a_sign_for_one_side_is_another_sign():
    left = examples("vaso", "gira a la izquierda")
    other_hand = [postures.mirrored(each) for each in WordSign(left).repetitions]
    right = WordSign(teaching.examples_of(other_hand, "gira a la derecha"))
    assert not teacher_for("").sign_problem("right", right, {"left": WordSign(left)})
    made = timed(signing("vaso", seed=7))
    assert benchmark.moves(benchmark.read({"left": WordSign(left), "right": right}, made)) == ["left"]
    assert not benchmark.read({"right": right}, made)


def test_a_longer_sign_wins_over_the_one_that_it_begins_with():
    for made, action in (("vaso", "raise"), ("vaso largo", "lower")):
        assert Camera(vaso="sube", vaso_largo="baja").watch(signing(made)).actions == [action]


def test_a_letter_within_a_sign_gives_no_command_and_alone_it_still_does():
    assert Camera(vaso="sube").watch(signing("lejos")).actions == ["forward"]
    assert Camera(lejos="sube").watch(signing("lejos", linger_s=1.5)).actions == ["raise"]
    assert Camera(lejos="sube").watch(signing("A")).actions == ["forward"]
    begun = signing("lejos")[:45]
    assert Camera(lejos="sube").watch([*begun, *begun[-1:] * 60]).actions == ["forward"]


def test_a_sign_that_ends_flat_is_obeyed_unless_the_hand_stays_up():
    assert Camera(plano="sube").watch(signing("plano")).actions == ["stop", "raise"]
    assert Camera(plano="sube").watch(signing("plano", linger_s=1.5)).actions == ["stop"]


def test_a_new_stop_drops_a_sign_that_waits_for_its_flat_hand_to_go():
    thrust = [body(hand("PALM", x, -0.1)) for x in np.linspace(-0.8, 0.4, 12)]
    made = [*signing("barrido")[:-34], *thrust, *thrust[-1:] * 7, *[body(None)] * 30]
    assert Camera(barrido="sube").watch(signing("barrido")).actions[-1] == "raise"
    assert Camera(barrido="sube").watch(made).actions == ["stop"]


@pytest.mark.parametrize("missing", [5, 10])
def test_a_gap_in_the_frames_is_not_taken_for_a_flat_hand_that_has_gone(missing):
    made = signing("plano", linger_s=1.5)
    for gap_at in range(len(made) - 85, len(made) - 55, 5):
        camera = Camera(plano="sube").watch(made[:gap_at])
        camera.now_ns += missing * FRAME_NS
        assert set(camera.watch(made[gap_at + missing :]).actions) == {"stop"}


def test_a_sign_that_ends_flat_is_a_word_like_any_other():
    for made in (("plano", "vaso"), ("vaso", "plano")):
        camera = Camera(plano="buscar", vaso="vaso").watch(signing(*made))
        assert (camera.words, camera.actions[-1]) == (list(made), "search")


def test_a_still_palm_is_never_a_wave_and_one_that_ends_a_wave_drops_it():
    assert Camera(ola="sube").watch(signing("palma")).actions == ["stop"]
    assert Camera(ola="sube").watch(signing("ola")).actions[-1] == "raise"
    assert set(Camera(ola="sube").watch(signing("ola", linger_s=0.7)).actions) == {"stop"}


@pytest.mark.parametrize("name", ["plano", "ola", "vaso"])
@pytest.mark.parametrize("then", [(), ("PALM",), ("B",)])
def test_no_taught_sign_delays_a_stop(name, then):
    made = signing(name, *then, linger_s=1.5)
    taught, untaught = Camera(**{name: "sube"}).watch(made), Camera().watch(made)
    with_it, without = (
        {time_ns for time_ns, event in camera.events if event.commands == STOP}
        for camera in (taught, untaught)
    )
    assert with_it >= without
    assert (taught.actions[-1] == "stop") == bool(without)


def test_a_stop_from_another_hand_overrules_a_sign():
    for x in (0.6, 2.0):  # The signer's other hand, and a second person's.
        camera = Camera(vaso="sube").watch(signing("vaso"), shown=hand("PALM", x, -0.2))
        assert camera.actions == ["stop"]


def test_a_sign_that_waits_for_a_longer_one_does_not_undo_a_stop():
    camera = Camera(vaso="sube", vaso_largo="baja")
    for each in signing("vaso", linger_s=2):
        waiting = camera.now_ns > 1.6e9
        camera.watch([each], shown=hand("PALM", -0.1, -0.4) if waiting else None)
    assert camera.actions[-1] == "stop"


def test_a_stop_drops_the_words_so_far():
    for stop in ("PALM", "basta"):
        camera = Camera(vaso="vaso", llevar="buscar", basta="alto").watch(signing("vaso", stop, "llevar"))
        assert [event.commands[0].object for _, event in camera.events if event.commands] == [None]


def test_a_sign_that_means_stop_acts_before_it_ends_and_even_while_spelling():
    made = signing("basta")
    camera = Camera(basta="alto").watch(signing("F"))
    assert camera.reader.view().spelled
    began_ns = camera.now_ns
    camera.watch(made)
    assert camera.actions == ["stop", "stop"]
    assert not camera.reader.view().spelled
    assert camera.events[-1][0] - began_ns <= (len(made) - 34) * FRAME_NS


def test_no_other_sign_counts_while_spelling_or_across_another_channel_s_order():
    assert not Camera(cocina="sube").watch(signing("F")).watch(signing("cocina")).words
    camera = Camera(vaso="vaso", cocina="cocina", llevar="llevar").watch(signing("vaso", "cocina"))
    assert camera.reader.view().words == ("vaso", "cocina")
    camera.reader.close_spelling()
    assert not camera.watch(signing("llevar")).actions


def lesson(*made, meaning="sube", known=()):
    """The answer to each prompt of a guided lesson, and the guide."""
    guide = WordGuide(
        "NUEVA", meaning, teacher_for(""), {name: WordSign(examples(name, "baja")) for name in known}
    )
    answers, now_ns = [], 0
    for seed, name in enumerate(made):
        guide.ask(now_ns)
        for each in signing(name, seed=seed) if name else [None] * 480:
            now_ns += FRAME_NS
            guide.body(now_ns, each)
            answers += filter(None, [guide.answer(now_ns)])
    return [answer.problem.en for answer in answers], guide


def test_a_guided_lesson():
    answers, guide = lesson("vaso", "", "vaso", "vaso", known=["cocina", "vaso largo"])
    assert answers == ["", teaching.NO_SIGN.en, "", ""]
    sign = WordSign(guide.examples)
    assert sign.distance(postures.resampled(timed(signing("vaso", seed=9)))) < sign.limit


def test_a_repetition_with_a_gap_in_its_frames_is_asked_for_again():
    guide, frames = WordGuide("NUEVA", "sube", teacher_for(""), {}), timed(signing("cocina"))
    guide.ask(0)
    for time_ns, each in frames[:26] + frames[44:]:
        guide.body(time_ns, each)
    assert "froze" in guide.answer(frames[-1][0]).problem.en


@pytest.mark.parametrize(
    ("made", "options", "problem"),
    [
        (["vaso"] * 3, {"known": ["cocina", "vaso"]}, "too like the sign vaso"),
        (["vaso"] * 3, {"known": ["vaso largo"], "meaning": "alto"}, "too like the sign vaso largo"),
        (["vaso", "cocina", "llevar"], {}, "not the same sign"),
        (["palma"] * 3, {}, "already the sign for stop"),
        (["vaso"], {"meaning": "perro"}, "neither an order nor a word"),
    ],
)
def test_a_lesson_is_refused(made, options, problem):
    answers, guide = lesson(*made, **options)
    assert problem in answers[-1]
    assert not guide.examples


@pytest.mark.data
def test_a_real_sign_is_not_taught_again_with_another_meaning(data):
    clips = sorted((data / "signs/lsm_words/session_a/adios").glob("*.npy"))
    assert list(benchmark.teach({"first": clips[:3], "again": clips[3:6]})) == ["first"]


def holistic(path, bodies, face=0):
    """As other people's files have them: in shares of a 4:3 picture, with zeros for no hand."""
    rows = [
        np.concatenate(
            [
                (np.insert(pose, 2, 0, axis=1) / (4 / 3, 1, 1, 1)).ravel(),
                np.ones(face),
                (hands / (4 / 3, 1, 4 / 3)).ravel(),
            ]
        )
        for pose, hands in bodies
    ]
    np.save(path, np.nan_to_num(rows))
    return path


def test_teaching_seeing_listing_sharing_and_forgetting(milpies, tmp_path):
    def enroll(name, means, *clips, status=0):
        return milpies(
            "signs", "enroll", name, "--means", means, "--profile", "ana", "--clips", *clips, status=status
        )

    clips = [holistic(tmp_path / f"{seed}.npy", signing("vaso", seed=seed)) for seed in range(3)]
    thrice = [each for seed in range(3) for each in signing("llevar", seed=seed)]
    enroll("vaso", "vaso", *clips)
    enroll("buscar", "buscar", holistic(tmp_path / "thrice.npy", thrice, face=1404))
    assert "too like the sign VASO" in enroll("copa", "sube", *clips, status=2).stderr
    assert "show it once" in enroll("copa", "sube", clips[0], status=2).stderr
    milpies("signs", "export", tmp_path / "ana.signs", "--profile", "ana")
    milpies("signs", "import", tmp_path / "ana.signs", "--profile", "beto")
    sentence = holistic(tmp_path / "order.npy", signing("llevar", "vaso", seed=8))
    seen = json.loads(milpies("see", sentence, "--profile", "beto", "--json").stdout)
    assert (seen["words"], seen["commands"]) == (["BUSCAR", "VASO"], [{"action": "search", "object": "vaso"}])
    milpies("signs", "enroll", "vaso", "--forget", "--profile", "beto")
    listed = json.loads(milpies("signs", "list", "--profile", "beto", "--json").stdout)
    assert listed == [{"name": "BUSCAR", "kind": "word", "means": "buscar"}]
    assert "is no profile" in milpies("signs", "import", sentence, status=2).stderr
    np.save(tmp_path / "wrong.npy", np.zeros((30, 126)))
    assert "shape (30, 126)" in milpies("see", tmp_path / "wrong.npy", status=2).stderr
    np.save(tmp_path / "huge.npy", np.arange(30 * 258).reshape(30, 258) * 1e300)
    assert not milpies("see", tmp_path / "huge.npy", "--profile", "ana").stderr


def test_an_imported_letter_cannot_take_over_a_stop(milpies, tmp_path):
    palms = SignExamples((tuple(SHAPES["PALM"].ravel().tolist()),) * 8)
    (tmp_path / "odd.signs").write_bytes(msgspec.msgpack.encode(SignProfile(lessons={"A": palms})))
    assert "already PALM" in milpies("signs", "import", tmp_path / "odd.signs", status=2).stderr


def test_a_damaged_word_sign_is_refused_and_never_crashes():
    whole, rng = examples("vaso", "sube"), np.random.default_rng(0)
    nobody = postures.packed(np.array([postures.NOBODY] * 9))
    for repetition in (b"1", whole.repetitions[0][:-2], nobody, rng.bytes(len(whole.repetitions[0]))):
        stored = {"words": {"X": {"meaning": "sube", "repetitions": [repetition] * 2}}}
        with pytest.raises(ValueError, match=r"."):
            decode(msgspec.msgpack.encode(stored))
    assert decode(msgspec.msgpack.encode(SignProfile(words={"X": whole}))).words == {"X": whole}


@pytest.mark.data
def test_real_signs_are_obeyed_and_others_are_not(data):
    every = benchmark.clips_of("session_a")
    taught = ("de_nada", "por_favor", "si", "nos_vemos_manana")
    signs = benchmark.signs_of(benchmark.teach({word: every[word][:3] for word in taught}))
    moved = {
        path: benchmark.moves(benchmark.read(signs, benchmark.bodies_of(path)))
        for word, paths in every.items()
        for path in paths[3 : 12 if word in taught else 6]
    }
    assert sum(found == [path.parent.name] for path, found in moved.items()) >= 32  # Of 36.
    assert not [path for path, found in moved.items() if set(found) - {path.parent.name}]


@pytest.mark.data
def test_the_console_s_lesson_on_video_and_then_the_sign_commands(data, tmp_path):
    video = sorted(Path(data, "signs/lsm_tec/NONE").glob("*.mp4"))[2]
    film = benchmark.retake([video] * 5, tmp_path / "film.avi", seed=0, rest_s=0.6)
    bench, wizard = Bench(Signs(), fed=["frames", "prompts"]), EnrolmentWizard.for_word("SUBE", "sube")
    bench.send("prompts", Prompt("signs", wizard.label, wizard.meaning))
    for _, encoded in recordings.frames(film):
        bench.send("frames", Frame(True, memoryview(encoded)))
        bench.run(1 / 30)
        if wizard.label and len(bench.sent["taken"]) > wizard.step:
            wizard.answer(bench.sent["taken"][-1].problem)
            bench.send("prompts", Prompt("signs", wizard.label, wizard.meaning))
    assert "SUBE is “sube”" in wizard.result("default").en
    assert list(decode(bench.memory).words) == ["SUBE"]
    assert {each.text for each in bench.sent["evidence"] if not each.says_stop} == {"sube"}


@pytest.mark.data
def test_signs_taught_on_video_move_the_robot(data, milpies, tmp_path):
    videos = sorted(Path(data, "signs/lsm_tec/NONE").glob("*.mp4"))
    for name, video in (("cocina", videos[2]), ("ir", videos[4])):
        clips = [benchmark.retake([video], tmp_path / f"{name}{seed}.avi", seed) for seed in range(3)]
        milpies("signs", "enroll", name, "--means", name, "--profile", "ana", "--clips", *clips)
    order = benchmark.retake([videos[2], videos[4]], tmp_path / "order.avi", seed=9)
    options = "--local", "--headless", "--fast", "--duration", "20", "--json"
    summary = json.loads(milpies("robot", "--video", order, "--profile", "ana", *options).stdout)
    assert summary["commands"][-1]["place"] == "cocina"
    assert abs(summary["pose"]["x_m"]) + abs(summary["pose"]["y_m"]) > 0.1


@pytest.mark.data
def test_a_lesson_at_the_webcam(data, milpies, tmp_path, monkeypatch, capsys):
    video = sorted(Path(data, "signs/lsm_tec/NONE").glob("*.mp4"))[2]
    film = benchmark.retake([video] * 4, tmp_path / "film.avi", seed=0, rest_s=0.6)
    monkeypatch.setattr(enroll_command, "_filming", lambda _: nullcontext(lambda _: recordings.frames(film)))
    assert cli.signs(ArgumentParser(), ["enroll", "arriba", "--means", "sube", "--word"]) == 0
    assert "(3/3)" in capsys.readouterr().err
    assert json.loads(milpies("see", video, "--json").stdout)["words"] == ["ARRIBA"]
