"""Opens a sound or video file with FFmpeg, and gives one track's frames at the file's own times."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import av
from av.container import InputContainer

from schemas.errors import InputError
from schemas.message import SECOND_NS, to_ns

MAX_HOURS = 24  # A file that claims to be longer is taken for damaged.
GAP_NS = to_ns(0.15)  # A shorter gap between frames is jitter, or too short to hold a word or a sign.
RESTART_NS = to_ns(0.5)  # Times that go back by more start again, as where two files were joined.
LEAP_NS = to_ns(10)  # In a format whose clock may leap, FFmpeg takes a longer gap for such a join too.

# Self-contained formats only: a playlist would make FFmpeg open other files and addresses.
_FORMATS = "wav,w64,aiff,caf,au,flac,ogg,mp3,aac,amr,mov,matroska,avi,asf,mpeg,mpegts,flv"
_UNDECODED_SILENCE = ("amrnb", "amrwb")  # FFmpeg refuses the packets in which these codecs send a pause.
# Before version 19, PyAV refuses a file whose tags are not UTF-8 unless it is given this. Later, it has no
# such option.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}


def open_file(path: Path | str) -> BinaryIO:
    """Raises `InputError` with the system's reason."""
    try:
        return Path(path).open("rb")
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from None


@contextmanager
def opened(path: Path | str, wanted: str) -> Iterator[InputContainer]:
    """Any failure of FFmpeg's meanwhile becomes an `InputError`, which says what was `wanted`."""
    open_file(path).close()
    options = {"format_whitelist": _FORMATS, "protocol_whitelist": "file"}
    name = f"file:{path}"  # Or FFmpeg would take a name such as "http://…" for an address.
    try:
        with av.open(name, "r", container_options=options, **_ANY_TAGS) as container:
            _check_length(path, (container.duration or 0) * SECOND_NS // av.time_base)
            yield container
    except (av.FFmpegError, OSError, ValueError):
        raise InputError(f"{path}: cannot be read as {wanted}: it is damaged or of another kind.") from None


def timed_frames(path: Path | str, container: InputContainer, stream: Any) -> Iterator[tuple[int, int, Any]]:
    """Each frame's start and end, from the start of the file, and the frame.

    What cannot be decoded is passed over if it is brief or comes last, as a tag, padding or a cut tail does.
    """
    may_leap = av.format.Flags.ts_discont in av.format.Flags(container.format.flags)
    origin_ns = (container.start_time or 0) * SECOND_NS // av.time_base
    start_ns = end_ns = count = 0
    for count, (frame, undecoded_ns) in enumerate(_decoded(container, stream), 1):
        if undecoded_ns > GAP_NS and stream.codec_context.name not in _UNDECODED_SILENCE:
            raise InputError(f"{path}: is damaged at {end_ns / SECOND_NS:.1f} s.")
        stamp_ns = origin_ns + end_ns if frame.pts is None else to_ns(frame.time)
        time_ns = stamp_ns - origin_ns
        joined = time_ns < start_ns - RESTART_NS or (may_leap and time_ns > end_ns + LEAP_NS)
        if joined or (count == 1 and time_ns <= GAP_NS):
            origin_ns = stamp_ns - end_ns
        start_ns = max(start_ns, stamp_ns - origin_ns)
        end_ns = start_ns + _duration_ns(frame, stream)
        _check_length(path, end_ns)
        yield start_ns, end_ns, frame
    if not count:
        raise InputError(f"{path}: its {stream.type} track is empty or damaged.")


def _decoded(container: InputContainer, stream: Any) -> Iterator[tuple[Any, int]]:
    """Each frame, and how long the packets just before it last that could not be decoded."""
    undecoded_ns = 0
    for packet in container.demux(stream):
        try:
            frames = packet.decode()
        except av.FFmpegError:
            undecoded_ns += _duration_ns(packet, stream)
            continue
        for frame in frames:
            yield frame, undecoded_ns
            undecoded_ns = 0


def _duration_ns(part: Any, stream: Any) -> int:
    if isinstance(part, av.AudioFrame):
        return part.samples * SECOND_NS // part.rate
    return to_ns((part.duration or 0) * stream.time_base)


def _check_length(path: Path | str, length_ns: int) -> None:
    if length_ns > MAX_HOURS * 3600 * SECOND_NS:
        raise InputError(f"{path}: is longer than the limit of {MAX_HOURS} hours.")
