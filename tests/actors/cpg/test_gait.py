import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from actors.cpg.actor import Cpg
from actors.cpg.gait import Gait
from actors.cpg.oscillators import Oscillators
from actors.cpg.patterns import SCURRY, WAVE
from benchmarks.walker_shapes import HEXAPOD_18, walker
from graph.testing import Bench
from schemas.body import TICK_S, Drive, GaitChange
from schemas.description import Knee
from schemas.robots.files import load_description
from schemas.robots.kinds import chassis_of

ROBOT = load_description()
CHASSIS = chassis_of(ROBOT)
WALK = Drive(CHASSIS.base.speeds_m_s["ordinary"])


def phases_deg(oscillators):
    """Of each leg's E, over ten cycles."""
    cycles = np.arange(1, 251) / 25
    trace = np.array([oscillators.advance(1 / 25)[0] for _ in cycles])
    return np.degrees(np.angle(np.exp(-2j * np.pi * cycles) @ (trace - trace.mean(axis=0))))


def angles_after(gait, drive):
    gait.step(drive)
    return gait.targets.angles_rad


def run(drive, ticks=150):
    gait = Gait(CHASSIS)
    return np.array([angles_after(gait, drive) for _ in range(ticks)])


@pytest.mark.parametrize("segments", [5, 8, 16])
def test_a_wave_runs_from_tail_to_head_with_both_sides_together(segments):
    phases = phases_deg(Oscillators(segments, WAVE.coupling))
    assert np.diff(phases[0::2]) % 360 == pytest.approx(70, abs=10)
    assert phases[0::2] == pytest.approx(phases[1::2], abs=2)


@pytest.mark.parametrize("segments", [2, 3, 4])
def test_a_short_body_alternates_its_sides(segments):
    phases = phases_deg(Oscillators(segments, SCURRY.coupling))
    assert (phases[0::2] - phases[1::2]) % 360 == pytest.approx(180, abs=5)


@pytest.mark.parametrize("segments", [2, 3, 4, 7])
def test_on_a_rigid_body_each_leg_steps_half_a_cycle_from_its_neighbours(segments):
    phases = phases_deg(Gait(chassis_of(replace(ROBOT, segments=segments, rigid=True))).oscillators)
    assert (phases[0::2] - phases[1::2]) % 360 == pytest.approx(180, abs=5)
    assert np.diff(phases[0::2]) % 360 == pytest.approx(180, abs=5)


def test_knees_keep_each_foot_on_a_straight_line():
    chassis = walker(HEXAPOD_18)
    gait, drive = Gait(chassis), Drive(chassis.base.speeds_m_s["ordinary"])
    angles = np.array([angles_after(gait, drive) for _ in range(100)])
    swings, lifts, knees = (
        angles[:, kind].ravel() for kind in (chassis.swings, chassis.lifts, chassis.knees)
    )
    outward_m = np.real(list(map(chassis.limb.foot, lifts, knees))) * np.cos(swings)
    assert np.ptp(swings) > 0.6 and abs(outward_m - chassis.robot.leg.reach_m).mean() < 0.0005


@pytest.mark.parametrize("seed", range(3))
def test_the_wave_locks_from_any_rates(seed):
    oscillators = Oscillators(8, WAVE.coupling)
    oscillators.rates[:] = np.random.default_rng(seed).uniform(0, 100, len(oscillators.rates))
    oscillators.advance(30)
    assert np.diff(phases_deg(oscillators)[0::2]) % 360 == pytest.approx(70, abs=10)


@pytest.mark.parametrize("hz", [1.6, 1.9, 2.8])
def test_speed_sets_the_frequency(hz):
    swing = run(Drive(hz * CHASSIS.stride_m), 500)[25:, 0]
    rises = np.flatnonzero(np.diff(np.sign(swing)) > 0)
    assert 1 / np.diff(rises).mean() / TICK_S == pytest.approx(hz, rel=0.03)


def test_opposite_turns_are_mirror_images():
    left, right = run(Drive(0.2, 0.7)), run(Drive(0.2, -0.7))
    assert left[:, 0:32:2] == pytest.approx(right[:, 1:32:2], abs=0.01)
    assert left[:, 32:39] == pytest.approx(-right[:, 32:39])
    assert left[-1, 32] > 0
    assert np.ptp(left[:, 1]) > 2 * np.ptp(left[:, 0])


drives = st.builds(
    Drive,
    st.floats(-2, 2),
    st.floats(-2, 2),
    st.floats(-2, 2),
    st.floats(-1, 1),
    st.booleans(),
    st.just(False),
)


@settings(max_examples=25)
@given(
    st.integers(2, 13),
    st.booleans(),
    st.sampled_from([None, Knee(0.05, 0.02)]),
    st.lists(drives, min_size=1, max_size=5),
)
def test_any_drive_keeps_every_servo_within_its_range_and_speed(segments, rigid, knee, sequence):
    robot = replace(ROBOT, segments=segments, rigid=rigid, leg=replace(ROBOT.leg, knee=knee))
    gait = Gait(chassis_of(robot))
    angles = np.array(
        [gait.targets.angles_rad, *(angles_after(gait, drive) for drive in sequence for _ in range(12))]
    )
    assert (abs(angles) <= [joint.limit_rad for joint in robot.joints()]).all()
    assert abs(np.diff(angles, axis=0)).max() <= robot.servo.speed_rad_s * TICK_S + 1e-9


@pytest.fixture
def walking():
    bench = Bench(Cpg())
    bench.send("description", ROBOT)
    for _ in range(20):
        bench.send("drive", WALK)
        bench.run(0.04)
    assert not any(targets.stale for targets in bench.sent["targets"])
    return bench


@pytest.mark.parametrize(("frequency_hz", "lag_deg"), [(1.0, -45.0), (2.5, 120.0)])
def test_the_gait_takes_other_parameters_in_mid_stride(walking, frequency_hz, lag_deg):
    usual = walking.sent["parameters"][-1]
    walking.send("changes", GaitChange({"frequency_hz": frequency_hz, "undulation_rad": 0.1}))
    walking.send("changes", GaitChange({"phase_lag_deg": lag_deg}))
    walking.send("changes", GaitChange({"lift_rad": 99.0}))
    assert walking.sent["parameters"][-1].problem
    for _ in range(300):
        walking.send("drive", WALK)
        walking.run(0.04)
    angles = np.array([targets.angles_rad for targets in walking.sent["targets"]])
    assert abs(np.diff(angles, axis=0)).max() <= ROBOT.servo.speed_rad_s * TICK_S + 1e-9
    spectra = np.fft.rfft(angles[-200:, [0, 2]], axis=0)[1:]  # The first two left legs, over 4 s.
    head, second = spectra[peak := abs(spectra[:, 0]).argmax()]
    assert (peak + 1) / 4 == frequency_hz
    assert np.degrees(np.angle(second / head)) == pytest.approx(lag_deg, abs=8)
    walking.send("changes", GaitChange({}))
    assert walking.sent["parameters"][-1] == usual


def test_silence_from_decision_freezes_the_legs_where_they_are(walking):
    walking.run(0.13)
    moving = walking.sent["targets"][-1]
    walking.run(0.2)
    assert any(moving.angles_rad)
    assert {(t.angles_rad, t.stale) for t in walking.sent["targets"][-10:]} == {(moving.angles_rad, True)}


def test_staleness_upstream_passes_through_at_once(walking):
    walking.send("drive", replace(WALK, stale=True))
    walking.run(TICK_S)
    before, after = walking.sent["targets"][-2:]
    assert after.stale and after.angles_rad == before.angles_rad


def test_the_start_of_a_run_is_no_fault():
    bench = Bench(Cpg())
    bench.send("description", ROBOT)
    bench.run(1)
    assert not bench.sent["targets"][-1].stale


def test_a_stop_lowers_the_legs_and_swings_none(walking):
    moving = walking.sent["targets"][-1].angles_rad
    stand(walking, Drive())
    last = walking.sent["targets"][-1]
    assert last.angles_rad[:16] == moving[:16] and any(moving[16:32]) and not any(last.angles_rad[16:32])
    assert last.idle  # So a body that is armed afresh does not jump to this pose.


def stand(bench, drive):
    for _ in range(10):
        bench.send("drive", drive)
        bench.run(0.04)


@pytest.mark.parametrize("command", [WALK, Drive(height=1)])
def test_after_a_freeze_nothing_moves_until_a_command(walking, command):
    walking.run(0.2)
    frozen, since = walking.sent["targets"][-1].angles_rad, len(walking.sent["targets"])
    stand(walking, Drive())
    assert {(t.angles_rad, t.idle) for t in walking.sent["targets"][since:]} == {(frozen, True)}
    stand(walking, command)
    assert walking.sent["targets"][-1].angles_rad != frozen and not walking.sent["targets"][-1].idle
