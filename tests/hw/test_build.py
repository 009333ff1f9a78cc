"""The image that ships, and flashing it through Arduino's own bootloaders on the emulated chip."""

import subprocess
from types import SimpleNamespace

import pytest

from hw import build
from hw.emulator.board import Emulator
from hw.uno import ports
from schemas.errors import InputError
from tests.hw.uno.board import Board

SHIPPED_BY = b"5.4.0\n"  # Debian 12's avr-gcc.


def test_the_image_that_ships_is_named_for_todays_source():
    assert list(build.FIRMWARE.glob("*.bin")) == [build.shipped_firmware()], "Run: python -m hw.build"


@pytest.mark.firmware
def test_the_source_compiles_to_it_with_no_warning(tmp_path):
    strict = [*build.AVR_FLAGS, "-Wall", "-Wextra", "-Werror", "-o", tmp_path / "elf"]
    subprocess.run(["avr-gcc", *build.FIRMWARE.glob("*.c"), *strict], check=True)
    if subprocess.check_output(["avr-gcc", "-dumpversion"]) == SHIPPED_BY:
        assert build.compile_firmware().read_bytes() == build.shipped_firmware().read_bytes()


@pytest.mark.firmware
def test_the_rig_is_built_even_if_the_cache_cannot_be_written(tmp_path, monkeypatch):
    (tmp_path / "no folder").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "no folder"))
    assert build.rig().read_bytes().startswith(b"\x7fELF")


@pytest.mark.firmware
def test_flashing_needs_no_other_program(milpies, robot, bootloader, tmp_path, monkeypatch, until):
    (sketch := tmp_path / "sketch.bin").write_bytes(b"\xff\xcf")  # It jumps to itself.
    with Emulator(robot, tmp_path / "uno", sketch, bootloader) as emulator:
        monkeypatch.setenv("PATH", "")
        milpies("hw", "flash", "--port", emulator.port)
        board = Board(emulator, robot, until)
        assert board.reach(0.2) == pytest.approx([0.2] * 11, abs=0.01)
        board.uno.close()


@pytest.mark.firmware
def test_with_no_bootloader_it_says_what_to_check(milpies, emulator):
    assert "D0 and D1" in milpies("hw", "flash", "--port", emulator.port, status=1).stderr


@pytest.mark.parametrize("product", [0x0069, 0x1002])
def test_an_uno_r4_is_refused_by_name(monkeypatch, product):
    listed = SimpleNamespace(device="/dev/null", name="null", vid=0x2341, pid=product)
    monkeypatch.setattr(ports.list_ports, "comports", lambda: [listed])
    with pytest.raises(InputError, match="UNO R4"):
        ports.check_access(ports.find_port())
