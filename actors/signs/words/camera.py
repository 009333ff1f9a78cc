"""From a camera's pictures to the signer in each."""

import numpy as np

from actors.signs.models import HANDS, POSE
from actors.signs.pictures import FRAME_STEP_NS
from actors.signs.tracking.body import BodyTracker
from actors.signs.tracking.networks import HandNetworks
from actors.signs.tracking.pose_networks import PoseNetworks
from actors.signs.tracking.skeleton import Body

BodyNetworks = tuple[PoseNetworks, HandNetworks]


def body_networks(hands: HandNetworks | None = None) -> BodyNetworks:
    """Fetches the models, if need be."""
    return PoseNetworks(POSE.folder()), hands or HandNetworks(HANDS.folder())


class BodyFinder:
    """Takes the pictures that are due, from a `PictureDecoder`."""

    def __init__(self, networks: BodyNetworks) -> None:
        self._tracker = BodyTracker(*networks)
        self._frame_ns = -FRAME_STEP_NS

    def is_due(self, time_ns: int) -> bool:
        return time_ns - self._frame_ns >= FRAME_STEP_NS

    def body(self, time_ns: int, picture: np.ndarray | None) -> Body | None:
        """In picture heights."""
        self._frame_ns = time_ns
        if picture is None or not (body := self._tracker.track(time_ns, picture)):
            return None
        return Body(body.pose / (len(picture), len(picture), 1), body.hands / len(picture))
