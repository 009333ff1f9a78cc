"""The ways in which signers make each letter, and hands that are none, for the jointed model.

The photos show few of these ways: in one set every D faces the camera, and in the other most are in profile.
No signer has checked this table.
"""

from actors.signs.labels import NONE
from actors.signs.training.hand_model import Finger, Handshape, Thumb, View
from schemas.hands import PALM

UP = Finger((-8, 15), (0, 10), (0, 8))
FIST = Finger((50, 90), (85, 115), (20, 65))
FOLDED = Finger((45, 90), (70, 110), (10, 50))  # Out of the way, beside fingers that are up.
CLAW = Finger((0, 30), (85, 120), (45, 80))
ARC = Finger((5, 40), (25, 55), (15, 40))
RING = Finger((30, 65), (45, 80), (20, 50))
OVER_THUMB = Finger((30, 65), (80, 110), (20, 55))
AHEAD = Finger((45, 90), (0, 25), (0, 12))
LEANING = Finger((12, 50), (0, 15), (0, 10))
DROOPING = Finger((35, 80), (5, 40), (0, 20))

BESIDE = Thumb((5,), (0.12, 0.3), (0, 0.2), (0.1, 0.3))
OUT = Thumb((5,), (0.8, 1.1), (-0.6, -0.1), (0, 0.25))
ON_PALM = Thumb((9, 13), (-0.12, 0.15), (-0.35, -0.1), (0.15, 0.3))
ON_FIST = Thumb((10, 11), (-0.2, 0.05), (-0.1, 0.08), (0.05, 0.18))
ON_RING = Thumb((14, 15), (-0.08, 0.1), (-0.1, 0.05), (0.03, 0.12))
THROUGH_FIST = Thumb((6, 10), (-0.02, 0.04), (0.05, 0.22), (-0.12, 0.03))
BETWEEN = Thumb((5, 6, 6, 9, 10, 10), (-0.02, 0.06), (-0.05, 0.1), (0.04, 0.14))
ON_MIDDLE = Thumb((10,), (0, 0.1), (-0.05, 0.08), (-0.05, 0.08))
UNDER_TIPS = Thumb((12, 16), (-0.05, 0.15), (-0.25, -0.08), (0, 0.1))
FACING_TIPS = Thumb((8, 12), (0, 0.15), (-0.85, -0.4), (-0.05, 0.15))

CLOSED = ((-2, 3), (1, -2), (2, -3), (4, -6))
CROSSED = ((-7, -20), (5, 18), (2, -3), (4, -6))
PARTED = ((6, 24), (-6, -20), (0, -5), (0, -8))
THREE_PARTED = ((7, 24), (0, 0), (-7, -24), (0, -8))
FANNED = ((3, 16), (0, 2), (-3, -14), (-8, -32))
LITTLE_OUT = ((-3, 4), (0, 0), (2, -3), (-8, -40))

OBLIQUE = View(yaw=(0, 85))
PROFILE = View(yaw=(35, 90))
LEVEL = View(yaw=(150, 200), pitch=(-20, 20), roll=(65, 105))  # Pointing across, the thumb on top.
HANGING = View(yaw=(-20, 55), pitch=(65, 115))
INWARD = View(yaw=(100, 180))
BACK = View(yaw=(135, 225), pitch=(-20, 25), roll=(-35, 35))

HANDSHAPES: dict[str, tuple[Handshape, ...]] = {
    "A": (Handshape((FIST,) * 4, OUT), Handshape((FIST,) * 4, OUT._replace(x=(0.45, 0.8), y=(-0.1, 0.2)))),
    "B": (Handshape((UP,) * 4, ON_PALM),),
    "C": (Handshape((ARC,) * 4, FACING_TIPS, PROFILE),),
    "D": (
        Handshape((UP, RING, RING, RING), Thumb((12,), y=(-0.1, 0)), View(yaw=(-15, 45))),
        Handshape((UP, RING, RING, RING), Thumb((12,), y=(-0.1, 0)), PROFILE),
        # From afar the network half straightens the middle finger along the index, as in R.
        Handshape((UP, ARC, RING, RING), Thumb((16,), y=(-0.1, 0.05)), OBLIQUE),
    ),
    "E": (Handshape((CLAW,) * 4, UNDER_TIPS),),
    "F": (
        Handshape((RING, UP, UP, UP), Thumb((8,), y=(-0.1, 0)), OBLIQUE),
        Handshape((AHEAD, UP, UP, UP), Thumb((6,), (0, 0.1), (0, 0.2)), OBLIQUE),
    ),
    "G": (Handshape((UP, FOLDED, FOLDED, FOLDED), OUT, LEVEL),),
    "H": (Handshape((UP, UP, FOLDED, FOLDED), OUT, LEVEL, CLOSED),),
    "I": (Handshape((FIST, FIST, FOLDED, UP), ON_FIST, View(yaw=(-40, 60))),),
    "L": (Handshape((UP, FOLDED, FOLDED, FOLDED), OUT),),
    "M": (Handshape((DROOPING, DROOPING, DROOPING, FIST), ON_PALM, HANGING),),
    "N": (Handshape((DROOPING, DROOPING, FIST, FIST), ON_PALM, HANGING),),
    "O": (Handshape((RING,) * 4, Thumb((8, 12), y=(-0.12, 0)), View(yaw=(15, 90))),),
    "P": (
        Handshape((UP, AHEAD, FOLDED, FOLDED), ON_MIDDLE, View(yaw=(-15, 90), pitch=(-10, 45))),
        Handshape((UP, LEANING, FOLDED, FOLDED), BETWEEN, View(yaw=(-20, 75)), PARTED),
    ),
    "R": (Handshape((LEANING._replace(knuckle=(5, 22)), UP, FOLDED, FOLDED), ON_RING, spread=CROSSED),),
    "S": (Handshape((FIST,) * 4, ON_FIST),),
    "T": (
        Handshape((OVER_THUMB, FIST, FIST, FIST), THROUGH_FIST),
        # From the front, a thumb that barely comes through.
        Handshape((FIST,) * 4, THROUGH_FIST._replace(y=(-0.02, 0.12)), View(yaw=(-15, 15))),
    ),
    "U": (Handshape((UP, UP, FOLDED, FOLDED), ON_RING, spread=CLOSED),),
    "V": (Handshape((UP, UP, FOLDED, FOLDED), ON_RING, spread=PARTED),),
    "W": (Handshape((UP, UP, UP, FOLDED), Thumb((19, 20), z=(0, 0.1)), spread=THREE_PARTED),),
    "Y": (
        Handshape((FOLDED, FOLDED, FOLDED, UP), OUT, spread=LITTLE_OUT),
        Handshape((FOLDED, FOLDED, FOLDED, UP), OUT, View((140, 200), (-20, 30), (20, 100)), LITTLE_OUT),
    ),
    PALM: (Handshape((UP,) * 4, OUT, spread=FANNED),),
    # Numbers, pointing and many words show the camera the back of a letter's shape.
    NONE: (
        Handshape((UP, FOLDED, FOLDED, FOLDED), ON_FIST, BACK),
        Handshape((UP, UP, FOLDED, FOLDED), ON_RING, BACK, PARTED),
        Handshape((UP, UP, FOLDED, FOLDED), ON_RING, BACK, CLOSED),
        Handshape((UP, UP, FOLDED, FOLDED), ON_RING, BACK, CROSSED),
        Handshape((UP, FOLDED, FOLDED, FOLDED), OUT, BACK),
        Handshape((FIST,) * 4, BESIDE, BACK),
        Handshape((UP, FOLDED, FOLDED, UP), ON_FIST),  # Horns, which are no I.
        # Fingers that point at the signer, as in signs made at the mouth or the forehead.
        Handshape((AHEAD,) * 4, Thumb((8, 12), y=(-0.15, 0)), INWARD),
        Handshape((ARC,) * 4, FACING_TIPS, INWARD._replace(yaw=(125, 180))),
    ),
}
