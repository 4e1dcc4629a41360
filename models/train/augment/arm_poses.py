"""Key poses for what an arm can do while the body does something else.

Each is written for either arm: vectors are (outwards, up, forwards), in metres. Places are measured from the joint
that the pose goes with. `level` is the chest's place with the root's axes, for an arm that aims at the world.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from .. import body

Vector = tuple[float, float, float]
UP, DOWN, AHEAD, BACK, OUT, IN = (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1), (1, 0, 0), (-1, 0, 0)
_LOW, _WIDE, _TUCKED, _FRONT = (0.45, -1, -0.2), (1, -0.25, -0.1), (0.35, -0.6, -0.8), (0.5, -1, 0.5)


@dataclass(frozen=True)
class Key:
    frame: Literal["hips", "chest", "head", "level"]
    wrist: Vector
    elbow: Vector  # the way that it points
    fingers: Vector
    palm: Vector
    shape: str


@dataclass(frozen=True)
class Gesture:
    """One key that is held, or a cycle between two."""

    key: Key
    second: Key | None = None
    seconds: float = 1.0
    dwell: float = 0.0  # 0 swings through both keys, and 1 rests at them
    kick: bool = False  # it jumps to the second key and settles back, as a recoil does
    trunk: Vector = (0, 0, 0)  # pitch, yaw and roll, with the right arm
    head: Vector = (0, 0, 0)
    shrug: float = 0.0  # radians of the collars, at the second key


def cycle(
    key: Key, seconds: float, wrist: Vector, fingers: Vector | None = None, shape: str | None = None, dwell: float = 0
) -> Gesture:
    # The palm turns with the fingers, or it could come to point along them and so face nowhere.
    turn = body.turn(body.swing(*body.unit(np.array([key.fingers, fingers or key.fingers], float))))
    x, y, z = (turn @ key.palm).round(3).tolist()
    second = replace(key, wrist=wrist, fingers=fingers or key.fingers, palm=(x, y, z), shape=shape or key.shape)
    return Gesture(key, second, seconds, dwell)


def _point(wrist: Vector, way: Vector, elbow: Vector, palm: Vector, yaw: float = 0, pitch: float = 0) -> Gesture:
    key = Key("level", wrist, elbow, way, palm, "point")
    return Gesture(key, trunk=(0.15 * pitch, 0.12 + 0.3 * yaw, 0), head=(pitch, 0.6 * yaw - 0.12, 0))


_CUP = Key("chest", (0.17, 0.0, 0.26), _TUCKED, (-0.4, 0.15, 1), (-1, 0, -0.4), "loose_fist")
_SIP = Key("head", (0.08, -0.07, 0.19), (0.9, -1, 0.4), (-0.5, 0.8, -0.1), (-0.8, -0.5, -0.3), "loose_fist")
# `point_left` and `point_right` are one of the last two, by which arm it is.
ONE_ARM = {
    "wave": cycle(
        Key("chest", (0.45, 0.42, 0.16), (0.7, -1, 0.1), (0.6, 1, 0), AHEAD, "open"),
        0.56,
        (0.27, 0.45, 0.19),
        (-0.45, 1, 0),
    ),
    "raised": Gesture(Key("chest", (0.25, 0.76, 0.09), (1, 0, 0.5), UP, (-0.4, 0, 1), "open"), trunk=(-0.03, 0, -0.06)),
    "out": Gesture(Key("chest", (0.7, 0.2, 0.05), (0, -0.5, -1), OUT, DOWN, "flat")),
    "forward": Gesture(Key("level", (0.17, 0.19, 0.54), (1, -0.7, 0), (0, -0.1, 1), DOWN, "relaxed")),
    "on_hip": Gesture(Key("hips", (0.215, 0.135, -0.03), (1, 0, -0.45), (-0.5, -0.6, 0.7), (-0.8, -0.5, 0), "cupped")),
    "behind_back": Gesture(Key("hips", (0.08, 0.07, -0.18), (1, 0, -0.5), (-0.8, -0.6, -0.1), BACK, "cupped")),
    "in_pocket": Gesture(Key("hips", (0.175, 0.02, 0.06), (0.6, 0, -1), (-0.2, -1, 0.25), (-0.8, 0, -0.6), "flat")),
    "on_chest": Gesture(Key("chest", (0.04, 0.06, 0.165), (0.9, -1, 0.3), (-1, 0.55, -0.1), BACK, "flat")),
    "on_head": Gesture(
        Key("head", (0.13, 0.19, 0.04), (1, 0, 0.5), (-1, 0.45, -0.1), (-0.45, -1, 0), "relaxed"), head=(0.12, 0, 0)
    ),
    "on_chin": Gesture(
        Key("head", (0.035, -0.14, 0.14), _FRONT, (-0.25, 1, -0.15), (-0.4, 0, -1), "loose_fist"), head=(0.08, 0, 0.08)
    ),
    "on_wound": Gesture(
        Key("chest", (0.05, -0.15, 0.155), (1, -0.4, 0), (-1, -0.1, -0.1), BACK, "cupped"), trunk=(0.22, 0, 0)
    ),
    "on_shoulder": Gesture(
        Key("chest", (-0.1, 0.16, 0.13), (0.2, -1, 0.8), (-0.8, 0.5, -0.5), (-0.3, -0.3, -1), "cupped"),
        trunk=(0.1, 0.08, 0),
    ),
    "over_mouth": Gesture(Key("head", (0.065, -0.05, 0.135), _FRONT, (-0.8, 0.75, 0), BACK, "flat")),
    "over_ear": Gesture(
        Key("head", (0.12, -0.01, 0.05), (0.8, -0.7, 0.8), (0, 1, -0.5), IN, "cupped"), head=(0.12, 0, 0)
    ),
    "shading_eyes": Gesture(
        Key("head", (0.115, 0.125, 0.16), (1, -0.2, 0.4), (-1, 0.15, 0), DOWN, "flat"), trunk=(0.06, 0, 0)
    ),
    "salute": Gesture(
        Key("head", (0.215, 0.035, 0.1), (1, -0.2, 0.1), (-0.85, 0.5, 0), (-0.4, -0.8, 0.1), "flat"),
        trunk=(-0.05, 0, 0),
    ),
    "point": _point((0.15, 0.22, 0.59), AHEAD, (0.8, -1, 0), (-0.6, -0.8, 0)),
    "point_up": _point((0.22, 0.7, 0.28), (0, 1, 0.4), (1, -0.3, 0.5), (-0.8, -0.2, 0.5), pitch=-0.55),
    "point_down": _point((0.19, -0.17, 0.39), (0, -1, 0.8), (0.8, -0.4, -0.6), (-0.5, -0.5, -0.6), pitch=0.5),
    "point_across": _point((-0.3, 0.2, 0.33), (-1, 0, 0.3), (0.5, -1, 0.6), DOWN, yaw=1.2),
    "point_out": _point((0.7, 0.22, 0.06), (1, 0, 0.1), (0, -0.8, -1), DOWN, yaw=-1.2),
    "thumbs_up": Gesture(Key("level", (0.2, 0.11, 0.38), _LOW, (-0.15, 0.15, 1), IN, "thumbs_up")),
    "fist_pump": cycle(Key("chest", (0.27, 0.33, 0.2), _FRONT, UP, (-1, 0, 0.2), "fist"), 0.6, (0.26, 0.7, 0.14)),
    "beckon": cycle(
        Key("chest", (0.2, 0.07, 0.42), _LOW, (0, 0.2, 1), (0, 1, -0.2), "flat"),
        0.75,
        (0.17, 0.22, 0.24),
        (-0.1, 1, -0.4),
        "cupped",
    ),
    "halt": Gesture(Key("level", (0.17, 0.25, 0.5), (0.9, -1, 0), (0, 1, 0.3), (0, -0.3, 1), "open")),
    "phone": Gesture(
        Key("head", (0.165, -0.06, 0.06), (1, -0.6, 0.45), (0, 1, -0.45), IN, "cupped"), head=(0.06, 0, 0.12)
    ),
    "watch": Gesture(
        Key("chest", (0.02, 0.09, 0.3), (1, -0.5, 0.2), (-1, 0.1, 0.3), (0, -0.8, 0.6), "loose_fist"),
        head=(0.5, -0.08, 0),
    ),
    "drink": Gesture(_CUP, _SIP, 3.2, 0.8),
    "cup": Gesture(_CUP),
    "torch": Gesture(Key("level", (0.3, 0.36, 0.33), _LOW, (0, 0.45, 1), IN, "grip")),
    "tray": Gesture(Key("level", (0.27, 0.05, 0.28), _LOW, (0.2, 0, 1), UP, "open")),
    "shouldering": Gesture(
        Key("chest", (0.26, 0.3, 0.16), _FRONT, (-0.1, 1, -0.3), IN, "grip"), trunk=(0.08, 0, -0.07)
    ),
    "scratch_head": cycle(
        Key("head", (0.17, 0.12, -0.01), (1, -0.1, 0.5), (-0.7, 0.7, -0.2), (-0.7, -0.7, 0), "relaxed"),
        0.4,
        (0.165, 0.145, 0.015),
        None,
        "loose_fist",
    ),
    "sword": Gesture(Key("chest", (0.24, -0.1, 0.28), _TUCKED, (0, -0.35, 1), IN, "grip")),
    "shield": Gesture(
        Key("chest", (0.0, 0.14, 0.3), (1, -0.6, 0.4), (-1, 0.3, 0.1), BACK, "fist"),
        trunk=(0.08, 0.2, 0),
        head=(0, -0.2, 0),
    ),
}

Pair = tuple[Gesture, Gesture]


def _both(gesture: Gesture) -> Pair:
    return gesture, gesture


def _firing(pair: Pair, seconds: float, back: float, up: float) -> Pair:
    def recoil(gesture: Gesture) -> Gesture:
        out, height, ahead = gesture.key.wrist
        x, y, z = gesture.key.fingers
        second = replace(gesture.key, wrist=(out, height + up, ahead - back), fingers=(x, y + 5 * up, z))
        return replace(gesture, second=second, seconds=seconds, kick=True)

    return recoil(pair[0]), recoil(pair[1])


def _reloading(held: Key, magazine: Vector) -> Pair:
    belt = Key("hips", (0.19, 0.1, 0.08), (1, 0, -0.7), (-0.2, -0.8, 0.5), IN, "cupped")
    loading = Key("chest", magazine, _LOW, (-0.5, 0.4, 0.8), (-0.6, 0.7, -0.2), "grip")
    return Gesture(loading, belt, 1.7, 0.5), Gesture(held, head=(0.35, 0, 0))


_PISTOL = (
    Gesture(Key("level", (0.035, 0.23, 0.47), _LOW, (-0.35, 0, 1), (-1, 0.2, -0.3), "grip")),
    Gesture(Key("level", (0.04, 0.26, 0.49), _LOW, (-0.1, 0.05, 1), IN, "trigger"), trunk=(0.08, 0, 0)),
)
_RIFLE = (
    Gesture(Key("level", (-0.06, 0.19, 0.5), (0.5, -1, 0), (-0.55, 0.25, 0.8), (-0.4, 1, 0), "cupped")),
    Gesture(
        Key("level", (0.13, 0.17, 0.2), (1, -0.8, -0.2), (-0.2, 0.3, 1), IN, "trigger"),
        trunk=(0.1, -0.55, 0),
        head=(0.05, 0.55, 0.15),
    ),
)
_FOLDED = Key("chest", (-0.08, 0.0, 0.175), (0.8, -1, 0.5), (-1, 0.15, -0.4), (0, -0.2, -1), "cupped")
_FACE = Key("head", (0.05, -0.05, 0.135), _FRONT, (-0.15, 1, 0), BACK, "relaxed")
_EXPLAINING = Key("chest", (0.2, -0.1, 0.25), _TUCKED, (0.1, 0, 1), (-0.8, 0.6, 0), "relaxed")
_BELLY = Key("chest", (0.13, -0.16, 0.15), (1, -0.3, -0.3), (-1, -0.2, 0.2), BACK, "relaxed")
_MOUTH = Key("head", (0.05, -0.07, 0.16), _FRONT, (-0.5, 0.85, -0.1), (-0.4, 0, -1), "loose_fist")
_HANGING = Key("chest", (0.24, -0.31, 0.05), (0.3, 0, -1), DOWN, IN, "relaxed")
# The left arm's gesture and the right's. The right's moves the trunk and the head.
BOTH_ARMS: dict[str, Pair] = {
    "folded": (Gesture(replace(_FOLDED, wrist=(-0.08, -0.055, 0.16))), Gesture(_FOLDED, trunk=(-0.04, 0, 0))),
    "behind_head": _both(
        Gesture(
            Key("head", (0.1, 0.07, -0.115), (1, 0.3, 0.35), (-1, 0.1, -0.3), AHEAD, "relaxed"), trunk=(-0.06, 0, 0)
        )
    ),
    "surrender": _both(Gesture(Key("chest", (0.39, 0.46, 0.1), (1, -0.9, 0.1), UP, AHEAD, "open"))),
    "over_face": _both(Gesture(_FACE, trunk=(0.12, 0, 0), head=(0.25, 0, 0))),
    "praying": _both(
        Gesture(Key("chest", (0.028, 0.08, 0.22), (1, -0.9, 0), (-0.05, 1, 0.6), IN, "flat"), head=(0.25, 0, 0))
    ),
    "hugging": (
        Gesture(replace(_FOLDED, wrist=(-0.11, 0.0, 0.15), fingers=(-1, 0.3, -0.6))),
        Gesture(replace(_FOLDED, wrist=(-0.11, 0.09, 0.17), fingers=(-1, 0.3, -0.6)), trunk=(0.14, 0, 0)),
    ),
    "carry": _both(
        Gesture(Key("chest", (0.2, -0.13, 0.28), _TUCKED, (0, -0.1, 1), (-1, 0.5, 0), "cupped"), trunk=(-0.08, 0, 0))
    ),
    "guard": (
        Gesture(Key("chest", (0.12, 0.24, 0.3), (0.25, -1, 0.1), (-0.2, 1, 0.5), (-1, 0, -0.2), "fist")),
        Gesture(
            Key("chest", (0.11, 0.22, 0.2), (0.25, -1, 0.1), (-0.2, 1, 0.3), (-1, 0, -0.3), "fist"),
            trunk=(0.1, 0, 0),
            head=(0.08, 0, 0),
        ),
    ),
    "pistol": _PISTOL,
    "fire_pistol": _firing(_PISTOL, 0.6, 0.06, 0.06),
    "reload_pistol": _reloading(
        Key("chest", (0.1, 0.1, 0.3), _LOW, (-0.3, 0.6, 0.8), (-1, 0.2, -0.4), "trigger"), (-0.02, 0.01, 0.27)
    ),
    "rifle": _RIFLE,
    "fire_rifle": _firing(_RIFLE, 0.4, 0.045, 0.018),
    "reload_rifle": _reloading(
        Key("chest", (0.16, -0.01, 0.2), _TUCKED, (-0.4, 0.3, 1), IN, "trigger"), (-0.02, -0.01, 0.33)
    ),
    "rifle_low": (
        Gesture(Key("chest", (0.1, -0.17, 0.29), _TUCKED, (-0.5, -0.3, 0.8), (-0.5, 0.8, 0), "cupped")),
        Gesture(Key("chest", (0.13, -0.02, 0.18), (1, -0.5, -0.5), (-0.7, -0.3, 0.6), (-0.6, 0, -0.8), "trigger")),
    ),
    "texting": _both(
        replace(
            cycle(
                Key("chest", (0.07, 0.0, 0.24), _TUCKED, (-0.4, 0.45, 0.8), (-0.7, 0.6, -0.3), "cupped"),
                0.5,
                (0.07, 0.003, 0.24),
                None,
                "pinch",
            ),
            head=(0.5, 0, 0),
        )
    ),
    "photo": _both(Gesture(Key("head", (0.1, 0.0, 0.28), _LOW, (-0.15, 1, 0.4), IN, "pinch"))),
    "clap": _both(
        cycle(
            Key("chest", (0.16, 0.05, 0.27), _LOW, (0.1, 0.6, 1), IN, "flat"), 0.44, (0.02, 0.07, 0.28), (-0.1, 0.6, 1)
        )
    ),
    "cheer": _both(
        replace(
            cycle(
                Key("chest", (0.34, 0.46, 0.14), (1, -0.6, 0.4), UP, (-0.6, 0, 0.8), "fist"), 0.66, (0.36, 0.72, 0.09)
            ),
            trunk=(-0.08, 0, 0),
            head=(-0.18, 0, 0),
        )
    ),
    "talk": (
        cycle(_EXPLAINING, 2.1, (0.27, -0.04, 0.27), (0.5, 0.2, 1), "open", 0.5),
        cycle(_EXPLAINING, 1.3, (0.28, 0.04, 0.32), (0.5, 0.4, 1), "open", 0.4),
    ),
    "argue": (
        cycle(_EXPLAINING, 1.5, (0.36, 0.04, 0.26), (0.7, 0.3, 1), "open", 0.4),
        replace(
            cycle(
                replace(_EXPLAINING, wrist=(0.2, 0.2, 0.24), fingers=(0, 0.9, 0.6)),
                0.7,
                (0.18, 0.08, 0.44),
                AHEAD,
                "point",
            ),
            trunk=(0.14, 0, 0),
        ),
    ),
    "shrug": _both(
        Gesture(_HANGING, Key("chest", (0.36, -0.02, 0.22), _TUCKED, (0.7, 0.1, 0.7), UP, "open"), 2.0, 0.6, shrug=0.3)
    ),
    "laugh": _both(
        replace(cycle(_BELLY, 0.3, (0.13, -0.145, 0.15)), trunk=(-0.1, 0, 0), head=(-0.25, 0, 0), shrug=0.09)
    ),
    "cry": _both(replace(cycle(_FACE, 0.45, (0.05, -0.04, 0.135)), trunk=(0.22, 0, 0), head=(0.35, 0, 0), shrug=0.11)),
    "eat": (
        Gesture(Key("chest", (0.1, -0.04, 0.25), _TUCKED, (-0.5, 0, 1), UP, "cupped")),
        Gesture(
            replace(_CUP, wrist=(0.08, 0.04, 0.26), shape="pinch"),
            replace(_MOUTH, shape="pinch"),
            2.0,
            0.6,
            head=(0.15, 0, 0),
        ),
    ),
    "yawn": (
        Gesture(_HANGING),
        Gesture(_HANGING, replace(_MOUTH, shape="flat"), 3.4, 0.8, trunk=(-0.06, 0, 0), head=(-0.22, 0, 0), shrug=0.15),
    ),
    "cough": (
        Gesture(_BELLY),
        replace(cycle(_MOUTH, 0.6, (0.05, -0.06, 0.15)), kick=True, trunk=(0.2, 0, 0), head=(0.15, 0, 0), shrug=0.16),
    ),
    "flex": _both(
        cycle(
            Key("chest", (0.44, 0.45, 0.04), (1, -0.7, 0), (-0.3, 1, 0), IN, "fist"),
            1.8,
            (0.34, 0.43, 0.03),
            (-1, 0.5, 0),
            None,
            0.6,
        )
    ),
}
# Someone standing about starts these with the arm down. The others are under way when a beat opens.
BEGUN = {
    "wave",
    "raised",
    "out",
    "forward",
    "salute",
    "point",
    "point_up",
    "point_down",
    "point_left",
    "point_right",
    "thumbs_up",
    "fist_pump",
    "beckon",
    "halt",
    "watch",
    "scratch_head",
    "surrender",
    "cheer",
    "clap",
    "flex",
    "folded",
}
