"""Finds the UNO's serial port, and says why one cannot be opened."""

import errno
import getpass
import os
import sys
from pathlib import Path

import serial
from serial.tools import list_ports

from schemas.errors import InputError

USB_VENDORS = {0x2341: "Arduino", 0x2A03: "Arduino", 0x1A86: "CH340", 0x0403: "FTDI", 0x10C4: "CP210x"}
OTHER_CHIPS = {
    (0x2341, 0x0069): "an UNO R4 Minima",
    (0x2341, 0x1002): "an UNO R4 WiFi",
    (0x2341, 0x0010): "a Mega 2560",
    (0x2341, 0x0042): "a Mega 2560",
    (0x2341, 0x8036): "a Leonardo",
}
"""Arduinos that the firmware does not run on, by their USB vendor and product."""
BLUETOOTH = "Bluetooth"


def candidates() -> dict[str, str]:
    """The serial ports that may lead to an Arduino, with each one's maker. USB is preferred to Bluetooth."""
    listed = list_ports.comports()
    by_usb = {port.device: USB_VENDORS[port.vid] for port in listed if port.vid in USB_VENDORS}
    return by_usb or {port.device: BLUETOOTH for port in listed if port.name.startswith("rfcomm")}


def find_port() -> str:
    found = candidates()
    if not found:
        raise InputError(
            "No Arduino is plugged in. Check the USB cable, which must carry data, or give --port."
        )
    if len(found) > 1:
        raise InputError(f"Several ports may be the Arduino: {', '.join(found)}. Choose one with --port.")
    return next(iter(found))


def open_port(port: str, baud: int, timeout: float, write_timeout: float | None = None) -> serial.Serial:
    """For this process alone."""
    check_board(port)
    try:
        return serial.Serial(port, baud, timeout=timeout, write_timeout=write_timeout, exclusive=True)
    except OSError as error:
        raise InputError(explain_error(port, error)) from None


def check_board(port: str) -> None:
    """Refuses an Arduino with another chip."""
    for listed in list_ports.comports():
        board = OTHER_CHIPS.get((listed.vid, listed.pid))
        if board and listed.device in (port.upper(), os.path.realpath(port)):
            raise InputError(
                f"{port} is {board}. The firmware needs an ATmega328P, as in an UNO R3 or a Nano."
            )


def check_access(port: str) -> None:
    """Checks the board and permissions without opening the port, which would reset the board."""
    check_board(port)
    if sys.platform != "win32" and not os.access(port, os.R_OK | os.W_OK):
        number = errno.EACCES if Path(port).exists() else errno.ENOENT
        raise InputError(explain_error(port, OSError(number, os.strerror(number))))


def explain_error(port: str, error: OSError) -> str:
    if sys.platform == "linux" and error.errno == errno.EACCES:
        group = Path(port).group()
        return (
            f'{port} belongs to the group "{group}", which you are not in. Run '
            f'"sudo usermod -aG {group} {getpass.getuser()}", then log out and in again.'
        )
    # On Windows a port that is in use is denied, and pyserial gives that only as text.
    if error.errno in (errno.EAGAIN, errno.EBUSY) or "PermissionError" in str(error):
        return f"{port} is in use by another program, such as a gateway or a serial monitor."
    return f"{port} cannot be opened: {os.strerror(error.errno) if error.errno else error}."
