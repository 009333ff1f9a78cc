"""The filter that keeps the pose true, fed with exact sightings and false odometry."""

import cmath
import math

import pytest

from actors.decision.navigation.localiser import Localiser
from actors.decision.navigation.wall_lines import Stretch


def walk(localiser, lengths, veer_rad_m, scale, see):
    """Up and down a corridor of 4 m. Returns the errors in position and heading at the end."""
    true, at, error_rad = 0j, 0j, 0.0
    for step in range(40 * lengths):
        facing = (1, -1)[step // 40 % 2]
        moved = 0.1 * facing * cmath.rect(scale(facing), error_rad)
        true, at, error_rad = true + 0.1 * facing, at + moved, error_rad + 0.1 * veer_rad_m
        localiser.move(moved, 0, 0.3, has_imu=True, is_loaded=False)
        see(
            lambda point, true=true, at=at, off=error_rad: at + (point - true) * cmath.rect(1, off),
            true,
            at,
            facing,
        )
        shift, turn_rad = localiser.take()
        at, error_rad = at + shift, error_rad + turn_rad
    return abs(at - true), abs(math.degrees(error_rad))


@pytest.mark.parametrize("has_walls", [True, False])
def test_walls_undo_a_gyros_drift_and_an_odometers_error(has_walls):
    localiser = Localiser()

    def see(seen, true, at, facing):
        side = true.real + 0.7 * facing + 0.6j * facing
        stretches, end = [(side + 0.6 * facing, side)], 2 + 2.5 * facing
        stretches += [(end - 0.5j * facing, end + 0.5j * facing)] * (abs(end - true) < 1.4)
        for start, finish in stretches * has_walls:
            localiser.see_wall(Stretch(seen(start), seen(finish)), at)

    off_m, off_deg = walk(localiser, 30, math.radians(0.08), lambda facing: 1 + 0.01 * facing, see)
    assert (off_m < 0.15 and off_deg < 1) if has_walls else (off_m > 1 and off_deg > 9)


@pytest.mark.parametrize(("slip_m", "corrected_m"), [(0.15, 0.15), (0.9, 0.9), (2.0, 0.0)])
def test_a_marker_seen_again_corrects_a_slip_unless_it_was_the_marker_that_moved(slip_m, corrected_m):
    localiser, at = Localiser(), 0j
    for _ in range(10):
        localiser.see_marker("cocina", 1 + 0j, at)
    for moved in (3, -3) * 3:
        localiser.move(moved, 0, 10, has_imu=True, is_loaded=False)
    at = slip_m * 1j
    for _ in range(20):
        localiser.see_marker("cocina", at + 1, at)
        at += localiser.take().shift
    assert slip_m - at.imag == pytest.approx(corrected_m, abs=0.06)


def test_what_a_load_costs_the_odometer_is_learned_apart():
    localiser, true, at = Localiser(), 0.0, 0j

    def go(metres, is_loaded, sees):
        nonlocal true, at
        for _ in range(round(abs(metres) / 0.1)):
            step = math.copysign(0.1, metres)
            moved = step * (1.08 if is_loaded else 1)
            true, at = true + step, at + moved
            localiser.move(moved, 0, 0.3, has_imu=True, is_loaded=is_loaded)
            if sees:
                face = at + 2 - true
                localiser.see_wall(Stretch(face - 0.5j, face + 0.5j, is_ranged=True), at)
            at += localiser.take().shift

    for metres in (1.5, -1.5) * 40:
        go(metres, is_loaded=metres > 0, sees=True)
    go(-10, is_loaded=False, sees=False)
    assert abs(at - true) < 0.25
    go(10, is_loaded=True, sees=False)
    assert abs(at - true) < 0.25
