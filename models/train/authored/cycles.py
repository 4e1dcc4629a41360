"""Key poses for actions that go on."""

from .keys import Keys
from .poses import (
    elbows,
    feet,
    pins,
)

HANG: Keys = [
    (0, {**pins(0.26, 2.3, 0.12, 1), **elbows(1, 0, 0.4), "curls": (0.6, 0.7, 0.75), "head": (-18, 0, 0)}),
    (0, {"hips": (0, 1.22, 0.04), "pelvis": (2, 0, 0)}),
    *[
        (
            frame,
            {
                "hips": (0, 1.22, 0.04 + 0.025 * sway),
                "pelvis": (2 - 2 * sway, 0, 0),
                "left_foot": (0.1, 0.25, 0.1 + 0.08 * sway, 38, 5, 0),
                "right_foot": (-0.1, 0.27, 0.05 + 0.06 * sway, 42, -5, 0),
            },
        )
        for frame, sway in zip(range(0, 200, 33), (0, 1, -1, 0.8, -0.9, 1, -0.8), strict=True)
    ],
]

# Bent over with the hands on the knees, and heaving.
PANT: Keys = [
    (0, {**feet(0.18, 0, 0.12, 0), **pins(0.19, 0.6, 0.13, 1), **elbows(1, -0.2, -0.5)}),
    *[
        (
            frame,
            {
                "hips": (0, 0.8 + 0.012 * breath, -0.14),
                "pelvis": (46 - 3 * breath, 0, 0),
                "chest": (22 - 9 * breath, 0, 0),
                "head": (-14 - 10 * breath, 0, 0),
            },
        )
        for frame, breath in zip(range(0, 170, 13), [0, 1] * 7, strict=True)
    ],
]


def _rung(frame: int, side: str, other: str) -> Keys:
    """One foot and the other hand go up, and the body is then pulled past them."""
    x = 1 if side == "left" else -1
    foot = f"{side}_foot"
    return [
        (frame, {foot: (0.12 * x, 0, 0.2, 12, 5 * x, 0), f"{other}_pin": (-0.23 * x, 1.3, 0.3, 1)}),
        (frame + 2, {"hips": (-0.03 * x, 0.9, -0.04), "pelvis": (8, 0, 0), "chest": (4, 0, 0)}),
        (frame + 5, {foot: (0.13 * x, 0.24, 0.14, 25, 5 * x, 0), f"{other}_pin": (-0.26 * x, 1.55, 0.22, 1)}),
        (frame + 10, {foot: (0.12 * x, 0.38, 0.27, 0, 5 * x, 0), f"{other}_pin": (-0.23 * x, 1.84, 0.3, 1)}),
        (frame + 11, {"hips": (-0.02 * x, 0.9, -0.09), "pelvis": (10, 0, 4 * x), "chest": (6, 8 * x, -3 * x)}),
        (frame + 22, {foot: (0.12 * x, 0, 0.2, 12, 5 * x, 0)}),
    ]


# On the spot, as if the ladder went down.
LADDER: Keys = [
    (0, {**elbows(0.6, -1, -0.1), "curls": (0.75, 0.7, 0.8), "head": (-28, 0, 0), "hips": (0, 0.9, -0.05)}),
    (0, {**pins(0.23, 1.55, 0.3, 1), **feet(0.12, 0, 0.2, 12)}),
    *[key for turn in range(10) for key in _rung(22 * turn, *(("left", "right"), ("right", "left"))[turn % 2])],
]

_LEVEL, _RAISED, _DROPPED = (0.2, -0.07, 0.27), (0.46, 0.44, 0.02), (0.46, -0.04, 0.03)
# The turn of the chest and of the head, the bend of the knees, and each hand.
_ROBOT_POSES = [
    (0, 0, 0, _LEVEL, _LEVEL), (35, 0, 0, _LEVEL, _RAISED), (35, -45, 0.06, _DROPPED, _RAISED),
    (0, 0, 0.06, _RAISED, _DROPPED), (-35, 0, 0, _RAISED, _LEVEL), (-35, 45, 0.06, _LEVEL, _DROPPED),
]  # fmt: skip
# Each pose is hit in a few frames, and held dead still.
ROBOT: Keys = [
    (
        12 * beat + held,
        {
            "hips": (0, 0.92 - sink, 0),
            "chest": (0, chest, 0),
            "head": (0, head, 0),
            "left_hand": left,
            "right_hand": (-right[0], *right[1:]),
            "left_elbow": (0.1, -1, -0.3) if left == _LEVEL else (0.7, 0.4 - 2.5 * left[1], -0.3),
            "right_elbow": (-0.1, -1, -0.3) if right == _LEVEL else (-0.7, 0.4 - 2.5 * right[1], -0.3),
            "curls": (0, 0, 0),
        },
    )
    for beat, (chest, head, sink, left, right) in enumerate(_ROBOT_POSES * 3)
    for held in (0, 6)
]
