"""`milpies objects` and `milpies markers`."""

import argparse
import sys
from pathlib import Path

from actors.language import vocabulary
from actors.perception.objects import store
from graph import running
from graph.storage import destinations, learned
from schemas.errors import InputError, suggest
from schemas.names import OBJECTS_KEY
from schemas.objects import StoredObject, TaughtThings, ThingLesson
from schemas.sightings import OPERATOR

MAX_PHOTOS = 60  # In one lesson.
HEIGHTS_M = 0.01, 2.0
ADVICE = "Take each with the whole object near the middle, before a plain background."


def objects(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    commands = parser.add_subparsers(required=True, metavar="teach|forget|list")
    teach = commands.add_parser("teach", help="learn an object from photos, also in graphs that are running")
    teach.add_argument("name", metavar="NAME")
    teach.add_argument(
        "photos", nargs="+", type=Path, metavar="PHOTO", help="about 8 from all round, or their folder"
    )
    teach.add_argument("--height", type=_metres, metavar="METRES", help="of the object, as it stands")
    teach.set_defaults(run=_teach)
    forget = commands.add_parser("forget", help="forget an object, or a place that has a marker")
    forget.add_argument("name", metavar="NAME")
    forget.set_defaults(run=_forget)
    commands.add_parser("list", help="list what has been taught").set_defaults(run=_list)
    options = parser.parse_args(arguments)
    options.run(options)
    return 0


def markers(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("names", nargs="+", metavar="NAME", help=f'a place, new or known, or "{OPERATOR}"')
    parser.add_argument("--out", type=Path, default=Path(), metavar="FOLDER", help="(default: this one)")
    parser.add_argument("--overwrite", action="store_true", help="replace files")
    parser.add_argument("--vocabulary", default="", metavar="FILE", help="your own places")
    options = parser.parse_intermixed_args(arguments)
    from actors.perception.marker_sheet import DPI, draw_sheet
    from actors.perception.markers import number_of

    taught, words = store.load(), vocabulary.load(options.vocabulary)
    given = (OPERATOR if name.lower() == "operator" else name for name in options.names)
    names = list(dict.fromkeys(_checked(name, "place", taught, words) for name in given))
    known = [OPERATOR, *words.places, *taught.places]
    owners = {number_of(name): name for name in known}
    for name in names:
        if (owner := owners.setdefault(number_of(name), name)) != name:
            raise InputError(f'"{name}" would have the same marker as "{owner}". Choose another name.')
    options.out.mkdir(parents=True, exist_ok=True)
    files = {name: [options.out / f"{name}{suffix}" for suffix in (".pdf", ".png")] for name in names}
    with destinations.writing([path for pair in files.values() for path in pair], options.overwrite):
        for name, (pdf, png) in files.items():
            sheet = draw_sheet(name)
            with destinations.drafting(pdf) as draft:
                sheet.save(draft, resolution=DPI, title=name)
            with destinations.drafting(png) as draft:
                sheet.save(draft, dpi=(DPI, DPI))
            if name not in known:
                _keep(ThingLesson(name, "place"))
            print(f"{name}: print {pdf} at 100%. {png} is the same page.")
    return 0


def _metres(text: str) -> float:
    try:
        if HEIGHTS_M[0] <= (metres := float(text.replace(",", "."))) <= HEIGHTS_M[1]:
            return metres
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(
        f"give metres, from {HEIGHTS_M[0]} to {HEIGHTS_M[1]:g}, such as 0.095 for 9.5 cm"
    )


def _checked(name: str, kind: str, taught: TaughtThings, words: vocabulary.Vocabulary) -> str:
    if objection := store.objection(name := store.spelled(name, taught, words), kind, taught, words):
        raise InputError(f"That name cannot be used: {objection.en}.")
    return name


def _teach(options: argparse.Namespace) -> None:
    name = _checked(options.name, "object", taught := store.load(), vocabulary.load())
    known = store.look_of(taught, name)
    if not (height_m := options.height or (known and known.height_m)):
        raise InputError(
            "Give the object's height with --height METRES. The robot tells its distance by that."
        )
    import cv2

    from actors.media.recordings import PHOTO_SUFFIXES, files_in
    from actors.perception.objects import cutouts, teaching
    from actors.perception.photo_files import read_photo

    paths = files_in(options.photos, PHOTO_SUFFIXES)
    if len(paths) > MAX_PHOTOS:
        raise InputError(f"{len(paths)} photos are more than the limit of {MAX_PHOTOS} at a time.")
    cv2.setNumThreads(1)
    photos = [read_photo(Path(path)).rgba for path in paths]
    found = cutouts.cut_out(photos)
    missed = [path for path, cutout in zip(paths, found, strict=True) if not cutout]
    if 2 * len(missed) > len(photos):
        raise InputError(f"No one object stands out in {', '.join(missed)}, so nothing was learned. {ADVICE}")
    if missed:
        print(f"The object was not found in {', '.join(missed)}. {ADVICE}", file=sys.stderr)
    shapes = [cutout.rgba for cutout in found if cutout]
    look = teaching.finished(teaching.teach(name, height_m, shapes, False, known))
    print(f'Learned "{name}" from {_photos(look)}{_keep(ThingLesson(name, "object", look))}.')


def _photos(look: StoredObject) -> str:
    return f"{len(look.cutouts)} photos" if len(look.cutouts) > 1 else "1 photo"


def _forget(options: argparse.Namespace) -> None:
    taught = store.load()
    known = (*taught.objects, *taught.places)
    if (name := store.spelled(options.name, taught, vocabulary.load())) not in known:
        raise InputError(
            f'Nothing that was taught is called "{name}". {suggest(name, known) if known else ""}'
        )
    print(f'Forgot "{name}"{_keep(ThingLesson(name, "forgotten"))}.')


def _keep(lesson: ThingLesson) -> str:
    """Stores it and tells the running graphs. Returns the end of a sentence that says so."""
    learned.update(OBJECTS_KEY, lambda stored: store.updated(stored, lesson))
    told = running.teach("objects.lessons", lesson)
    return f", also in {told} running graph(s)" if told else ""


def _list(_: argparse.Namespace) -> None:
    taught = store.load()
    for look in taught.looks:
        print(f"{look.name:<16} object  {look.height_m:g} m tall, from {_photos(look)}")
    for name in taught.places:
        print(f"{name:<16} place   with a marker")
    if not taught.looks and not taught.places:
        print('Nothing has been taught. See "milpies objects teach --help".', file=sys.stderr)
