"""What is wired to each pin of a robot's Arduino UNO, and the mistakes that can be made in saying so."""

from collections.abc import Iterator

import msgspec

Pin = str
"""As it is printed on the board: "D5", "5" or "A0"."""
Keys = tuple[str, ...]
"""Where a pin is given under `pins`, such as ("left", "forward")."""

NAMES = (*(f"D{number}" for number in range(14)), *(f"A{number}" for number in range(6)))
"""In the order of Arduino's own numbers, which the firmware uses too."""
PWM = ("D3", "D5", "D6", "D9", "D10", "D11")
SERIAL = ("D0", "D1")
I2C = ("A4", "A5")
LED = "D13"
DIVIDER_FOOT_KOHM = 10  # The resistor between the battery's pin and the ground.


class MotorPins(msgspec.Struct, frozen=True):
    """`forward` is high to go forward, and `backward` to go back. With no `pwm`, they set the speed too."""

    pwm: Pin | None = None
    forward: Pin | None = None
    backward: Pin | None = None


class MotorDriver(msgspec.Struct, frozen=True):
    """The board that drives a car's two sides. It is enabled while `standby` is high."""

    left: MotorPins
    right: MotorPins
    standby: Pin | None = None


class RangePins(msgspec.Struct, frozen=True):
    """An HC-SR04."""

    trigger: Pin
    echo: Pin


class Encoders(msgspec.Struct, frozen=True):
    """A slotted disc and an optical switch on each wheel. They count turning, and not its direction."""

    left: Pin
    right: Pin
    slots: int = 20


class Battery(msgspec.Struct, frozen=True):
    """A voltage divider, which gives the pin the battery's voltage over `divider`."""

    pin: Pin
    divider: float = 3.0


class Pins(msgspec.Struct, frozen=True):
    """A part with no pin is not there. The IMU and the servo boards are on the I2C bus."""

    motors: MotorDriver | None = None
    other_motors: MotorDriver | None = None
    """How another version of the same robot is wired. `hw setup` finds which one it has before it."""
    encoders: Encoders | None = None
    range_left: RangePins | None = None
    range_front: RangePins | None = None
    range_right: RangePins | None = None
    pan: Pin | None = None
    """A servo that carries the range sensor, and is kept pointing ahead."""
    servos_off: Pin | None = None
    """The servo boards' /OE."""
    grip: Pin | None = None
    emergency: Pin | None = None
    battery: Battery | None = None


MAX_SLOTS = 60  # The firmware looks at an encoder every millisecond, and must see every edge.
DIVIDERS = 1.0, 12.0


def name_of(pin: Pin) -> str:
    """The pin's entry in `NAMES`, if it is a pin."""
    text = pin.upper()
    return f"D{text}" if text.isdigit() else text


def number_of(pin: Pin | None) -> int:
    """Arduino's number for it, or 0 for none, as D0 is never free."""
    return NAMES.index(name_of(pin)) if pin else 0


def given(part: msgspec.Struct, above: Keys = ()) -> Iterator[tuple[Keys, str]]:
    """Every pin under `part`, by name."""
    for key, value in msgspec.structs.asdict(part).items():
        if isinstance(value, msgspec.Struct):
            yield from given(value, (*above, key))
        elif value is not None and key not in ("slots", "divider"):
            yield (*above, key), name_of(value)


def mistakes(pins: Pins, uses_i2c: bool) -> Iterator[tuple[list[Keys], str]]:
    """Each problem, after the places where it could be mended."""
    wired = dict(given(pins))
    for keys, name in wired.items():
        if problem := _unfit(keys, name, wired, uses_i2c):
            yield [keys], f'"{".".join(keys)}" is on {name}, {problem}'
    for left_out in ("other_motors", "motors"):  # Only one of the two is there.
        users: dict[str, Keys] = {}
        for keys, name in wired.items():
            if keys[0] != left_out and (other := users.setdefault(name, keys)) != keys:
                yield [keys, other], f'{name} is used twice, by "{".".join(other)}" and "{".".join(keys)}".'
    for version, driver in (("motors", pins.motors), ("other_motors", pins.other_motors)):
        for side, motor in (("left", driver.left), ("right", driver.right)) if driver else ():
            if len(list(given(motor))) < 2:
                yield [(version, side)], f'the {side} motor needs two of "pwm", "forward" and "backward".'
    if pins.encoders and not 1 <= pins.encoders.slots <= MAX_SLOTS:
        yield [("encoders", "slots")], f'"slots" must be from 1 to {MAX_SLOTS}.'
    if pins.battery and not DIVIDERS[0] <= pins.battery.divider <= DIVIDERS[1]:
        yield [("battery", "divider")], f'"divider" must be from {DIVIDERS[0]:g} to {DIVIDERS[1]:g}.'


def _unfit(keys: Keys, name: str, wired: dict[Keys, str], uses_i2c: bool) -> str:
    """Why this pin cannot do this job, if it cannot."""
    is_motor = keys[0] in ("motors", "other_motors")
    if name not in NAMES:
        return "which an UNO does not have. Its free pins are D2 to D13 and A0 to A5."
    if name in SERIAL:
        return "which carries the serial link. Use D2 to D13 or A0 to A5."
    if name in I2C and uses_i2c:
        return "which is the I2C bus of the IMU and the servo board."
    if name == LED and (is_motor or keys == ("servos_off",)):
        return "which the bootloader blinks at every reset, so the robot would move."
    sets_speed = keys[-1] == "pwm" or (keys[-1] != "standby" and (*keys[:-1], "pwm") not in wired)
    if is_motor and sets_speed and name not in PWM:
        hint = "" if keys[-1] == "pwm" else ' If another pin sets this motor\'s speed, give it as "pwm".'
        return f"which has no PWM. Those that have are {', '.join(PWM)}.{hint}"
    if keys[0] == "battery" and not name.startswith("A"):
        return "which cannot measure a voltage. Use A0 to A5."
    return ""
