"""The commands that make pictures with no run: `draw` of a world, and `photograph`."""

import argparse
import zlib
from pathlib import Path

from graph import bundle
from graph.cli import run
from graph.storage import destinations
from schemas.errors import InputError
from schemas.robots.files import load_camera
from sim.actor import SimBody

WORLD_PARAMS = ("world", "robot", "vocabulary")
MAX_PHOTOS = 10_000  # Far more than teaching an agent can use.


def draw(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """Saves the world as a run with the same options and seed would find it."""
    parser.add_argument("--out", type=Path, metavar="FILE", help="a .png or .jpg (default: WORLD.png)")
    graph = [bundle.settings().DEFAULT_GRAPH] if arguments[0].startswith("-") else []
    file, args = run.parse(parser, [*graph, *arguments])
    plan = run.make_plan(file, args)

    import numpy as np

    from sim import snapshot

    name = next((name for name, actor in plan.actors.items() if "world" in actor.params), None)
    if not name:
        raise InputError(f"{args.graph} names no simulated world. Add --world, with the simulated body.")
    body = SimBody(**{key: value for key, value in plan.actors[name].params.items() if key in WORLD_PARAMS})
    path = args.out or Path(Path(body.world).name).with_suffix(".png")
    if path.suffix.lower() not in snapshot.PICTURES:
        raise InputError(f"{path}: the name must end in one of {', '.join(snapshot.PICTURES)}.")
    with destinations.writing([path], args.overwrite):
        body.snapshot = str(path)
        simulation = body.simulate(np.random.default_rng((plan.seed, zlib.crc32(name.encode()))))
        simulation.look()
        simulation.close()
    print(path)
    return 0


def photograph(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("textures", nargs="+", metavar="TEXTURE", help="a pattern's name or a picture file")
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER", help="gets a folder per texture")
    parser.add_argument("--count", type=int, default=24, help="photos of each (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--robot", default="", metavar="NAME|FILE", help="the robot, for its camera")
    parser.add_argument("--overwrite", action="store_true", help="replace photos that exist")
    options = parser.parse_args(arguments)
    if not 1 <= options.count <= MAX_PHOTOS or options.seed < 0:
        parser.error(f"--count must be from 1 to {MAX_PHOTOS}, and --seed must not be negative")
    if len({Path(texture).stem for texture in options.textures}) < len(options.textures):
        parser.error("two textures have one name, so their photos would share a folder")

    import cv2
    import numpy as np

    from sim import photos, textures

    camera, rng = load_camera(options.robot), np.random.default_rng(options.seed)
    names = [f"{options.seed}-{number:03}.jpg" for number in range(options.count)]
    for texture in options.textures:
        textures.paint(texture)
        for name in names:
            destinations.refuse_to_overwrite(options.out / Path(texture).stem / name, options.overwrite)
    for texture in options.textures:
        folder = options.out / Path(texture).stem
        folder.mkdir(parents=True, exist_ok=True)
        for name, (rgb, _, _) in zip(
            names, photos.photograph(texture, options.count, camera, rng), strict=True
        ):
            jpeg = cv2.imencode(".jpg", rgb[..., ::-1], (cv2.IMWRITE_JPEG_QUALITY, 80))[1]
            with destinations.drafting(folder / name) as draft:
                draft.write_bytes(jpeg.tobytes())
        print(f"{folder}: {options.count} photos")
    return 0
