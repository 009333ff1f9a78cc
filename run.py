"""Gathers each package's commands into one command line."""

from __future__ import annotations  # Python 3.8 can start the installing.

import argparse
import pkgutil
import sys
from pathlib import Path

# Each is called as function(parser, arguments) and returns the exit status.
COMMANDS = {
    "check": ("graph.cli.author:check", "validate a graph file"),
    "draw": ("run:draw", "draw a graph, or a simulated world"),
    "ports": ("graph.cli.author:ports", "list a graph's ports, with their types and fields"),
    "new": ("graph.cli.author:new", "write a commented graph and an example actor to start from"),
    "parse": ("actors.language.cli:parse", "turn text into commands, with no robot"),
    "hear": ("actors.speech.cli:hear", "turn recordings into commands, with no robot"),
    "see": ("actors.signs.cli:see", "turn photos or videos into signs and commands, with no robot"),
    "replay": ("graph.cli.replay:replay", "re-execute a recorded run, as it was or with a change"),
    "diff": ("graph.cli.logs:diff", "find where two logs differ"),
    "why": ("graph.cli.logs:why", "trace what a run was doing back to its cause"),
    "log": ("graph.cli.logs:log", "describe, export or plot a log"),
    "top": ("graph.cli.monitor:top", "show a running graph's rates, latencies, drops and CPU"),
    "echo": ("graph.cli.monitor:echo", "print the messages on a port of a running graph"),
    "sweep": ("graph.cli.sweep:sweep", "run many seeds or parameter values, in parallel"),
    "tune": ("actors.cpg.tuning.cli:tune", "search for a faster or a cheaper gait, in parallel"),
    "cluster": ("graph.cli.cluster:cluster", "start, join, describe or leave a cluster of machines"),
    "signs": ("actors.signs.cli:signs", "teach, list or share signs, or train or evaluate the recogniser"),
    "speech": ("actors.speech.cli:speech", "evaluate or enrol the speech recogniser"),
    "look": ("actors.perception.look:look", "show what the robot makes of photos, with no robot"),
    "objects": (
        "actors.perception.objects.cli:objects",
        "teach a real object from photos, or list or forget one",
    ),
    "markers": (
        "actors.perception.objects.cli:markers",
        "make printable markers for places and the operator",
    ),
    "agents": ("actors.perception.cli:agents", "teach or evaluate the agents that the robot knows"),
    "photograph": ("sim.cli:photograph", "photograph an agent's texture with the simulated camera"),
    "hw": ("run:hw", "flash, calibrate and arm the real robot, or run its gateway or emulator"),
    "doctor": ("run:doctor", "check cameras, microphones, serial ports and models"),
    "models": ("actors.cli:models", "download the models, for use offline"),
}
RUN = "graph.cli.run:run"


def draw(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """A graph's actors and edges; or its world, if there is a picture to write or no graph is named."""
    parser.epilog = 'To draw a world, see "milpies draw --world house --help".'
    options = [argument.partition("=")[0] for argument in arguments]
    is_world = "--out" in options or ("--world" in options and options[0].startswith("-"))
    return pkgutil.resolve_name("sim.cli:draw" if is_world else "graph.cli.author:draw")(parser, arguments)


def hw(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    return pkgutil.resolve_name("hw.cli:hw")(parser, arguments, simulated_body="sim.actor:SimBody")


def doctor(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """Prints what each check finds. Every device is optional, so one that is missing is no failure."""
    parser.parse_args(arguments)
    for check in ("actors.cli:doctor", "hw.cli:doctor"):
        for fine, finding in pkgutil.resolve_name(check)():
            print("ok" if fine else "no", finding, sep="  ", flush=True)
    return 0


def main() -> int:
    from graph.cli.dispatch import call

    return call(COMMANDS, RUN, sys.argv[1:])


if __name__ == "__main__":
    if Path(__file__).with_name("scripts").is_dir():
        from scripts import checkout

        checkout.hand_over(sys.argv[1:])
    sys.exit(main())
