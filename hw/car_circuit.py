"""A car's wiring, wire by wire, as SVG. Its few words are in Spanish and English."""

from collections.abc import Iterator
from typing import NamedTuple

from hw import svg
from schemas.description import Description, Part
from schemas.errors import InputError
from schemas.pins import DIVIDER_FOOT_KOHM, MotorDriver, Pins, name_of

UNO_WIDTH, MODULE_X, MODULE_WIDTH, LOAD_X, LOAD_WIDTH = 60, 110, 190, 330, 115
ROW_HEIGHT, GAP = 10, 8
MARGIN = 10
POWER = [("5V", "VCC"), ("GND", "GND")]
I2C = [("A4", "SDA"), ("A5", "SCL")]
SIDE_NAMES = {"left": "izquierda / left", "front": "frente / front", "right": "derecha / right"}
OPTIONAL = "(opcional / optional)"

Wires = list[tuple[str, str]]
"""Each wire's pin on the UNO, or on a module, and the name of its other end."""


class Module(NamedTuple):
    """A board, its wires to the UNO, and the loads on its far side, each with its own wires."""

    lines: list[str]
    wires: Wires
    loads: tuple[tuple[str, Wires], ...] = ()


def draw(robot: Description) -> str:
    """A pin of the UNO that several modules share, such as GND, is drawn once for each."""
    pins = robot.wired()
    if not pins.motors:
        raise InputError('This robot\'s file has no "motors" under "pins", so there is no wiring to draw.')
    elements, y = [], 2.0 * ROW_HEIGHT
    for module in (
        _driver(pins.motors),
        *_sensors(robot, pins),
        *_servos(robot, pins),
        *_switches(robot, pins),
        RADIO,
    ):
        drawn, height = _draw_module(module)
        elements += svg.placed(0, y, 1, drawn)
        y += height + GAP
    elements += [svg.box(0, 0, UNO_WIDTH, y), svg.text(UNO_WIDTH / 2, 12, "Arduino UNO")]
    return svg.page(-MARGIN, -MARGIN, LOAD_X + LOAD_WIDTH + MARGIN, y + MARGIN, elements)


RADIO = Module(
    ["HC-05, 9600 baud", OPTIONAL, "quitar al grabar / unplug to flash", "D1 – 1 kΩ – RXD – 2 kΩ – GND"],
    [*POWER, ("D0", "TXD"), ("D1", "RXD")],
)


def _driver(driver: MotorDriver) -> Module:
    is_l298n = all(motor.forward and motor.backward for motor in (driver.left, driver.right))
    labels = ("ENA", "IN1", "IN2", "ENB", "IN3", "IN4")
    if not is_l298n:
        labels = ("PWM A", "DIR A", "DIR A", "PWM B", "DIR B", "DIR B")
    used = [
        pin for motor in (driver.left, driver.right) for pin in (motor.pwm, motor.forward, motor.backward)
    ]
    wires = [
        (name_of(pin), label)
        for pin, label in zip((*used, driver.standby), (*labels, "STBY"), strict=True)
        if pin
    ]
    lines = ["L298N"] if is_l298n else ["puente H / H-bridge"]
    if not driver.left.pwm:
        lines += ["ENA, ENB:", "puentes puestos / jumpers on"]
    supply = "+12V" if is_l298n else "VM"
    loads = (
        ("motor izq. / left", [("OUT1", ""), ("OUT2", "")]),
        ("motor der. / right", [("OUT3", ""), ("OUT4", "")]),
        ("batería / battery 7–9 V\ncon interruptor / switched", [(supply, "+"), ("GND", "−")]),
    )
    return Module(lines, [*wires, ("VIN", supply), ("GND", "GND")], loads)


def _sensors(robot: Description, pins: Pins) -> Iterator[Module]:
    for side, words in SIDE_NAMES.items():
        if sensor := getattr(pins, f"range_{side}"):
            wires = [(name_of(sensor.trigger), "Trig"), (name_of(sensor.echo), "Echo")]
            yield Module(["HC-SR04", words, *_optional(robot, "ranges")], [*POWER, *wires])
    if robot.imu:
        yield Module(["MPU-6050 (GY-521)", "x: frente / ahead", *_optional(robot, "imu")], [*POWER, *I2C])
    if pins.encoders:
        for side in ("left", "right"):
            yield Module(
                ["encoder", SIDE_NAMES[side]], [*POWER, (name_of(getattr(pins.encoders, side)), "OUT")]
            )
    if pins.battery:
        top_kohm = DIVIDER_FOOT_KOHM * (pins.battery.divider - 1)
        lines = ["divisor / divider", f"VIN – {top_kohm:.3g} kΩ – OUT – {DIVIDER_FOOT_KOHM} kΩ – GND"]
        yield Module(lines, [("VIN", "VIN"), (name_of(pins.battery.pin), "OUT"), ("GND", "GND")])


def _servos(robot: Description, pins: Pins) -> Iterator[Module]:
    if pins.pan:
        yield Module(["servo (HC-SR04)"], [*POWER, (name_of(pins.pan), "PWM")])
    if joints := robot.joints():
        lines = [f"PCA9685 {joints[0].board:#x}: pinza / gripper", "V+: nada / nothing"]
        if robot.imu:
            lines += ["el MPU-6050 pide conversor de nivel /", "the MPU-6050 needs a level shifter"]
        enable = [(name_of(pins.servos_off), "OE")] if pins.servos_off else []
        jaws = [(str(joint.channel), "PWM") for joint in joints]
        yield Module(
            [*lines, *_optional(robot, "mandible")],
            [*POWER, *I2C, *enable],
            (("2 servos, con sus 5 V /\non their own 5 V", [*jaws, ("GND", "GND")]),),
        )


def _switches(robot: Description, pins: Pins) -> Iterator[Module]:
    if pins.grip:
        lines = ["pinza: 2 interruptores en serie /", "gripper: 2 switches in series"]
        yield Module([*lines, *_optional(robot, "mandible")], [(name_of(pins.grip), "NO"), ("GND", "COM")])
    if pins.emergency:
        yield Module(
            ["paro de emergencia /", "emergency stop"], [(name_of(pins.emergency), "NC"), ("GND", "COM")]
        )


def _optional(robot: Description, part: Part) -> list[str]:
    return [OPTIONAL] if part in robot.optional else []


def _draw_module(module: Module) -> tuple[list[str], float]:
    """Its elements, from y = 0 down, and their height."""
    far_x, rows = MODULE_X + MODULE_WIDTH, 0.0
    elements = [
        svg.text(MODULE_X + MODULE_WIDTH / 2, (row + 1) * ROW_HEIGHT, line)
        for row, line in enumerate(module.lines)
    ]
    for row, (pin, terminal) in enumerate(module.wires):
        elements += _draw_wire(UNO_WIDTH, MODULE_X, row, pin, terminal)
    for name, wires in module.loads:
        drawn = [svg.box(LOAD_X, 0, LOAD_WIDTH, (len(wires) + 0.5) * ROW_HEIGHT, 2)]
        for row, line in enumerate(name.splitlines()):
            drawn.append(svg.text(LOAD_X + LOAD_WIDTH / 2 + 8, (row + 1) * ROW_HEIGHT, line))
        for row, (terminal, end) in enumerate(wires):
            drawn += _draw_wire(far_x, LOAD_X, row, terminal, end)
        elements += svg.placed(0, rows * ROW_HEIGHT, 1, drawn)
        rows += len(wires) + 1
    height = (max(len(module.wires), len(module.lines), rows - 1) + 0.5) * ROW_HEIGHT
    return [*elements, svg.box(MODULE_X, 0, MODULE_WIDTH, height, 2)], height


def _draw_wire(left: float, right: float, row: int, left_name: str, right_name: str) -> list[str]:
    y = (row + 0.75) * ROW_HEIGHT
    is_supply = left_name in ("5V", "VIN") or right_name == "+"
    style = "power" if is_supply else "" if left_name == "GND" else "mark"
    return [
        svg.line(left, y, right, y, style),
        svg.text(left - 12, y + 2.5, left_name),
        svg.text(right + 3, y + 2.5, right_name, "left"),
    ]
