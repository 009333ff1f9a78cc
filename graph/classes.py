"""Finds actor and message classes by name, in our packages or in users' files."""

import hashlib
import importlib
import importlib.machinery
import importlib.util
import operator
import sys
import traceback
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import CodeType
from typing import Any

from graph import bundle
from graph.files import mistakes
from schemas.errors import InputError, is_disk_full, suggest

_PRIVATE = "_milpies_user_"  # How the name of the package for a user's folder begins.
_in_memory: dict[str, type] = {}  # By name, the latest of each class that cannot be imported.
_RUNTIME = str(Path(__file__).parent)


class _UsersLoader(importlib.machinery.SourceFileLoader):
    """Compiles a user's file afresh. Cached bytecode would miss an edit of equal size in the same second."""

    source = b""

    def get_code(self, fullname: str) -> CodeType:
        self.source = self.get_data(self.path)
        return self.source_to_code(self.source, self.path)

    def is_stale(self) -> bool:
        """Whether the file has changed since it was loaded."""
        try:
            return self.get_data(self.path) != self.source
        except OSError:
            return True


class _UsersFinder:
    """Gives the modules of the private packages to `_UsersLoader`."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: object = None
    ) -> importlib.machinery.ModuleSpec | None:
        if not name.startswith(_PRIVATE):
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        if spec and isinstance(spec.loader, importlib.machinery.SourceFileLoader):
            spec.loader = _UsersLoader(name, spec.loader.path)
        return spec


def find(reference: str) -> Any:
    """The class that `module:Class` or `/path/file.py:Class` names."""
    if reference in _in_memory:
        return _in_memory[reference]
    place, _, name = reference.rpartition(":")
    module_name = f"{_package(Path(place).parent)}.{Path(place).stem}" if is_file(reference) else place
    if not is_file(reference):
        bundle.refuse_if_hidden(module_name)
    try:
        module = importlib.import_module(module_name)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and f"{module_name}.".startswith(f"{error.name}."):
            hint = "" if is_file(reference) else f' A file of your own is written "{place}.py:{name}".'
            raise InputError(f'there is no module "{place}".{hint}') from None
        problem = f"{place} could not be loaded:\n{users_traceback(error)}"
        raise mistakes.from_exception(error) or InputError(problem) from None
    try:
        return operator.attrgetter(name)(module)
    except AttributeError:
        own = [key for key, value in vars(module).items() if getattr(value, "__module__", "") == module_name]
        raise InputError(f'{place} has no class "{name}". {suggest(name, own)}') from None


def name_of(cls: type) -> str:
    """What `find` takes to give `cls`."""
    module = cls.__module__
    name = f"{sys.modules[module].__file__ if module.startswith(_PRIVATE) else module}:{cls.__qualname__}"
    if module == "__main__" or "<locals>" in name:
        _in_memory[name] = cls
    return name


def is_in_memory(reference: str) -> bool:
    """Whether the class is in a notebook, a script or a function, where no other process could find it."""
    return reference in _in_memory


def users_files() -> Iterator[Path]:
    """The Python files in each folder that the user's code has been loaded from."""
    for name, module in list(sys.modules.items()):
        if name.startswith(_PRIVATE):
            for folder in getattr(module, "__path__", ()):
                yield from Path(folder).glob("*.py")


def forget(root: Path) -> None:
    """Drops the modules that were loaded from under `root`."""
    packages = {name: m for name, m in sys.modules.items() if name.startswith(_PRIVATE) and "." not in name}
    _drop({name for name, package in packages.items() if Path(package.__path__[0]).is_relative_to(root)})


def forget_edited() -> None:
    """Drops the modules of each folder in which the user has edited one, so that they are loaded again."""
    importlib.invalidate_caches()  # A file may be new, too.
    loaders = [m.__loader__ for name, m in list(sys.modules.items()) if name.startswith(_PRIVATE)]
    edited = [each.name for each in loaders if isinstance(each, _UsersLoader) and each.is_stale()]
    _drop({name.partition(".")[0] for name in edited})


def _drop(packages: set[str]) -> None:
    for name in [name for name in sys.modules if name.partition(".")[0] in packages]:
        del sys.modules[name]


def is_subclass(value: Any, base: type) -> bool:
    """`issubclass`, for a value that may be no class at all."""
    return isinstance(value, type) and issubclass(value, base)


def is_file(reference: str) -> bool:
    """Whether `reference` is `file.py:Class`, and not `module:Class`."""
    return reference.rpartition(":")[0].endswith(".py")


def users_traceback(error: BaseException) -> str:
    """The traceback, less the runtime's frames that lead to the user's code. A full disk needs none."""
    if is_disk_full(error):
        return f"{error}. Is the disk full?"
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith((_RUNTIME, "<frozen", importlib.__file__)):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()


def _package(folder: Path) -> str:
    """A private package for a user's folder, which so never enters `sys.path` nor shadows our modules."""
    name = _PRIVATE + hashlib.sha256(bytes(folder)).hexdigest()[:12]
    spec = importlib.machinery.ModuleSpec(name, None, is_package=True)
    spec.submodule_search_locations = [str(folder)]
    if _UsersFinder not in sys.meta_path:
        sys.meta_path.insert(0, _UsersFinder)
    sys.modules.setdefault(name, importlib.util.module_from_spec(spec))
    return name
