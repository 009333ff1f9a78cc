"""`milpies hw`. The gateway's computer has few libraries, so each command imports what it needs itself."""

import argparse
import contextlib
import io
import pkgutil
import signal
import sys
import threading
import typing
from collections.abc import Callable
from pathlib import Path
from queue import SimpleQueue

import msgspec
from msgspec.structs import replace

from graph.storage import destinations
from hw import build, calibration
from hw.gateway import protocol, wifi
from hw.gateway.controller import Client
from hw.uno import bootloader, ports
from schemas.errors import InputError
from schemas.hardware import lacking
from schemas.mechanics import DEFAULT_ENGINE, EngineName


def hw(parser: argparse.ArgumentParser, arguments: list[str], simulated_body: str) -> int:
    """`simulated_body` names the actor that the emulated board moves."""
    actions = parser.add_subparsers(required=True, metavar="COMMAND")
    port, keys, robot, attached = (argparse.ArgumentParser(add_help=False) for _ in range(4))
    port.add_argument("--port", help="the Arduino's serial port (default: the one that is plugged in)")
    keys.add_argument("--keys", default="", metavar="FILE", help=f"(default: {protocol.default_keys()})")
    robot.add_argument("--robot", default="", metavar="NAME|FILE", help="(default: millipede)")
    # For "--body emulated": it talks over standard input and output, and ends when the input closes.
    attached.add_argument("--attached", action="store_true", help=argparse.SUPPRESS)
    remote = argparse.ArgumentParser(add_help=False, parents=[keys])
    remote.add_argument("--gateway", default=protocol.DEFAULT_ADDRESS, metavar="HOST[:PORT]")
    both = argparse.ArgumentParser(add_help=False, parents=[remote, robot])

    def action(
        name: str, summary: str, call: Callable[..., None] | None, *parents: argparse.ArgumentParser
    ) -> argparse.ArgumentParser:
        sub = actions.add_parser(name, help=summary, description=summary, parents=parents)
        sub.set_defaults(call=call)
        return sub

    setup = action("setup", "flash a robot on this computer, and calibrate a car by asking", _setup, port)
    setup.add_argument("--robot", metavar="NAME|FILE", help="(default: it asks)")
    setup.add_argument("--language", choices=("es", "en"), default="es", help="of the questions")
    action("flash", "write the firmware to the UNO", _flash, port)
    action("keys", "make the keys that a gateway needs on a network", _keys, keys)
    gateway = action("gateway", "connect the robot to a controller", _gateway, port, keys, attached)
    gateway.add_argument("--listen", default=protocol.DEFAULT_ADDRESS, metavar="HOST[:PORT]")
    gateway.add_argument(
        "--camera",
        default="0",
        help='a number, a device, an MJPEG address, a JPEG that is kept fresh, or "none"',
    )
    gateway.add_argument("--calibration", type=Path, default=calibration.default_path(), metavar="FILE")
    action("status", "print the robot's state and senses", _status, both)
    action("arm", "let the running graph move the robot", _arm, remote)
    action("disarm", "cut the motors' power", _disarm, remote)
    calibrate = action("calibrate", "correct servos, boards, stride, gyro or battery limit", None)
    test = action("test", "move one joint at a time", _test, both)
    test.add_argument("joints", nargs="*", metavar="JOINT", help="(default: all)")
    test.add_argument("--yes", action="store_true", help="do not ask first")
    drawing = action("drawing", "draw the robot's wiring, as SVG", _drawing, robot)
    drawing.add_argument("--out", type=Path, metavar="FILE", help="(default: print it)")
    drawing.add_argument("--overwrite", action="store_true", help="let --out replace a file")
    emulate = action("emulate", "run the firmware on a simulated robot", _emulate, robot, attached)
    emulate.add_argument("--port", type=Path, default="uno", help="the serial port to make (default: uno)")
    emulate.add_argument("--camera", type=Path, default="uno.jpg", help="its picture (default: uno.jpg)")
    emulate.add_argument("--world", default="home", metavar="empty|home|random|FILE")
    emulate.add_argument(
        "--vocabulary", default="", metavar="FILE", help="for the looks of the world's things"
    )
    emulate.add_argument("--engine", choices=typing.get_args(EngineName), default=DEFAULT_ENGINE)
    emulate.add_argument("--snapshot", default="", metavar="FILE")
    emulate.add_argument("--overwrite", action="store_true", help="let --snapshot replace a file")
    emulate.add_argument("--seed", type=int, nargs="+", default=[0])
    emulate.set_defaults(simulated_body=simulated_body)
    if arguments[:1] == ["calibrate"]:
        pkgutil.resolve_name("hw.bring_up:add_calibrate")(calibrate, both)
    args = parser.parse_args(arguments)
    args.call(args)
    return 0


def doctor() -> list[tuple[bool, str]]:
    """Lines for `milpies doctor`, each with whether all is well."""
    lines = [(False, f"Wi-Fi: {problem}") for problem in wifi.power_saving()]
    if not (found := ports.candidates()):
        return [(False, "Arduino: none is plugged in, which only the real robot needs."), *lines]
    for port, maker in found.items():
        try:
            ports.check_access(port)
            lines.append((True, f"Arduino: {port} ({maker})."))
        except InputError as error:
            lines.append((False, f"Arduino: {error}"))
    return lines


def _flash(args: argparse.Namespace) -> None:
    port = args.port or ports.find_port()
    bootloader.flash(port, build.firmware().read_bytes())
    print(f"The firmware is on the board at {port}.")


def _setup(args: argparse.Namespace) -> None:
    from hw.setup.command import set_up

    set_up(args.robot, args.port, args.language)


def _keys(args: argparse.Namespace) -> None:
    protocol.make_keys(path := Path(args.keys or protocol.default_keys()))
    print(f"The keys are in {path}. Copy it to the same place on the other computer, and keep it secret.")


def _gateway(args: argparse.Namespace) -> None:
    from hw.gateway.camera import JpegCamera
    from hw.gateway.server import Gateway
    from hw.uno.driver import Uno

    uno, camera = Uno(args.port), None if args.camera == "none" else JpegCamera(args.camera)
    gateway = Gateway(args.listen, args.keys, uno, camera, args.calibration)
    uno.open()
    print(f"The gateway listens at {gateway.address}", flush=True)
    with _until_ended(args.attached):
        gateway.serve(say=lambda line: None if args.attached else print(line, flush=True))


def _status(args: argparse.Namespace) -> None:
    from hw.bring_up import read_robot

    with contextlib.closing(Client(args.gateway, args.keys)) as client:
        report = read_robot(args, client)
    print(replace(report.state, lacks=lacking(report.missing)).describe())
    print(f"controller: {'connected' if report.controlled else 'none'}")
    for name, value in msgspec.to_builtins(report.senses).items() if report.senses else ():
        if name != "freezes" and value not in (None, ()):
            values = value if isinstance(value, tuple) else [value]
            print(f"{name}:", *(round(each, 2) if isinstance(each, float) else each for each in values))


def _arm(args: argparse.Namespace) -> None:
    with contextlib.closing(Client(args.gateway, args.keys)) as client:
        client.arm()
        print(client.query().state.describe())


def _disarm(args: argparse.Namespace) -> None:
    with contextlib.closing(Client(args.gateway, args.keys)) as client:
        print(client.disarm().state.describe())


def _test(args: argparse.Namespace) -> None:
    from hw.bring_up import move_joints

    move_joints(args)


def _drawing(args: argparse.Namespace) -> None:
    from hw import car_circuit, drawing
    from schemas.robots.files import load_description

    robot = load_description(args.robot)
    svg = (car_circuit if robot.wheels else drawing).draw(robot)
    if not args.out:
        print(svg, end="")
        return
    if args.out.suffix.lower() != ".svg":
        raise InputError(f"--out must end in .svg, unlike {args.out}.")
    with destinations.writing([args.out], args.overwrite), destinations.drafting(args.out) as draft:
        draft.write_text(svg, encoding="utf-8")
    print(args.out)


def _emulate(args: argparse.Namespace) -> None:
    import numpy as np

    from hw.emulator.board import Emulator
    from hw.emulator.loop import run_in_real_time
    from schemas.world import Drop

    def publish(port: str, message: object) -> None:
        if args.attached:
            print(port, msgspec.msgpack.encode(message).hex(), flush=True)

    if args.camera.exists():
        raise InputError(f"{args.camera} already exists. Choose another name with --camera.")
    if args.snapshot:
        destinations.check(Path(args.snapshot), args.overwrite)
    if min(args.seed) < 0:
        raise InputError("--seed must not be negative.")
    body = pkgutil.resolve_name(args.simulated_body)(
        world=args.world,
        robot=args.robot,
        vocabulary=args.vocabulary,
        snapshot=args.snapshot,
        engine=args.engine,
    )
    body.prepare()
    drops: SimpleQueue[Drop] = SimpleQueue()
    with (
        _until_ended(
            args.attached, lambda line: drops.put(msgspec.msgpack.decode(bytes.fromhex(line), type=Drop))
        ),
        contextlib.closing(body.simulate(np.random.default_rng(args.seed))) as simulation,
        Emulator(simulation.robot, args.port) as emulator,
    ):
        if not args.attached:
            print(f"Now run: milpies hw gateway --port {args.port} --camera {args.camera}", flush=True)
        try:
            run_in_real_time(emulator, simulation, args.camera, drops, publish)
        finally:
            args.camera.unlink(missing_ok=True)


def _until_ended(
    attached: bool, on_line: Callable[[str], None] = lambda _: None
) -> contextlib.AbstractContextManager[None]:
    """Ctrl-C, a kill and, if `attached`, the end of standard input all end a service in good order."""

    def watch_input() -> None:
        # Unbuffered, as Python cannot exit while a thread holds a buffer's lock.
        for line in io.FileIO(sys.stdin.fileno(), closefd=False):
            on_line(line.decode())
        signal.raise_signal(signal.SIGTERM)  # On Windows, `os.kill` would give no time to disarm.

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if attached:
        threading.Thread(target=watch_input, daemon=True).start()
    return contextlib.suppress(KeyboardInterrupt)
