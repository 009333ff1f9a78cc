"""A block diagram of a walker's power and signal wiring, with just the parts that its file has."""

import string
from collections.abc import Sequence
from typing import NamedTuple

from hw import servo_power, svg
from hw.servo_power import LOGIC_FUSE_A, Bus, wire_for
from schemas.description import Description
from schemas.pins import DIVIDER_FOOT_KOHM, name_of

WIDTH = 480  # Holds the longest row.
ROW_HEIGHT, BLOCK_HEIGHT = 16, 11
LETTER_WIDTH = 3.9  # Of a wide 7 px font, on average.
WIRE_LENGTH = 10
CUT_OFF_V = 6.0  # 3.0 V a cell.

POWER_NOTES = (
    "Leave every PCA9685's V+ unconnected, at its terminal and between boards: many burn at 3 to 4 A.",
    "A servo's red wire goes to its segment's fuse, brown to its bus's ground, and only orange to a board.",
    "Join every ground, the UNO's too, at one block behind the cut-off. Never join regulators' outputs.",
    "Switches and cut-off must carry the main fuse's current. Put each fuse at the supply end of its wire.",
)


class Chain(NamedTuple):
    """Blocks in series, and the chains that the last of them feeds."""

    blocks: Sequence[str]
    feeds: Sequence["Chain"] = ()


def draw_circuit(robot: Description) -> tuple[list[str], float]:
    """Its elements, which are `WIDTH` wide from the origin, and their height."""
    sheet = _Sheet()
    sheet.write("POWER")
    for chain in _power(robot):
        sheet.draw(chain, "power")
    for note in POWER_NOTES:
        sheet.write(note)
    sheet.y += ROW_HEIGHT / 2
    sheet.write("SIGNALS")
    for chain in _signals(robot):
        sheet.draw(chain)
    return sheet.elements, sheet.y


def _power(robot: Description) -> list[Chain]:
    pins, supply = robot.wired(), servo_power.buses(robot)
    main = [_fuse(servo_power.main_fuse_a(supply)), "main switch", f"LiPo cut-off, {CUT_OFF_V:.1f} V"]
    servos = ["emergency stop", "SERVOS"] if pins.emergency else ["SERVOS"]
    on_usb = "the UNO and the camera, by USB" if robot.camera else "the UNO, by USB"
    logic = [Chain(["5 V 3 A regulator", "computer", on_usb])]
    if pins.battery:
        top_kohm = DIVIDER_FOOT_KOHM * (pins.battery.divider - 1)
        pin = f"UNO {name_of(pins.battery.pin)}"
        logic.append(Chain([f"{top_kohm:g} kΩ", pin, f"{DIVIDER_FOOT_KOHM} kΩ", "ground"]))
    return [
        Chain(["2S LiPo +", *main], [Chain(servos), Chain(["LOGIC"])]),
        Chain(
            ["SERVOS"], [_bus(name, bus) for name, bus in zip(string.ascii_uppercase, supply, strict=False)]
        ),
        Chain(["LOGIC", _fuse(LOGIC_FUSE_A)], logic),
    ]


def _bus(name: str, bus: Bus) -> Chain:
    branches = [
        Chain([_fuse(branch.fuse_a), f"segment {branch.segment}: {branch.servos} servos"])
        for branch in bus.branches
    ]
    return Chain([_fuse(bus.regulator_a), f"5 V {bus.regulator_a:g} A regulator", f"bus {name}"], branches)


def _fuse(fuse_a: float) -> str:
    return f"{fuse_a:g} A fuse, {wire_for(fuse_a)}"


def _signals(robot: Description) -> list[Chain]:
    pins = robot.wired()
    boards = ", ".join(f"{board:#x}" for board in sorted({joint.board for joint in robot.joints()}))
    on_5_v, on_i2c = [Chain(["each PCA9685's VCC, never its V+"])], [Chain([f"PCA9685 {boards}"])]
    others = []
    if robot.imu:
        on_5_v.append(Chain(["the MPU-6050 module's VCC, and the level shifter's HV"]))
        on_i2c.append(
            Chain(["level shifter", "MPU-6050 module with its own 3.3 V regulator, such as a GY-521"])
        )
        others.append(Chain(["UNO 3.3 V", "the level shifter's LV"]))
    if pins.servos_off:
        others.append(Chain([f"UNO {name_of(pins.servos_off)}", "each PCA9685's /OE", "1 kΩ", "UNO 5 V"]))
    if robot.ranges:
        on_5_v.append(Chain(["each HC-SR04's VCC"]))
    for side, sensor in (("left", pins.range_left), ("front", pins.range_front), ("right", pins.range_right)):
        if sensor:
            ends = f"UNO {name_of(sensor.trigger)}, {name_of(sensor.echo)}"
            others.append(Chain([ends, f"the {side} HC-SR04's trigger, echo"]))
    for pin, blocks in (
        (pins.pan, ["the signal of the servo that carries the HC-SR04"]),
        (pins.grip, ["a switch on each mandible, in series", "ground"]),
        (pins.emergency, ["the emergency stop's second contact, normally closed", "ground"]),
    ):
        if pin:
            others.append(Chain([f"UNO {name_of(pin)}", *blocks]))
    return [Chain(["UNO 5 V"], on_5_v), Chain(["UNO A4 (SDA), A5 (SCL)"], on_i2c), *others]


class _Sheet:
    """Rows from the top down. `y` is the middle of the next."""

    def __init__(self) -> None:
        self.elements: list[str] = []
        self.y = 0.0

    def write(self, words: str) -> None:
        self.elements.append(svg.text(0, self.y, words, "left"))
        self.y += BLOCK_HEIGHT

    def draw(self, chain: Chain, style: str = "", x: float = 0.0) -> None:
        y = self.y
        for index, label in enumerate(chain.blocks):
            if index:
                self.elements.append(svg.line(x, y, x + WIRE_LENGTH, y, style))
                x += WIRE_LENGTH
            width = round(LETTER_WIDTH * len(label)) + 8
            self.elements.append(svg.box(x, y - BLOCK_HEIGHT / 2, width, BLOCK_HEIGHT, 2))
            self.elements.append(svg.text(x + width / 2, y + 2.5, label))
            x += width
        if not chain.feeds:
            self.y += ROW_HEIGHT
            return
        fork = x + WIRE_LENGTH
        for fed in chain.feeds:
            last_y = self.y
            self.elements.append(svg.line(fork, last_y, fork + WIRE_LENGTH, last_y, style))
            self.draw(fed, style, fork + WIRE_LENGTH)
        self.elements += [svg.line(x, y, fork, y, style), svg.line(fork, y, fork, last_y, style)]
