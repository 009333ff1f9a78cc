"""The `agents` command: teach, forget, list and evaluate."""

import argparse
import json
import typing
from pathlib import Path

from actors.perception.actor import BAD_NAME, MEMORY_KEY, VIGILANCE, is_name, load_library, taught
from graph import running
from graph.storage import destinations, learned
from schemas.errors import InputError, suggest
from schemas.robots.files import load_camera
from schemas.sightings import AGENT_DIAMETER_M, Lesson, Valence

MAX_PHOTOS = 200  # In one lesson.
DIAMETER_M = (0.02, 3.0)
VIGILANCES = (0.9, 0.95, 0.97, VIGILANCE, 0.99)
SAMPLES = Path(__file__).with_name("samples")


def agents(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    commands = parser.add_subparsers(required=True, metavar="teach|forget|list|evaluate")
    teach = commands.add_parser("teach", help="learn an agent from photos, also in graphs that are running")
    teach.add_argument("name", metavar="NAME")
    teach.add_argument("--as", dest="valence", required=True, choices=typing.get_args(Valence))
    teach.add_argument(
        "photos", nargs="+", type=Path, metavar="PHOTO", help="of the whole upright cylinder, or their folder"
    )
    default = "(default: %(default)s)"
    teach.add_argument("--diameter", type=float, default=AGENT_DIAMETER_M, metavar="METRES", help=default)
    teach.set_defaults(run=_teach)
    forget = commands.add_parser("forget", help="forget an agent")
    forget.add_argument("name", metavar="NAME")
    forget.set_defaults(run=_forget)
    commands.add_parser("list", help="list the agents that are known").set_defaults(run=_list)
    evaluate = commands.add_parser("evaluate", help="confusion matrices across vigilance")
    layout = "holds a folder of photos for each agent, named for it (default: a few simulated photos)"
    evaluate.add_argument("folder", nargs="?", type=Path, default=SAMPLES, metavar="FOLDER", help=layout)
    evaluate.add_argument("--vigilance", type=float, nargs="+", default=VIGILANCES, metavar="VALUE")
    evaluate.add_argument("--plot", type=Path, metavar="FILE", help="also draw them, as PNG, SVG or PDF")
    evaluate.add_argument("--overwrite", action="store_true", help="let --plot replace a file")
    evaluate.add_argument("--json", action="store_true")
    evaluate.set_defaults(run=_evaluate)
    for command in (teach, evaluate):
        command.add_argument("--robot", default="", metavar="FILE", help="the description, for its camera")
    options = parser.parse_args(arguments)
    options.run(options)
    return 0


def _teach(options: argparse.Namespace) -> None:
    from actors.media.recordings import PHOTO_SUFFIXES, files_in
    from actors.perception import augmentation
    from actors.perception.training import photos

    name = options.name.strip()
    if not is_name(name):
        raise InputError(f"{BAD_NAME.en.capitalize()}.")
    if not DIAMETER_M[0] <= options.diameter <= DIAMETER_M[1]:
        raise InputError(f"--diameter must be from {DIAMETER_M[0]} to {DIAMETER_M[1]:g} metres.")
    paths = list(map(Path, files_in(options.photos, PHOTO_SUFFIXES)))
    if len(paths) > MAX_PHOTOS:
        raise InputError(f"{len(paths)} photos are more than the limit of {MAX_PHOTOS} at a time.")
    by_photo = photos.views_to_learn(paths, load_camera(options.robot))
    load_library(learned.load(MEMORY_KEY))  # Reports a damaged file, and does not replace it.
    lesson = Lesson(name, options.valence, options.diameter, augmentation.flattened(by_photo))

    def teach(stored: bytes | None) -> bytes:
        if rival := load_library(stored).rival(name, [own for own, *_ in by_photo], VIGILANCE):
            raise InputError(
                f'These photos look like "{rival}", which is already known, so the two would be confused. '
                f'Teach them under that name, or first run "milpies agents forget {rival}".'
            )
        return taught(stored, lesson)

    learned.update(MEMORY_KEY, teach)
    _announce(lesson)


def _forget(options: argparse.Namespace) -> None:
    known = load_library(learned.load(MEMORY_KEY)).agents
    if options.name not in known:
        raise InputError(f'No agent is called "{options.name}". {suggest(options.name, known)}')
    lesson = Lesson(options.name, None, 0.0, ())
    learned.update(MEMORY_KEY, lambda stored: taught(stored, lesson))
    _announce(lesson)


def _announce(lesson: Lesson) -> None:
    told = running.teach("perception.lessons", lesson)
    done = f'Learned "{lesson.name}" as {lesson.valence}' if lesson.valence else f'Forgot "{lesson.name}"'
    print(f"{done}, also in {told} running graph(s)." if told else f"{done}.")


def _list(_: argparse.Namespace) -> None:
    for agent in load_library(learned.load(MEMORY_KEY)).agents.values():
        print(f"{agent.name:<16} {agent.valence:<11} {agent.diameter_m:g} m, {len(agent.top_down)} units")


def _evaluate(options: argparse.Namespace) -> None:
    from actors.perception.training import evaluation

    if not all(0 <= vigilance <= 1 for vigilance in options.vigilance):
        raise InputError("--vigilance must be from 0 to 1.")
    if options.plot and options.plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"{options.plot}: a plot's name must end in .png, .svg or .pdf.")
    library, camera = load_library(learned.load(MEMORY_KEY)), load_camera(options.robot)
    with destinations.writing([options.plot] if options.plot else [], options.overwrite):
        matrices = evaluation.confusions(options.folder, library, camera, options.vigilance)
        if options.plot:
            with destinations.drafting(options.plot) as draft:
                evaluation.plot(matrices, draft)
    if options.json:
        print(json.dumps([matrix._asdict() for matrix in matrices]))
    else:
        if options.folder == SAMPLES:
            print("On the bundled photos, which are simulated. Rows are the truth.\n")
        print("\n\n".join(matrix.table() for matrix in matrices))
