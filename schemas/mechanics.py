"""What a study of locomotion reads from the simulator. A real robot senses none of it."""

from importlib.util import find_spec
from typing import Literal

from schemas.message import Message
from schemas.shapes import Vector

EngineName = Literal["pybullet", "mujoco"]
DEFAULT_ENGINE: EngineName = "pybullet" if find_spec("pybullet") else "mujoco"


class Joints(Message, frozen=True):
    """Each joint by its name, at every tick. It is worked out only while something reads or records it."""

    display = True

    angles_rad: dict[str, float]
    speeds_rad_s: dict[str, float]
    torques_nm: dict[str, float]
    """Of its motor: the mean over the tick."""
    power_w: float
    """The motors' mechanical power over the tick. One that brakes gives nothing back."""

    def describe(self) -> str:
        return f"{len(self.angles_rad)} joints, giving {self.power_w:.2f} W"


class Feet(Message, frozen=True):
    """Each foot or wheel by its name, likewise. Vectors are along the world's x and y, and its floor's z."""

    display = True

    contacts: dict[str, bool]
    forces_n: dict[str, Vector]
    """On the foot, with friction."""
    points_m: dict[str, Vector]
    """Where those that are down touch."""
    belly_n: float
    """The force along z on all else of the robot, such as a dragging trunk or a caster."""

    def describe(self) -> str:
        return f"{len(self.points_m)} of {len(self.contacts)} feet down"


class GaitReport(Message, frozen=True):
    """Means since the gait got into its stride. A ratio is None while the robot has got nowhere."""

    speed_m_s: float
    """Along the heading that it began with."""
    body_lengths_s: float
    drift_m: float
    """To the left of the line that it began on."""
    climbed_m: float
    """Against gravity, by its lowest foot."""
    power_w: float
    work_j: float
    hardest_load: float
    """The root mean square torque of the motor that works hardest, over its stall torque."""
    cost_of_transport: float | None
    """The motors' work, over the weight times the distance."""
    duty_factor: float
    """The share of the time for which a foot is down, as a mean over the feet."""
    slip: float | None
    """The speed at which feet that are down slide, over the body's speed. 0 is a perfect grip."""
    support: float
    """The feet's force against gravity, over the weight. What it lacks of 1, the belly bears."""
    stability_margin_m: float
    """The mean distance of the body's centre inside the polygon of its feet; negative outside."""
    rocking_deg: float
    """The standard deviation of the head's tilt."""
    fell: bool
    mass_kg: float
    measured_s: float

    def describe(self) -> str:
        return f"{self.speed_m_s:.3f} m/s, for {self.power_w:.2f} W"
