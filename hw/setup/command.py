"""The steps of `hw setup`, in order."""

import contextlib
import shlex
import time
from collections.abc import Callable

from msgspec.structs import replace

from hw import build
from hw.bring_up import GYRO_S, gyro_drift_deg_s
from hw.calibration import Calibration, CarCalibration
from hw.gateway.controller import Client, RemoteController
from hw.gateway.process import ANY_PORT, start_gateway
from hw.setup.car import CarSetup
from hw.setup.questions import Questions
from hw.setup.trials import GapError, Trials
from hw.uno import bootloader, ports
from hw.uno.driver import BOOT_S, LISTEN_S, Uno
from schemas.description import Description
from schemas.hardware import lacking
from schemas.phrase import LanguageCode, Phrase
from schemas.robots.files import BUNDLED, load_description

REPEATS = 5
METER_SHARES = 0.75, 1.3  # A meter that is further than this from the board's reading shows a wrong divider.


def set_up(name: str | None, given_port: str | None, language: LanguageCode) -> None:
    """Nothing is saved until the last step has been done."""
    ask = Questions(language)
    name = name or _choose_robot(ask)
    robot, port = load_description(name), given_port or ports.find_port()
    ask.say(Phrase(f"Buscando el firmware en {port}…", f"Looking for the firmware at {port}…"))
    if not _has_firmware(port):
        ask.say(Phrase("Se graba el firmware, en lugar del sketch…", "Flashing it, in place of the sketch…"))
        bootloader.flash(port, build.firmware().read_bytes())
    with contextlib.ExitStack() as stack:
        gateway = start_gateway(stack, ANY_PORT, port, "none")
        client = stack.enter_context(contextlib.closing(Client(gateway, "")))
        saved = client.query().calibration or Calibration(1)
        robot, calibration, battery_v = _meet(ask, gateway, robot, saved)
        if battery_v:
            calibration, battery_v = _check_battery(ask, battery_v, calibration)
        if robot.wheels:
            trials = Trials(gateway, robot, calibration)
            setup = CarSetup(trials, ask)
            for step in (
                setup.find_wheels,
                setup.find_dead_bands,
                setup.measure_a_metre,
                setup.measure_a_turn,
            ):
                _persist(ask, step)
            calibration = trials.calibration_with(replace(setup.car, battery_v=battery_v or None))
        client.query(calibration, changed_from=saved)
    options = shlex.join(["--robot", name, *(["--port", port] if given_port else [])])
    if not robot.wheels:
        ask.say(
            Phrase(
                'Antes de que camine, revisa sus servos con "milpies hw gateway" y "milpies hw test".',
                'Before it walks, check its servos with "milpies hw gateway" and "milpies hw test".',
            )
        )
    ask.say(Phrase("Listo y guardado. Ahora:", "Done, and saved. Now:"))
    print(f'  milpies robot {options} --body hw --arm --say "avanza medio metro"')


def _persist(ask: Questions, step: Callable[[], None]) -> None:
    """A gap costs only the step that it fell in."""
    for _ in range(REPEATS):
        with contextlib.suppress(GapError):
            return step()
        ask.say(
            Phrase(
                "La conexión se cortó un instante. Este paso, otra vez.",
                "The link had a gap. This step, again.",
            )
        )
    return step()


def _choose_robot(ask: Questions) -> str:
    names = sorted(name for name in BUNDLED if (robot := load_description(name)).leg or robot.pins.motors)
    return names[
        ask.choose(Phrase("¿Qué robot es?", "Which robot is it?"), [Phrase(name, name) for name in names])
    ]


def _has_firmware(port: str) -> bool:
    uno, deadline_s = Uno(port), time.monotonic() + BOOT_S + 2 * LISTEN_S
    uno.open()
    with contextlib.closing(uno):
        while not uno.status and time.monotonic() < deadline_s:
            uno.step()
            time.sleep(0.01)
        return uno.status is not None


def _meet(
    ask: Questions, gateway: str, robot: Description, saved: Calibration
) -> tuple[Description, Calibration, float | None]:
    """The robot with the parts that it has, its gyro's calibration, and the battery's reading."""
    trial = saved
    if robot.wheels:  # No wheel turns yet, so either version of its board will do.
        trial = Trials(gateway, robot, saved).calibration_with(CarCalibration.nominal(robot.wheels))
    ask.wait(
        Phrase(
            "Enciende el robot y déjalo quieto, derecho y a medio metro de una pared.",
            "Switch the robot on, and leave it still and level, half a metre from a wall.",
        )
    )
    with contextlib.closing(RemoteController(gateway, "", robot, trial)) as controller:
        missing = [part for part in controller.client.wait_for_board().missing if part != "camera"]
        if missing:
            ask.say(lacking(missing))
        if robot.imu and "imu" not in missing:
            ask.say(Phrase(f"Se mide el giroscopio, {GYRO_S:g} s…", f"Measuring the gyro, for {GYRO_S:g} s…"))
            while (drift_deg_s := gyro_drift_deg_s(controller.client)) is None:
                ask.wait(Phrase("Se movió. Déjalo quieto.", "It moved. Leave it still."))
            saved = replace(saved, gyro_bias_deg_s=round(saved.gyro_bias_deg_s + drift_deg_s, 3))
        senses = controller.client.query().senses
    fitted = robot.without([part for part in missing if part in robot.optional])
    return fitted, saved, senses.battery_v if senses else None


def _check_battery(ask: Questions, read_v: float, saved: Calibration) -> tuple[Calibration, float]:
    """The calibration that makes the reading true, and the true voltage."""
    low_v, high_v = (round(share * read_v / saved.battery_factor, 1) for share in METER_SHARES)
    question = Phrase(
        f"La batería marca {read_v:.2f} V. Escribe lo que mide un multímetro, o solo pulsa Enter.",
        f"The battery reads {read_v:.2f} V. Type what a meter shows, or just press Enter.",
    )
    true_v = ask.number(question, low_v, high_v, default=read_v)
    return replace(saved, battery_factor=round(saved.battery_factor * true_v / read_v, 4)), round(true_v, 2)
