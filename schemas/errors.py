"""The failures that users see as a plain message, with no traceback."""

import difflib
import errno
from collections.abc import Iterable

LONGEST_NAME = 200  # Comparing takes time by the square of the length.


class InputError(Exception):
    """Bad usage or input, exit status 2. The message says where, what and how to mend it."""


class RunError(Exception):
    """A run that began and failed, exit status 1."""


class FieldError(ValueError):
    """A struct's values do not go together. Each of `places` is the keys of a value that could be mended."""

    def __init__(self, problem: str, *places: tuple[str, ...]) -> None:
        super().__init__(problem)
        self.places = places


def is_disk_full(error: BaseException) -> bool:
    """Whether a write found no room, met a quota or a limit, or failed in every temporary folder."""
    return isinstance(error, OSError) and (
        error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) or "No usable temporary" in str(error)
    )


def suggest(wrong: str, valid: Iterable[str]) -> str:
    """A sentence that names the valid value nearest to `wrong`, or lists them all."""
    by_folded = {name.casefold(): name for name in valid}
    if nearest := difflib.get_close_matches(wrong[:LONGEST_NAME].casefold(), by_folded, n=1):
        return f'Did you mean "{by_folded[nearest[0]]}"?'
    if not by_folded:
        return "There are none to choose from."
    return f"Choose from: {', '.join(sorted(by_folded.values()))}."
