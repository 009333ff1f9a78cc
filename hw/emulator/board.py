"""The real firmware on an emulated UNO behind a serial port, with modelled devices around it."""

import ctypes
import math
import mmap
import os
import time
from enum import IntEnum
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import Self

from graph.links.shared_memory import memfd_create
from hw import build
from hw.calibration import NOMINAL_OSCILLATOR_HZ
from hw.uno.servo_map import CENTRE_US, US_PER_RAD
from schemas.body import Senses
from schemas.description import BOARD_CHANNELS, Description
from schemas.errors import InputError, RunError
from schemas.pins import NAMES, MotorPins, number_of

FIRST_BOARD, BOARDS = 0x40, 48  # Every I2C address that a robot file may give a PCA9685.
CHARGED_V = 7.8  # Two lithium cells, well charged. The motors have their file's speed at this.
USB_V = 5.0
OUT_OF_RANGE_M = 10.0
UNPLUGGED_M = -1.0


class Miss(IntEnum):
    """How an HC-SR04 answers a ping that does not come back."""

    BRIEF = 0  # High for 38 ms, as its datasheet says.
    LONG = 1  # High for 128.6 ms, and then a blip.
    STUCK = 2  # High until its power is cycled.


class Hang(IntEnum):
    """An endless loop for the firmware to fall into."""

    NONE = 0
    LOOPING = 1
    LOOPING_DEAF = 2  # With its interrupts off.


def _fields(kind: type, names: str) -> list[tuple[str, type]]:
    return [(name, kind) for name in names.split()]


class Devices(ctypes.Structure):
    """The state of what is wired to the UNO, in shared memory. It mirrors rig/devices.h."""

    _fields_ = (
        *_fields(ctypes.c_int32 * 3, "trigger_pin echo_pin"),
        ("encoder_pin", ctypes.c_int32 * 2),
        *_fields(ctypes.c_int32, "pan_pin servos_off_pin grip_pin emergency_pin battery_pin"),
        *_fields(ctypes.c_double * 3, "range_m gravity_g"),
        *_fields(ctypes.c_double, "heading_deg gyro_bias_deg_s battery_v divider supply_v corruption"),
        ("oscillator_hz", ctypes.c_double * BOARDS),
        ("edges", ctypes.c_int32 * 2),
        *_fields(
            ctypes.c_int32, "miss emergency gripping imu_present bus_hung unplugged bluetooth firmware_hung"
        ),
        *_fields(ctypes.c_int32, "resets bytes_in_boot lowest_stack outputs_on"),
        ("pan_us", ctypes.c_double),
        ("duty", ctypes.c_double * len(NAMES)),
        ("pulse_us", ctypes.c_double * BOARD_CHANNELS * BOARDS),
    )


class Emulator:
    """Runs the rig, wired as `robot` is, behind the serial port `port`. Faults are set in `devices`."""

    def __init__(
        self, robot: Description, port: Path, image: Path | None = None, bootloader: Path | None = None
    ) -> None:
        """`image` stands in for our firmware. With a `bootloader`, in Intel HEX, it can be flashed."""
        if os.path.lexists(port):
            raise InputError(f"{port} already exists. Choose another name for the emulated port.")
        self.port, self._robot, self._joints, self._pins = port, robot, robot.joints(), robot.wired()
        self._wheels_rad = 0.0, 0.0
        memory = memfd_create("devices")
        os.ftruncate(memory, ctypes.sizeof(Devices))
        self.devices = Devices.from_buffer(mmap.mmap(memory, 0))
        self._wire()
        arguments = image or build.firmware(), port, memory, *filter(None, [bootloader])
        self._rig = Popen([build.rig(), *map(str, arguments)], stdin=PIPE, stdout=DEVNULL, pass_fds=[memory])
        os.close(memory)
        while not port.exists():
            self.check()
            time.sleep(0.01)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._rig.communicate()

    def _wire(self) -> None:
        devices, pins = self.devices, self._pins
        for joint in self._joints:
            devices.oscillator_hz[joint.board - FIRST_BOARD] = NOMINAL_OSCILLATOR_HZ
        for index, sensor in enumerate((pins.range_left, pins.range_front, pins.range_right)):
            devices.range_m[index] = OUT_OF_RANGE_M if sensor else UNPLUGGED_M
            if sensor:
                devices.trigger_pin[index], devices.echo_pin[index] = map(
                    number_of, (sensor.trigger, sensor.echo)
                )
        if pins.encoders:
            devices.encoder_pin[:] = number_of(pins.encoders.left), number_of(pins.encoders.right)
        if pins.battery:
            devices.battery_pin, devices.divider = number_of(pins.battery.pin), pins.battery.divider
        for name in ("pan", "servos_off", "grip", "emergency"):
            setattr(devices, f"{name}_pin", number_of(getattr(pins, name)))
        devices.battery_v, devices.supply_v, devices.imu_present = CHARGED_V, USB_V, self._robot.imu
        devices.gravity_g[2] = 1.0

    def check(self) -> None:
        if self._rig.poll() is not None:
            raise RunError(f"The emulated board has crashed, or could not make {self.port}.")

    def angles_rad(self) -> list[float | None]:
        """What each servo's pulse asks of it; None where it has none."""
        pulses_us = (
            self.devices.pulse_us[joint.board - FIRST_BOARD][joint.channel] for joint in self._joints
        )
        return [(pulse_us - CENTRE_US) / US_PER_RAD if pulse_us else None for pulse_us in pulses_us]

    def powers(self) -> tuple[float, float]:
        """What the H-bridge gives the left and right motor, as shares of a charged battery's voltage."""
        driver = self._pins.motors
        if not driver or (driver.standby and not self.devices.duty[number_of(driver.standby)]):
            return 0.0, 0.0
        return self._power(driver.left), self._power(driver.right)

    def _power(self, motor: MotorPins) -> float:
        """Where a board has one pin for the direction, it makes the other input from that."""
        pwm, forward, backward = (
            self.devices.duty[number_of(pin)] for pin in (motor.pwm, motor.forward, motor.backward)
        )
        direction = (forward if motor.forward else 1 - backward) - (
            backward if motor.backward else 1 - forward
        )
        return (pwm if motor.pwm else 1.0) * direction * self.devices.battery_v / CHARGED_V

    def set_senses(self, senses: Senses) -> None:
        """Gives the modelled sensors the simulated body's readings."""
        devices, pitch, roll = self.devices, math.radians(senses.pitch_deg), math.radians(senses.roll_deg)
        if ranges := self._robot.ranges:
            for index, range_m in enumerate(senses.ranges_m, start=0 if ranges.side_deg else 1):
                devices.range_m[index] = range_m if range_m < ranges.max_m else OUT_OF_RANGE_M
        level = math.cos(pitch)
        devices.gravity_g[:] = math.sin(pitch), level * math.sin(roll), level * math.cos(roll)
        devices.heading_deg, devices.gripping = senses.heading_deg or 0.0, senses.gripping
        if (encoders := self._pins.encoders) and senses.wheels_rad:
            for side, (now, before) in enumerate(zip(senses.wheels_rad, self._wheels_rad, strict=True)):
                edges_per_rad = encoders.slots / math.pi
                devices.edges[side] += abs(round(now * edges_per_rad) - round(before * edges_per_rad))
            self._wheels_rad = senses.wheels_rad
