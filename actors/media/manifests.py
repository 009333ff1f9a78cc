"""Reads the manifest.csv of a folder of samples, as a spreadsheet may have saved it."""

import csv
import unicodedata
from pathlib import Path

from schemas.errors import InputError

MAX_BYTES = 1 << 26  # Some 600,000 samples.


def read(path: Path) -> list[dict[str, str]]:
    """Each row by its columns' names, in lower case. The header is the first line that names "path"."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: is larger than the limit of {MAX_BYTES >> 20} MiB.")
        lines = path.read_text("utf-8-sig").splitlines(keepends=True)
        for at, line in enumerate(lines):
            if "path" not in line.casefold():
                continue
            table = csv.reader(lines[at:], delimiter=max(",;\t|", key=line.count), skipinitialspace=True)
            header = [name.strip().casefold() for name in next(table)]
            if "path" in header:
                return [_row(path, header, cells) for cells in table if "".join(cells).strip()]
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from None
    except (UnicodeDecodeError, csv.Error):
        pass
    raise InputError(
        f'{path}: must be CSV, saved as UTF-8, with a line that names the columns, "path" among them.'
    )


def file(manifest: Path, written: str) -> Path:
    """The file that a row names, perhaps with Windows's backslashes, or macOS's two characters for "ñ"."""
    name = written.replace("\\", "/")
    for spelling in (name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)):
        if (path := manifest.parent / spelling).is_file():
            return path
    raise InputError(f'{manifest}: names "{written}", which is not a file there.')


def _row(path: Path, header: list[str], cells: list[str]) -> dict[str, str]:
    if "".join(cells[len(header) :]).strip():
        raise InputError(
            f'{path}: the row of "{cells[0]}" has more values than columns. Quote any with a comma.'
        )
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise InputError(f'{path}: has two columns named "{twice[0]}".')
    return dict.fromkeys(header, "") | dict(zip(header, map(str.strip, cells), strict=False))
