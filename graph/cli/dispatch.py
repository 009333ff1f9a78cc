"""Finds the command that was asked for, and turns its failures into one message and an exit status."""

import argparse
import glob
import importlib.metadata
import os
import pkgutil
import signal
import sys
from typing import NoReturn

from graph.api import use_one_thread
from schemas.errors import InputError, RunError, is_disk_full

INTERRUPTED = 130  # A shell's exit status for Ctrl-C.


class Parser(argparse.ArgumentParser):
    """Reports bad usage in one line, as an `InputError`."""

    def error(self, message: str) -> NoReturn:
        raise InputError(f'{self.prog}: {message}. See "{self.prog} --help".')


def call(commands: dict[str, tuple[str, str]], default: str, arguments: list[str]) -> int:
    """Calls the command that the first argument names, or else `default` with all the arguments."""
    use_one_thread()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's "&" leaves it ignored.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    if sys.platform == "win32":
        arguments = expand_wildcards(arguments)
        for stream in (sys.stdout, sys.stderr):  # A file or a pipe would get the old code page.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    if arguments == ["--version"]:
        print("milpies", importlib.metadata.version("milpies"))
        return 0
    if arguments and arguments[0] in commands:
        target, summary = commands[arguments[0]]
        parser = Parser(prog=f"milpies {arguments[0]}", description=f"{summary[0].upper()}{summary[1:]}.")
        arguments = arguments[1:]
    else:
        target = default
        listing = "".join(f"  {name:<11} {summary}\n" for name, (_, summary) in commands.items())
        parser = Parser(
            prog="milpies",
            usage="milpies GRAPH [options]\n       milpies COMMAND [--help] ...\n       milpies --version",
            description=f"Runs a graph, or one of these commands:\n\n{listing}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        parser.set_defaults(commands=list(commands))
    try:
        status = pkgutil.resolve_name(target)(parser, arguments)
        sys.stdout.flush()
        return status
    except (InputError, RunError) as error:
        print(error, file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except ModuleNotFoundError as error:  # As on a robot's own computer, which has only the gateway's.
        print(f"This command needs the library {error.name}, which is not installed.", file=sys.stderr)
        return 2
    except BrokenPipeError:  # As in "milpies echo PORT | head".
        _discard_output()
        return 0
    except OSError as error:
        if error.filename is None and not is_disk_full(error):
            raise
        print(f"{error.filename or 'The output cannot be written'}: {error.strerror}.", file=sys.stderr)
        if error.filename is None:  # It may be standard output, which Python would try again as it exits.
            _discard_output()
        return 2
    except KeyboardInterrupt:
        return INTERRUPTED


def expand_wildcards(arguments: list[str]) -> list[str]:
    """As a POSIX shell does with `*.jpg`. Windows leaves that to each program."""
    expanded = []
    for argument in arguments:
        pattern = "*".join(map(glob.escape, argument.split("*")))
        matches = sorted(glob.glob(pattern)) if "*" in argument else []  # noqa: PTH207
        expanded += matches or [argument]
    return expanded


def _discard_output() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
