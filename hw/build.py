"""The firmware's image and the emulator's rig. What does not ship is compiled once for each version.

After a change to the firmware, `python -m hw.build` replaces the image that ships.
"""

import atexit
import contextlib
import functools
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import platformdirs

from schemas.errors import InputError

FIRMWARE = Path(__file__).parent / "uno/firmware"
RIG = Path(__file__).parent / "emulator/rig"
AVR_FLAGS = [
    *("-mmcu=atmega328p", "-DF_CPU=16000000UL", "-std=gnu11", "-Os", "-fno-strict-aliasing"),
    # No library is linked, so the compiler must not call on one for a switch, or turn a loop into a product.
    *("-nostdlib", "-ffreestanding", "-fno-jump-tables", "-fno-tree-scev-cprop"),
]
AVR_PACKAGES = "gcc-avr avr-libc"


def firmware() -> Path:
    """The flash's bytes. Only a firmware whose source has been edited needs a compiler."""
    return shipped if (shipped := shipped_firmware()).exists() else compile_firmware()


def shipped_firmware() -> Path:
    """It is named for the source that it was compiled from."""
    return FIRMWARE / f"{_digest(FIRMWARE, AVR_FLAGS)}.bin"


def compile_firmware() -> Path:
    """The image, with its ELF file beside it."""
    elf = _compile(FIRMWARE, "avr-gcc", AVR_FLAGS, AVR_PACKAGES)
    image = elf.with_suffix(".bin")
    subprocess.run([_tool("avr-objcopy", AVR_PACKAGES), "-O", "binary", elf, image], check=True)
    return image


def rig() -> Path:
    """The program that runs the firmware on simavr."""
    if sys.platform != "linux":
        raise InputError("The emulated UNO needs Linux. Use the simulated body, or a real board.")
    return _compile(RIG, "cc", ["-O2", "-lsimavr", "-lm"], "gcc libsimavr-dev libelf-dev")


def _digest(folder: Path, flags: list[str]) -> str:
    """Of the text, since a checkout may have either kind of line ending."""
    texts = [source.read_text("utf-8") for source in sorted(folder.glob("*.[ch]"))]
    return hashlib.sha256(repr((flags, texts)).encode()).hexdigest()[:12]


def _compile(folder: Path, compiler: str, flags: list[str], packages: str) -> Path:
    name = f"{folder.name}-{_digest(folder, flags)}.elf"
    cache = platformdirs.user_cache_path("milpies") / "builds"
    if os.access(cache / name, os.R_OK):
        return cache / name
    with contextlib.suppress(OSError):
        cache.mkdir(parents=True, exist_ok=True)
    target = (cache if os.access(cache, os.W_OK) else Path(_until_exit().name)) / name
    if not target.exists():
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            sources = map(str, sorted(folder.glob("*.c")))
            command = [_tool(compiler, packages), *sources, *flags, "-o", f"{scratch}/out"]
            if (done := subprocess.run(command, capture_output=True, text=True)).returncode:
                raise InputError(f"The {folder.name} did not compile. It needs {packages}:\n{done.stderr}")
            Path(scratch, "out").replace(target)
    return target


@functools.cache
def _until_exit() -> tempfile.TemporaryDirectory:
    """Stands in for a cache that is read-only."""
    folder = tempfile.TemporaryDirectory(prefix="milpies")
    atexit.register(folder.cleanup)
    return folder


def _tool(name: str, packages: str) -> str:
    if not (found := shutil.which(name)):
        raise InputError(f"{name} is not installed. On Debian or Ubuntu: sudo apt install {packages}")
    return found


if __name__ == "__main__":
    compiled = compile_firmware()
    for old in FIRMWARE.glob("*.bin"):
        old.unlink()
    print(shutil.copyfile(compiled, shipped_firmware()))
