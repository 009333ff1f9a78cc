"""Decodes sound, video and photo files as streams, for capture and for the commands that need no robot."""

import io
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import BinaryIO, NamedTuple

import av
import cv2
import numpy as np
from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError

from actors.media import containers, point_clouds, sound
from schemas.errors import InputError
from schemas.media import CHUNK_SAMPLES, FRAME_NS, HOLD_NS
from schemas.message import to_ns

LONGEST_SIDE_PX = 960  # A hand two metres from a webcam is still some 70 px across.
MAX_PIXELS = 40_000_000  # As decoded. Above 8K video, and some 500 MB while it is converted.
MAX_JPEG_PIXELS = 150_000_000  # Above a phone's 108 megapixels. A JPEG can be decoded at an eighth.
JPEG_QUALITY = 90  # High, as the recognisers read these pictures.
LAST_PICTURE_NS = to_ns(0.25)  # Long enough for a stop sign, and too short for a sign that moves the robot.
UNTIMED_MS = 100  # What browsers give an animation's picture that has no duration.

# The files to take from a folder. A file that is named outright is read whatever its name.
PHOTO_SUFFIXES = (".jpg", ".jpeg", ".heic", ".heif", ".png", ".webp", ".avif", ".bmp", ".tif", ".tiff")
VIDEO_SUFFIXES = (".mp4", ".mov", ".m4v", ".avi", ".mkv", ".webm", ".mpg", ".ts", ".3gp", ".gif")
SOUND_SUFFIXES = (".wav", ".flac", ".ogg", ".opus", ".mp3", ".m4a", ".aac", ".aiff", ".amr", ".3gp")

_PHOTOS = ("JPEG", "PNG", "WEBP", "BMP", "TIFF", "AVIF", "PPM", "GIF")
_HEIF_BRANDS = (b"ftyphei", b"ftyphev", b"ftypmif1", b"ftypmsf1")  # From a file's fifth byte.


class _Picture(NamedTuple):
    """One of a video's. `pixels` makes it upright in BGR, which takes longer than decoding it did."""

    start_ns: int
    end_ns: int
    pixels: Callable[[], np.ndarray]


def files_in(paths: Iterable[Path | str], suffixes: tuple[str, ...]) -> list[str]:
    """The `paths`, with each folder replaced by its files that have these `suffixes`, in order of name."""
    files = []
    for path in paths:
        if not (path and Path(path).is_dir()):
            files.append(str(path))
            continue
        inside = sorted(each for each in Path(path).glob("[!.]*") if each.suffix.lower() in suffixes)
        if not inside:
            raise InputError(f"{path}: this folder holds no file that ends in {', '.join(suffixes)}.")
        files += map(str, inside)
    return files


def audio_chunks(path: Path | str) -> Iterator[bytes]:
    """A file's sound, 20 ms at a time, as 16 kHz mono int16. The last chunk is filled with silence."""
    size, waiting = 2 * CHUNK_SAMPLES, bytearray()
    for piece in sound.samples(path):
        waiting += piece
        while len(waiting) >= size:
            yield bytes(waiting[:size])
            del waiting[:size]
    if waiting:
        yield bytes(waiting.ljust(size, b"\0"))


def frames(path: Path | str, wanted: Callable[[int], bool] = lambda _: True) -> Iterator[tuple[int, bytes]]:
    """A video's or a held photo's pictures at the times that are `wanted`, encoded as in a `Frame`.

    They come as from a webcam: a faster video is thinned, and a picture that stays in view is repeated.
    """
    last_ns = -FRAME_NS
    for start_ns, end_ns, pixels in _pictures(path):
        encoded, stays = b"", end_ns - start_ns > containers.GAP_NS
        for time_ns in range(start_ns, end_ns, FRAME_NS) if stays else [start_ns]:
            if time_ns - last_ns >= FRAME_NS * 4 // 5:
                last_ns = time_ns
                if wanted(time_ns):
                    encoded = encoded or encode(pixels())
                    yield time_ns, encoded


def still(path: Path | str) -> np.ndarray | None:
    """A photo upright in BGR, or a depth image or point cloud in millimetres. None for any other file."""
    if Path(path).suffix.lower() in point_clouds.SUFFIXES:
        with containers.open_file(path) as file, warnings.catch_warnings(action="ignore"):
            return point_clouds.depth_image(file, str(path))
    if not (found := _photo(path)):
        return None
    return found[0] if found[0].ndim == 2 else _in_bgr(found[0])


def transparent_still(path: Path | str) -> tuple[np.ndarray, int] | None:
    """A photo upright in RGBA, perhaps scaled down, and its longer side in the file; or None."""
    if (found := _photo(path)) and found[0].ndim == 2:
        return cv2.cvtColor((found[0] >> 8).astype(np.uint8), cv2.COLOR_GRAY2RGBA), found[1]
    return found


def on_white(rgba: np.ndarray) -> np.ndarray:
    """In RGB."""
    picture = Image.fromarray(rgba)
    return np.asarray(Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB"))


def _photo(path: Path | str) -> tuple[np.ndarray, int] | None:
    """Its pixels, in RGBA or as 16-bit grey, and its longer side in the file. None if its pictures move."""
    with _image(path) as photo, warnings.catch_warnings(action="ignore"):
        if photo is None or _is_animated(photo):
            return None
        longest_px = max(photo.size)
        if photo.mode.startswith("I"):
            return np.asarray(photo).astype(np.uint16), longest_px
        photo.draft("RGB", fitted(*photo.size))
        return _upright(photo), longest_px


@contextmanager
def _image(path: Path | str) -> Iterator[Image.Image | None]:
    """A photo or an animation, or None for any other file. A failure meanwhile becomes an `InputError`."""
    with containers.open_file(path) as file:
        try:
            if image := _identified(file):
                is_jpeg = image.format in ("JPEG", "MPO")
                _check_size(path, *image.size, MAX_JPEG_PIXELS if is_jpeg else MAX_PIXELS)
                if _is_motion_jpeg(image, path):
                    raise InputError(f"{path}: is a stream of JPEGs with no times. Save it as MP4 or AVI.")
            yield image
        except (
            OSError,
            ValueError,
            SyntaxError,
            EOFError,
            RuntimeError,
            Image.DecompressionBombError,
        ) as error:
            raise InputError(f"{path}: cannot be read as a photo: {str(error).strip()}") from None


def _identified(file: BinaryIO) -> Image.Image | None:
    formats = list(_PHOTOS)
    if file.read(12)[4:].startswith(_HEIF_BRANDS):
        import pillow_heif  # Only now, as it loads 27 MB of codecs.

        pillow_heif.register_heif_opener()
        formats.append("HEIF")
    try:
        with warnings.catch_warnings(action="ignore"):
            return Image.open(file, formats=formats)
    except UnidentifiedImageError:
        if "HEIF" in formats:  # FFmpeg would take one tile of it for a video.
            raise
        return None


def _is_animated(image: Image.Image) -> bool:
    """The further pictures of a TIFF, an MPO or a HEIC are thumbnails, other views and the like."""
    return image.format in ("GIF", "WEBP", "PNG", "AVIF") and getattr(image, "is_animated", False)


def _is_motion_jpeg(image: Image.Image, path: Path | str) -> bool:
    """Whether more JPEGs of its size follow. A phone's photo may have one after it, as a depth map."""
    if image.format != "JPEG":
        return False
    parser = av.CodecContext.create("mjpeg", "r")
    with containers.open_file(path) as file:
        packets = chain.from_iterable(map(parser.parse, chain(iter(partial(file.read, 1 << 20), b""), [b""])))
        following = [_identified(io.BytesIO(packet)) for packet in islice(packets, 1, 3)]
    return [each and each.size for each in following] == [image.size] * 2


def _upright(image: Image.Image) -> np.ndarray:
    return np.asarray(ImageOps.exif_transpose(image).convert("RGBA"))


def _in_bgr(rgba: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(on_white(rgba), cv2.COLOR_RGB2BGR)


def encode(picture: np.ndarray) -> bytes:
    """A BGR picture as a JPEG, or a depth image as a PNG, scaled down if it is large."""
    depth = picture.dtype == np.uint16
    if max(picture.shape) > LONGEST_SIDE_PX:
        size = fitted(picture.shape[1], picture.shape[0])
        picture = cv2.resize(picture, size, interpolation=cv2.INTER_NEAREST if depth else cv2.INTER_AREA)
    if depth:
        return cv2.imencode(".png", picture)[1].tobytes()
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()


def _pictures(path: Path | str) -> Iterator[_Picture]:
    if (photo := still(path)) is not None:
        yield _Picture(0, HOLD_NS, lambda: photo)
        return
    with _image(path) as animation:
        yield from _animation(animation) if animation else _each_until_the_next(_video(path))


def _animation(image: Image.Image) -> Iterator[_Picture]:
    """Played once. Each picture's `pixels` must be called before the next is taken."""
    end_ns = 0
    for picture in ImageSequence.Iterator(image):
        picture.load()  # A WebP's duration is known only then.
        start_ns, end_ns = end_ns, end_ns + to_ns((picture.info.get("duration") or UNTIMED_MS) / 1000)
        yield _Picture(start_ns, end_ns, lambda: _in_bgr(_upright(image)))


def _each_until_the_next(pictures: Iterator[_Picture]) -> Iterator[_Picture]:
    """A picture stays in view until the next. Many files do not say how long their last one stays."""
    before_ns = 0
    for picture, following in pairwise(chain(pictures, [None])):
        assert picture
        last_end_ns = max(picture.end_ns, picture.start_ns + min(before_ns, LAST_PICTURE_NS))
        yield picture._replace(end_ns=following.start_ns if following else last_end_ns)
        before_ns = following.start_ns - picture.start_ns if following else 0


def _video(path: Path | str) -> Iterator[_Picture]:
    with containers.opened(path, "a video or photo") as container:
        stream = container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or stream.disposition & av.stream.Disposition.attached_pic:
            raise InputError(f"{path}: has no pictures.")
        if not stream.codec_context:
            raise InputError(f"{path}: its codec cannot be read. Save it as H.264.")
        stream.thread_count = 1
        stream.codec_context.options = {"max_pixels": str(MAX_PIXELS)}  # The size may change in mid-stream.
        _check_size(path, stream.width, stream.height, MAX_PIXELS)
        aspect, matrix = float(stream.sample_aspect_ratio or 1), None
        for start_ns, end_ns, frame in containers.timed_frames(path, container, stream):
            matrix = _display_matrix(frame) if matrix is None else matrix
            yield _Picture(start_ns, end_ns, partial(_displayed, path, frame, aspect, matrix))


def _display_matrix(frame: av.VideoFrame) -> np.ndarray:
    """Takes a stored pixel's row vector (x, y) to where it is shown: it turns, mirrors, or both."""
    stored = frame.side_data.get("DISPLAYMATRIX")
    return np.frombuffer(bytes(stored), np.int32).reshape(3, 3)[:2, :2] if stored else np.eye(2)


def _displayed(path: Path | str, frame: av.VideoFrame, aspect: float, matrix: np.ndarray) -> np.ndarray:
    """Upright, in BGR, with square pixels."""
    width, height = fitted(round(frame.width * aspect), frame.height)
    try:
        picture = frame.to_ndarray(width=width, height=height, format="bgr24", interpolation="AREA")
    except av.FFmpegError as error:
        raise InputError(f"{path}: its pictures cannot be converted to RGB: {error.strerror}.") from None
    if abs(matrix[0, 1]) > abs(matrix[0, 0]):
        picture, matrix = picture.swapaxes(0, 1), matrix[::-1]
    across, down = np.where(matrix.diagonal() < 0, -1, 1)
    return np.ascontiguousarray(picture[::down, ::across])


def fitted(width: int, height: int) -> tuple[int, int]:
    scale = min(1.0, LONGEST_SIDE_PX / max(width, height))
    return max(1, round(width * scale)), max(1, round(height * scale))


def _check_size(path: Path | str, width: int, height: int, limit: int) -> None:
    if width * height > limit:
        raise InputError(f"{path}: {width}×{height} is over the limit of {limit // 10**6} megapixels.")
