"""A robot's description: the one source of its URDF, its gait's size, its sensors and its wiring."""

import math
from collections.abc import Collection
from typing import Annotated, Literal

import msgspec
from msgspec import Meta
from msgspec.structs import asdict, replace

from schemas.errors import FieldError, suggest
from schemas.message import Message
from schemas.pins import Pins

MIN_SEGMENTS = 2  # Of a walker, which cannot stand on fewer than four legs.
MAX_SEGMENTS = 16  # Even with knees, under the 128 links at which PyBullet crashes.
MAX_SERVOS = 96  # Six boards, the most that the firmware drives.
BOARD_CHANNELS = 16  # Of a PCA9685.
LONGEST_LIMB_M, HEAVIEST_LIMB_KG = 0.3, 2  # Of any part that hobby servos move, such as a walker's segment.
SIDES = ("left", "right")

Part = Literal["imu", "ranges", "camera", "mandible"]
"""What a robot can do without, by its key in a robot file."""
Length = Annotated[float, Meta(ge=0.02, le=2)]
Mass = Annotated[float, Meta(ge=0.001, le=200)]
LimbLength = Annotated[float, Meta(ge=0.02, le=LONGEST_LIMB_M)]
LimbMass = Annotated[float, Meta(ge=0.001, le=HEAVIEST_LIMB_KG)]
Limit = Annotated[float, Meta(ge=0, le=1.57)]
Address = Annotated[int, Meta(ge=0x40, le=0x6F)]
Channel = Annotated[int, Meta(ge=0, lt=BOARD_CHANNELS)]
FEWEST_PX = 64
LONGEST_REAL_PX = 960  # Perception finds no more in a larger picture, and logs keep every pixel.
DETAILED_PX = 320
"""A narrower picture, such as the simulator's, is too coarse for markers and real objects."""
Pixels = Annotated[int, Meta(ge=FEWEST_PX, le=1280)]
BySegments = tuple[Annotated[float, Meta(gt=0, le=100)], ...]
"""A calibration for 2, 3, 4… segments. The last value serves for any more."""


class Segment(msgspec.Struct, frozen=True):
    """A rigid part of the trunk. A car's chassis is its only one."""

    length_m: Length
    width_m: Length
    height_m: Length
    mass_kg: Mass


class Knee(msgspec.Struct, frozen=True):
    """A leg's third joint. With every servo centred, the thigh is level and the shin slopes to the foot."""

    thigh_m: LimbLength
    mass_kg: LimbMass
    """Of its servo and the shin, beside the leg's own."""


class Leg(msgspec.Struct, frozen=True):
    """Each segment has a pair. A leg has a swing servo, a lift servo and perhaps a knee."""

    reach_m: LimbLength
    drop_m: LimbLength
    mass_kg: LimbMass
    friction: Annotated[float, Meta(ge=0, le=2)]
    knee: Knee | None = None


class Wheel(msgspec.Struct, frozen=True):
    """Each of the two of a differential drive, with its motor. They are under the middle of the chassis."""

    diameter_m: Length
    width_m: Annotated[float, Meta(ge=0.005, le=0.3)]
    mass_kg: Mass
    friction: Annotated[float, Meta(ge=0, le=2)]
    stall_nm: Annotated[float, Meta(gt=0, le=500)]
    speed_rad_s: Annotated[float, Meta(ge=1, le=100)]
    dead_band: Annotated[float, Meta(ge=0, le=0.8)] = 0.0
    """The share of full power that it takes to start turning."""


class Mandible(msgspec.Struct, frozen=True):
    """Each of the gripper's two jaws."""

    length_m: LimbLength
    mass_kg: LimbMass


class Servo(msgspec.Struct, frozen=True):
    """The model that moves every leg, bend and mandible."""

    stall_nm: Annotated[float, Meta(gt=0, le=5)]
    speed_rad_s: Annotated[float, Meta(ge=1, le=30)]
    delay_s: Annotated[float, Meta(ge=0, le=0.2)]


class Limits(msgspec.Struct, frozen=True):
    """How far each kind of joint turns to either side. A kind that is not given is locked."""

    swing: Limit = 0.0
    lift: Limit = 0.0
    bend: Limit = 0.0
    mandible: Limit = 0.0
    knee: Limit = 0.0


class Camera(msgspec.Struct, frozen=True):
    """It is level, over the centre of the first segment. `field_deg` is from left to right."""

    width_px: Pixels
    height_px: Pixels
    field_deg: Annotated[float, Meta(ge=30, le=120)]
    height_m: Length

    def focal_px(self, width_px: int) -> float:
        """Its focal length in a picture of this width."""
        return width_px / 2 / math.tan(math.radians(self.field_deg / 2))


def real_size_px(width_px: int, height_px: int) -> tuple[int, int]:
    """The size at which a real camera's pictures are used: their own, unless they are very large."""
    scale = min(1, LONGEST_REAL_PX / max(width_px, height_px))
    return max(round(scale * width_px), FEWEST_PX), max(round(scale * height_px), FEWEST_PX)


class Ranges(msgspec.Struct, frozen=True, kw_only=True):
    """The range sensors, which are level and over the centre of the first segment."""

    kind: Literal["ultrasound", "laser"] = "ultrasound"
    """Ultrasound gets no echo from a slanted wall. A laser, as in a lidar, sees it at any angle."""
    side_deg: Annotated[float, Meta(ge=10, le=90)] | None = None
    """How far to the left and right two more look, beside the one ahead."""
    cone_deg: Annotated[float, Meta(ge=0, le=45)]
    max_m: Annotated[float, Meta(ge=0.5, le=4)]
    height_m: Length

    @property
    def bearings_deg(self) -> tuple[float, ...]:
        """Of each sensor, to the left of ahead, in the order of `Senses.ranges_m`."""
        return (self.side_deg, 0.0, -self.side_deg) if self.side_deg else (0.0,)


class Joint(msgspec.Struct, frozen=True):
    """A servo, and where it is wired."""

    name: str
    limit_rad: float
    board: int
    channel: int


class Description(Message, frozen=True, kw_only=True):
    """A robot file, as the body publishes it. The bundled files explain each field."""

    queue = "latest"
    retained = True

    version: Literal[1]
    segments: int
    segment: Segment
    rigid: bool = False
    """Whether the segments are one piece, with no servos between them."""
    leg: Leg | None = None
    wheels: Wheel | None = None
    mandible: Mandible | None = None
    servo: Servo
    limits_rad: Limits
    first_board: Address = 0x40
    channels: dict[str, tuple[Address, Channel]] = msgspec.field(default_factory=dict)
    camera: Camera | None = None
    ranges: Ranges | None = None
    imu: bool = True
    optional: tuple[Part, ...] = ()
    """A real robot runs without these if they do not answer as a run begins."""
    pins: Pins = Pins()
    stride_per_reach: BySegments = ()
    """The ground covered in one cycle of the legs, in leg reaches. If the file gives none, a model does."""
    pivot_gain: BySegments = ()
    """Likewise, how much faster it turns than it would if every foot dragged alike."""

    def __post_init__(self) -> None:
        if bool(self.leg) == bool(self.wheels):
            raise FieldError('a robot has either "leg" or "wheels".', ("leg",), ("wheels",))
        if self.wheels and self.segments != 1:
            raise FieldError(f'"segments" must be 1 on wheels, not {self.segments}.', ("segments",))
        if self.leg:
            self._check_walker()
        if self.channels:
            self._check_channels()

    def _check_walker(self) -> None:
        if not MIN_SEGMENTS <= self.segments <= MAX_SEGMENTS:
            problem = f'"segments" must be from {MIN_SEGMENTS} to {MAX_SEGMENTS}, not {self.segments}.'
            raise FieldError(problem, ("segments",))
        for key, value in asdict(self.segment).items():
            if value > (most := HEAVIEST_LIMB_KG if key == "mass_kg" else LONGEST_LIMB_M):
                raise FieldError(f'"{key}" must be at most {most} on legs, not {value:g}.', ("segment", key))
        if (servos := len(self.joints())) > MAX_SERVOS:
            problem = f'a robot has {MAX_SERVOS} servos at most, not {servos}. Give it fewer "segments".'
            raise FieldError(problem, ("segments",), ("leg", "knee"))
        if self.has_knees and not self.limits_rad.knee:
            problem = 'a knee must be able to turn: give "limits_rad" a "knee" above 0.'
            raise FieldError(problem, ("limits_rad", "knee"), ("leg", "knee"))

    def _check_channels(self) -> None:
        joints = self.joints()
        names = [joint.name for joint in joints]
        for name in self.channels:
            if name not in names:
                problem = f'"channels" names "{name}", which is no joint. {suggest(name, names)}'
                raise FieldError(problem, ("channels", name))
        users: dict[tuple[int, int], str] = {}
        for joint in joints:
            if (other := users.setdefault((joint.board, joint.channel), joint.name)) != joint.name:
                problem = (
                    f'"{other}" and "{joint.name}" share channel {joint.channel} of board {joint.board}.'
                )
                moved = [("channels", name) for name in (joint.name, other) if name in self.channels]
                raise FieldError(problem, *moved)

    def joints(self) -> list[Joint]:
        """Every servo, in the order of `Targets.angles_rad`. Segment 0 is the head.

        Positive is forward for a swing, up for a lift, outward for a knee, to the left for a bend and
        open for a mandible.
        """
        legs = [f"{index}_{side}" for index in range(self.segments) for side in SIDES if self.leg]
        kinds = {
            "swing": legs,
            "lift": legs,
            "knee": legs if self.has_knees else (),
            "bend": () if self.rigid else range(1, self.segments),
            "mandible": SIDES if self.mandible else (),
        }
        joints: list[Joint] = []
        for kind, places in kinds.items():
            for place in places:
                name = f"{kind}_{place}"
                board, channel = divmod(len(joints), BOARD_CHANNELS)
                wiring = self.channels.get(name, (self.first_board + board, channel))
                joints.append(Joint(name, getattr(self.limits_rad, kind), *wiring))
        return joints

    def without(self, parts: Collection[Part]) -> "Description":
        """The same robot, less these parts."""
        gone = {part: False if part == "imu" else None for part in parts}
        kept = {name: at for name, at in self.channels.items() if name.partition("_")[0] not in parts}
        return replace(self, channels=kept, **gone)

    def wired(self) -> Pins:
        """`pins`, less those of the parts that the robot does not have."""
        sides = self.ranges and self.ranges.side_deg
        present = {
            **dict.fromkeys(("motors", "other_motors", "encoders"), self.wheels),
            **dict.fromkeys(("range_front", "pan"), self.ranges),
            **dict.fromkeys(("range_left", "range_right"), sides),
            "servos_off": self.joints(),
            "grip": self.mandible,
        }
        return replace(self.pins, **{key: None for key, part in present.items() if not part})

    @property
    def has_knees(self) -> bool:
        """Whether its legs have three joints."""
        return bool(self.leg and self.leg.knee)

    @property
    def length_m(self) -> float:
        """Of the segments, without the mandibles."""
        return self.segments * self.segment.length_m

    def describe(self) -> str:
        if self.wheels:
            kind = "a car"
        elif self.rigid:
            kind = f"a walker on {2 * self.segments} legs"
        else:
            kind = f"a millipede of {self.segments} segments"
        return f"{kind}, {self.length_m:.2f} m long"
