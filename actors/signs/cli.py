"""`milpies see` and `milpies signs`."""

import argparse
import json
from pathlib import Path
from typing import get_args

import msgspec

from actors.signs.actor import Signs
from actors.signs.labels import Method
from graph.actor import parameters
from graph.storage import destinations, learned
from schemas import documents
from schemas.evidence import describe_all

OPTIMIZERS = ("backpropagation", "momentum", "variable-rate", "conjugate-gradient", "levenberg-marquardt")
PLOT = Path("signs-confusion.png")


def see(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="a photo, a video, a .npy of MediaPipe Holistic, or a folder"
    )
    _add_reader_options(parser)
    options = parser.parse_intermixed_args(arguments)
    from actors.media.recordings import PHOTO_SUFFIXES, VIDEO_SUFFIXES, files_in, frames
    from actors.signs import reader
    from actors.signs.words import clips

    actor, paths = _actor(options), files_in(options.files, (*PHOTO_SUFFIXES, *VIDEO_SUFFIXES, ".npy"))
    for path in paths:  # A wrong name is reported before a model is loaded.
        if not Path(path).is_file():
            next(frames(path), None)
    new_reader = actor.readers(pictures=not all(map(clips.is_landmarks, paths)))
    knows_words = new_reader().words.watching
    for path in paths:
        events = new_reader().file(path)
        letters = reader.letters(events)
        words = [event.word for event in events if event.word]
        commands = tuple(command for event in events for command in event.commands)
        if options.json:
            line = {"input": path, "letters": letters, "commands": msgspec.to_builtins(commands)}
            line |= {"words": words} if knows_words else {}
            print(json.dumps(line, ensure_ascii=False), flush=True)
        else:
            seen = " ".join([*letters, *words]) or ("no sign" if knows_words else "no letter")
            print(f"{path}: {seen} -> {describe_all(commands) or 'no command'}")
    return 0


def signs(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    jobs = parser.add_subparsers(dest="job", required=True)
    folders = {"nargs": "+", "type": Path, "metavar": "FOLDER", "help": "pictures, as FOLDER/LETTER/NAME.jpg"}

    train = jobs.add_parser("train", help="train a recogniser on folders of pictures sorted by letter")
    train.add_argument("folders", **folders)  # type: ignore[arg-type]
    about = "the weights; plots go beside them"
    train.add_argument("--output", type=Path, default="signs.msgpack", metavar="FILE", help=about)
    train.add_argument("--recogniser", choices=get_args(Method), default="landmarks")
    about = "all: compare the thesis's five, and keep the best"
    train.add_argument("--optimizer", choices=("adam", *OPTIMIZERS, "all"), default="adam", help=about)
    train.add_argument("--poses", type=Path, metavar="FILE", help="also save each letter's average hand")
    train.add_argument("--overwrite", action="store_true", help="replace files that exist")
    train.add_argument("--json", action="store_true", help="print JSON")

    evaluate = jobs.add_parser("evaluate", help="measure a recogniser on such folders, videos included")
    evaluate.add_argument("folders", **folders)  # type: ignore[arg-type]
    about = f"the confusion matrix (default: {PLOT}, numbered if taken)"
    evaluate.add_argument("--plot", type=Path, metavar="FILE", help=about)
    evaluate.add_argument("--overwrite", action="store_true", help="replace a plot that exists")
    _add_reader_options(evaluate)

    about = "adapt to one person's hands, or add a sign of their own"
    enroll = jobs.add_parser("enroll", aliases=["teach"], help=about)
    about = "letters, or a new sign's name; by default all static letters"
    enroll.add_argument("signs", nargs="*", metavar="SIGN", help=about)
    enroll.add_argument("--means", default="", metavar="TEXT", help="a new sign's order, or one word of one")
    source = enroll.add_mutually_exclusive_group()
    source.add_argument("--webcam", default="0", metavar="DEVICE", help="the camera to sign to")
    source.add_argument("--folder", type=Path, help="take photos or videos from FOLDER/SIGN/ instead")
    about = "videos or .npy files of MediaPipe Holistic (or their folder), with a word sign 3 times in all"
    source.add_argument("--clips", nargs="+", type=Path, metavar="FILE", help=about)
    source.add_argument("--forget", action="store_true", help="forget these signs, or all")
    enroll.add_argument("--word", action="store_true", help="at the webcam, a word sign and not a still hand")
    _add_operator_options(enroll)

    listing = jobs.add_parser("list", help="a profile's signs, and what each means")
    listing.add_argument("--json", action="store_true", help="print JSON")
    export = jobs.add_parser("export", help="write a profile's signs to a file, to share them")
    export.add_argument("--overwrite", action="store_true", help="replace a file that exists")
    import_ = jobs.add_parser("import", help="add the signs in such a file to a profile")
    import_.add_argument("--overwrite", action="store_true", help="replace signs of the same names")
    for job in (export, import_):
        job.add_argument("file", type=Path, metavar="FILE")
    for job in (listing, export, import_):
        _add_operator_options(job)

    options = parser.parse_args(arguments)
    if options.job in ("enroll", "teach"):
        from actors.media.recordings import VIDEO_SUFFIXES, files_in
        from actors.signs.training import enroll_command

        if options.clips:
            options.clips = list(map(Path, files_in(options.clips, (*VIDEO_SUFFIXES, ".npy"))))
        enroll_command.enroll(options)
        return 0
    if options.job in ("list", "export", "import"):
        from actors.signs import sharing

        {"list": sharing.show, "export": sharing.export, "import": sharing.import_}[options.job](options)
        return 0
    from actors.signs.training import evaluation

    if options.job == "train":
        names = OPTIMIZERS if options.optimizer == "all" else (options.optimizer,)
        with destinations.writing(_trained_files(options), options.overwrite):
            report = evaluation.train(
                options.folders, options.recogniser, names, options.output, options.poses
            )
    else:
        plot = options.plot or (PLOT if options.overwrite else destinations.unused(PLOT))
        with destinations.writing([plot], options.overwrite):
            report = evaluation.evaluate(options.folders, _actor(options), plot)
    print(json.dumps(report, ensure_ascii=False) if options.json else evaluation.in_words(report))
    return 0


def _trained_files(options: argparse.Namespace) -> list[Path]:
    """All that `evaluation.train` writes."""
    output: Path = options.output
    endings = [f"trial{output.suffix}", "confusion.png"]
    if options.optimizer != "adam":
        endings.append("optimizers.png")
    beside = [output.parent / f"{output.stem}-{ending}" for ending in endings]
    return [output, *beside, *([options.poses] if options.poses else [])]


def _add_operator_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--vocabulary", default="", metavar="FILE", help="your own letters and words")
    parser.add_argument("--profile", default="default", metavar="NAME", help="the operator, as enrolled")


def _add_reader_options(parser: argparse.ArgumentParser) -> None:
    _add_operator_options(parser)
    parser.add_argument("--hold", default=str(Signs.hold_s), metavar="SECONDS", help="of a held letter")
    parser.add_argument("--recogniser", choices=get_args(Method), default="landmarks")
    parser.add_argument("--weights", default="", metavar="FILE", help='from "milpies signs train"')
    parser.add_argument("--json", action="store_true", help="print JSON")


def _actor(options: argparse.Namespace) -> Signs:
    hold = documents.Node(options.hold, "--hold")
    actor = Signs(**vars(options), hold_s=documents.convert(hold, parameters(Signs)["hold_s"], "the hold"))
    actor.memory = learned.load(actor.memory_key())
    return actor
