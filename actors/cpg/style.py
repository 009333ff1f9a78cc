"""What a student may change of a gait, as parameters or in a file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from schemas import documents
from schemas.errors import InputError, suggest

BUNDLED = Path(__file__).with_name("gaits")

Frequency = Annotated[float, Meta(ge=0.1, le=10)]
Lag = Annotated[float, Meta(ge=-360, le=360)]
Amplitude = Annotated[float, Meta(ge=0, le=1.5)]
Sway = Annotated[float, Meta(ge=-1, le=1)]
Weight = Annotated[float, Meta(ge=-5, le=5)]
Share = Annotated[float, Meta(gt=0, le=5)]


class Style(msgspec.Struct, frozen=True, kw_only=True):
    """The `Cpg` actor's parameters, which it documents. None leaves a choice to the gait."""

    frequency_hz: Frequency | None = None
    phase_lag_deg: Lag | None = None
    swing_rad: Amplitude | None = None
    lift_rad: Amplitude | None = None
    undulation_rad: Sway | None = None
    coupling_own: Weight | None = None
    coupling_behind: Weight | None = None
    coupling_opposite: Weight | None = None
    coupling_beside: Weight | None = None
    stride_share: Share | None = None


class _File(Style, frozen=True, kw_only=True):
    version: Literal[1]


USUAL = Style()


def changes(style: Style) -> dict[str, float]:
    """What it sets."""
    return {name: value for name in Style.__struct_fields__ if (value := getattr(style, name)) is not None}


def chosen(parameters: Mapping[str, Any]) -> Style:
    """From the actor's parameters, over the file or the bundled gait that `gait` names."""
    given = changes(Style(**{name: parameters[name] for name in Style.__struct_fields__}))
    if not (name := parameters["gait"]):
        return Style(**given)
    bundled = {path.stem: path for path in BUNDLED.glob("*.yaml")}
    if not (path := bundled.get(name, Path(name))).is_file():
        raise InputError(f'There is no gait or file "{name}". {suggest(name, bundled)}')
    return Style(**changes(documents.load(path, _File)) | given)
