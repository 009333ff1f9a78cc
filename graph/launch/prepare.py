"""Asks each actor, before any process starts, what it needs in this run."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from graph import classes
from graph.files import params
from graph.plan import REQUESTS, Plan, owner
from graph.runtime.runner import build
from graph.storage import destinations, learned
from schemas.errors import InputError, RunError


def place(plan: Plan, local: bool) -> None:
    """Gives each actor its process and thread."""
    for name, actor in plan.actors.items():
        if local:
            actor.group, actor.placement = "local", None
        elif classes.is_in_memory(actor.use):
            raise InputError(
                f'"{name}" is a class of this process alone. Give local=True, or put it in a file of its own.'
            )
        own_thread = classes.find(actor.use).slow and not plan.logical
        actor.loop = f"{actor.group}/{name}" if own_thread else actor.group


def query_actors(plan: Plan, recording: bool = False, record_media: bool = False) -> None:
    """Fills in what is live, fed, withheld and remembered, and refuses what the clock cannot run."""
    pages = plan.pages()
    if plan.logical:
        plan.edges = [edge for edge in plan.edges if edge.sender not in pages]
    silent = _find_silent(plan)
    for name, spec in plan.actors.items():
        with blame(name):
            actor = build(spec)
            spec.live, spec.memory_key = actor.live(), actor.memory_key()
            spec.address = actor.new_address()
        spec.memory = learned.load(spec.memory_key) if spec.memory_key else None
    live = [name for name, actor in plan.actors.items() if actor.live and not actor.page]
    if plan.logical and live:
        raise InputError(f'--fast cannot wait for the live device of "{live[0]}". Drop one or the other.')
    if plan.logical and plan.duration_ns is None and plan.until is None:
        raise InputError("--fast needs an end. Give --duration SECONDS, or a scripted input.")
    if record_media or plan.logical:
        return
    withheld, with_pages = _personal(plan, [*live, REQUESTS]), _personal(plan, [*live, REQUESTS, *pages])
    players = {name for name, actor in plan.actors.items() if actor.device and not actor.page}
    scripted = {port for port in with_pages - withheld - silent if owner(port) in players}
    if recording and scripted and not plan.stays:
        # A page's sound and pictures would share these ports, and so keep the script's out of the log.
        plan.edges = [e for e in plan.edges if not (e.sender in pages and e.port in with_pages)]
        with_pages = _personal(plan, [*live, REQUESTS, *pages])
    for port in with_pages:
        plan.ports[port].withheld = True


def _personal(plan: Plan, exposed: list[str]) -> set[str]:
    """The ports that may carry what the `exposed` actors sense of a person."""
    ports: set[str] = set()
    for name in exposed:  # The list grows: what an actor makes of personal data may be personal too.
        for port in set(plan.outputs(name)) - ports:
            if classes.find(plan.ports[port].kind).personal:
                ports.add(port)
                readers = (edge.reader for edge in plan.edges if edge.port == port)
                exposed.extend(reader for reader in readers if not plan.actors[reader].page)
    return ports


def fetch(plan: Plan, names: list[str]) -> dict[str, str]:
    """Has the actors check their files and devices and fetch their models. Returns the models' hashes."""
    for path in files_to_write(plan, names):
        if path.is_file():  # An actor may be given a folder or a device, which writing does not replace.
            destinations.refuse_to_overwrite(path, plan.overwrite)
    models: dict[str, str] = {}
    # Devices first: a mistyped one must not wait for a download.
    for name in sorted(names, key=lambda name: not plan.actors[name].device):
        with blame(name):
            models |= build(plan.actors[name]).prepare()
    return models


def files_to_write(plan: Plan, names: list[str]) -> list[Path]:
    """What these actors' `Destination` parameters name."""
    values = [value for name in names for value in params.paths(plan.actors[name], "destination")]
    return [Path(value) for value in dict.fromkeys(values)]


def write_nothing(plan: Plan) -> list[Path]:
    """For one run of many: it changes no learned state and writes no file. Returns the files that it had."""
    files = files_to_write(plan, list(plan.actors))
    for actor in plan.actors.values():
        actor.memory_key = None
        params.change_paths(classes.find(actor.use), actor.params, "destination", lambda _: "")
    return files


@contextmanager
def blame(name: str) -> Iterator[None]:
    """Turns an exception in an actor's hook into a `RunError` that names the actor."""
    try:
        yield
    except InputError:
        raise
    except ModuleNotFoundError as error:
        raise RunError(f'"{name}" needs the library {error.name}, which is not installed.') from None
    except Exception as error:
        raise RunError(f'"{name}" failed before the run:\n{classes.users_traceback(error)}') from None


def _find_silent(plan: Plan) -> set[str]:
    silent = {port for port in plan.ports if plan.logical and owner(port) == REQUESTS}
    while True:
        known = len(silent)
        for name, spec in plan.actors.items():
            spec.fed = sorted({e.input for e in plan.edges if e.reader == name and e.port not in silent})
            with blame(name):
                silent |= {f"{name}.{port}" for port in build(spec).silent()}
        if len(silent) == known:
            return silent
