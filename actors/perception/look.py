"""`milpies look`: what the robot makes of photos."""

import argparse
import json
import sys
from pathlib import Path

import msgspec
from msgspec.structs import replace

from actors.perception.actor import MEMORY_KEY, VIGILANCE, load_library
from actors.perception.objects import store
from graph.storage import learned
from schemas.robots.files import load_camera

ADVICE = (
    "No taught object was found. It is found best as the robot would see it: standing on the floor, about "
    "half a metre away, with the camera low and level. A close-up, even one that taught it, may be missed."
)


def look(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument(
        "photos", nargs="+", metavar="PHOTO", help="as the robot's camera would take it, or a folder"
    )
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each")
    parser.add_argument("--robot", default="", metavar="NAME|FILE", help="for its camera's height and field")
    parser.add_argument("--vocabulary", default="", metavar="FILE", help="your own objects and places")
    parser.add_argument("--landmarks", default="", metavar="FILE", help="an appearance file")
    options = parser.parse_intermixed_args(arguments)
    import cv2

    from actors.media.recordings import PHOTO_SUFFIXES, files_in, on_white
    from actors.perception.photo_files import read_photo
    from actors.perception.recogniser import Recogniser

    cv2.setNumThreads(1)
    camera, library = load_camera(options.robot), load_library(learned.load(MEMORY_KEY))
    recogniser = Recogniser(library, VIGILANCE, options.landmarks, options.vocabulary)
    recogniser.know(taught := store.load())
    found: set[str] = set()
    for path in files_in(options.photos, PHOTO_SUFFIXES):
        rgba, scale = read_photo(Path(path))
        seen = [
            replace(each, box_px=tuple(round(px * scale) for px in each.box_px))
            for each in recogniser.recognise(on_white(rgba), camera)[0].seen
        ]
        found.update(each.name for each in seen)
        if options.json:
            print(
                json.dumps({"input": path, "sightings": msgspec.to_builtins(seen)}, ensure_ascii=False),
                flush=True,
            )
        else:
            print(f"{path}: {'; '.join(each.describe() for each in seen) or 'nothing'}", flush=True)
    if taught.objects and found.isdisjoint(taught.objects) and not options.json:
        print(ADVICE, file=sys.stderr)
    return 0
