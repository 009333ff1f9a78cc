"""The runtime's one seam to the application: the package that holds its graphs and describes it."""

import importlib
import importlib.util
import os
import pkgutil
from functools import cache
from pathlib import Path
from typing import Any

from schemas.errors import InputError

PACKAGE = "actors.graphs"
ROOT = Path(__file__).parents[1]


def settings() -> Any:
    """The package itself. Its `__init__.py` documents each constant."""
    refuse_if_hidden(PACKAGE)
    return importlib.import_module(PACKAGE)


@cache
def refuse_if_hidden(module: str) -> None:
    """Raises `InputError` if `module` is in a package of ours, and a user's file has that package's name."""
    package, _, inner = module.partition(".")
    ours = ROOT / package / "__init__.py"
    spec = (
        importlib.util.find_spec(package)
        if inner and package.isidentifier() and os.access(ours, os.R_OK)
        else None
    )
    if spec and spec.origin and not ours.samefile(spec.origin):
        raise InputError(f'{spec.origin} hides the package "{package}" of Milpiés. Rename yours.')


def find(name: str) -> Any:
    """What `module:name` stands for in the package. Its module is imported only now."""
    return pkgutil.resolve_name(f"{PACKAGE}.{name}")


@cache
def package_folders() -> list[Path]:
    """Where the application's packages are, the runtime among them."""
    return [ROOT / package for package in settings().PACKAGES]


def folder() -> Path:
    """Where the bundled graphs are, and `template/` for `milpies new`."""
    return Path(settings().__file__).parent


def graphs() -> dict[str, Path]:
    """The bundled graph files, by name."""
    return {path.stem: path for path in sorted(folder().glob("*.yaml"))}
