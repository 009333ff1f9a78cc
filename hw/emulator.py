"""The real firmware on an emulated UNO behind a serial port, with modelled devices around it."""

import ctypes
import math
import mmap
import os
import subprocess
import time
from pathlib import Path
from typing import Self

from hw import build
from hw.calibration import NOMINAL_OSCILLATOR_HZ
from hw.servo_map import CENTRE_US, US_PER_RAD
from schemas.body import Senses
from schemas.description import BOARD_CHANNELS, Description
from schemas.errors import InputError, RunError

FIRST_BOARD, BOARDS = 0x40, 48
CHARGED_V = 7.8
OUT_OF_RANGE_M = 5.0


class Bench(ctypes.Structure):
    """As in rig/bench.h."""

    _fields_ = (
        ("range_m", ctypes.c_double * 3),
        ("gravity_g", ctypes.c_double * 3),
        *((name, ctypes.c_double) for name in ("heading_deg", "gyro_bias_deg_s", "battery_v", "corruption")),
        ("oscillator_hz", ctypes.c_double * BOARDS),
        *((n, ctypes.c_int32) for n in ("emergency", "gripping", "imu_present", "bus_hung", "unplugged")),
        *(
            (n, ctypes.c_int32)
            for n in ("firmware_hung", "resets", "bytes_in_boot", "lowest_stack", "outputs_on")
        ),
        ("pulse_us", ctypes.c_double * BOARD_CHANNELS * BOARDS),
    )


class Emulator:
    def __init__(self, robot: Description, port: Path) -> None:
        if os.path.lexists(port):
            raise InputError(f"{port} already exists. Choose another name for the emulated port.")
        self.port, self._robot, self._joints = port, robot, robot.joints()
        memory = os.memfd_create("bench")
        os.ftruncate(memory, ctypes.sizeof(Bench))
        self.bench = Bench.from_buffer(mmap.mmap(memory, 0))
        for joint in self._joints:
            self.bench.oscillator_hz[joint.board - FIRST_BOARD] = NOMINAL_OSCILLATOR_HZ
        self.bench.battery_v, self.bench.imu_present = CHARGED_V, True
        self.feel(Senses((robot.ranges.max_m,) * 3, 0.0))
        command = [str(build.rig()), str(build.firmware()), str(port), str(memory)]
        self._rig = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, pass_fds=[memory]
        )
        os.close(memory)
        while not port.exists():
            self.check()
            time.sleep(0.01)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._rig.communicate()

    def check(self) -> None:
        if self._rig.poll() is not None:
            raise RunError(f"The emulated board has crashed, or could not make {self.port}.")

    def angles_rad(self) -> list[float | None]:
        """What each servo's pulse asks of it; None where it has none."""
        pulses_us = (self.bench.pulse_us[joint.board - FIRST_BOARD][joint.channel] for joint in self._joints)
        return [(pulse_us - CENTRE_US) / US_PER_RAD if pulse_us else None for pulse_us in pulses_us]

    def feel(self, senses: Senses) -> None:
        """Gives the modelled sensors what the simulated ones felt."""
        bench, pitch, roll = self.bench, math.radians(senses.pitch_deg), math.radians(senses.roll_deg)
        bench.range_m[:] = [r if r < self._robot.ranges.max_m else OUT_OF_RANGE_M for r in senses.ranges_m]
        bench.gravity_g[:] = (
            math.sin(pitch),
            math.cos(pitch) * math.sin(roll),
            math.cos(pitch) * math.cos(roll),
        )
        bench.heading_deg, bench.gripping = senses.heading_deg, senses.gripping
