"""From a camera's pictures to the signer in each."""

from actors.signs.models import HANDS, POSE
from actors.signs.pictures import decode
from actors.signs.tracking.body import BodyTracker
from actors.signs.tracking.exposure import Exposure
from actors.signs.tracking.networks import HandNetworks
from actors.signs.tracking.pose_networks import PoseNetworks
from actors.signs.tracking.skeleton import Body
from schemas.message import to_ns

FRAME_STEP_NS = to_ns(0.06)  # Every other frame of a webcam's 30 a second.

BodyNetworks = tuple[PoseNetworks, HandNetworks]


def body_networks(hands: HandNetworks | None = None) -> BodyNetworks:
    """Fetches the models, if need be."""
    return PoseNetworks(POSE.folder()), hands or HandNetworks(HANDS.folder())


class BodyFinder:
    """Takes the pictures that are due, encoded as in a `Frame`."""

    def __init__(self, networks: BodyNetworks) -> None:
        self._tracker, self._exposure = BodyTracker(*networks), Exposure()
        self._frame_ns = -FRAME_STEP_NS

    def is_due(self, time_ns: int) -> bool:
        return time_ns - self._frame_ns >= FRAME_STEP_NS

    def body(self, time_ns: int, encoded: bytes | memoryview) -> Body | None:
        """In picture heights."""
        self._frame_ns, picture = time_ns, decode(bytes(encoded), "landmarks")
        if picture is None or not (body := self._tracker.track(time_ns, self._exposure.corrected(picture))):
            return None
        return Body(body.pose / (len(picture), len(picture), 1), body.hands / len(picture))
