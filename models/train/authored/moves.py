"""Key poses for footwork, floor work and hits. Sided moves are keyed on the right."""

import numpy as np

from .keys import STANDING, Keys, Pose

FISTS = (0.9, 0.97, 0.97)
GUARD: Pose = {"left_hand": (0.14, 0.12, 0.3), "right_hand": (-0.13, 0.1, 0.22), "curls": FISTS}
LOOSE: Pose = {name: STANDING[name] for name in ("left_hand", "right_hand", "curls")}
UPRIGHT: Pose = {name: STANDING[name] for name in ("pelvis", "chest", "head")}


def _hands(x: float, y: float, z: float) -> dict[str, tuple[float, ...]]:
    return {"left_hand": (x, y, z), "right_hand": (-x, y, z)}


def _feet(x: float, y: float, z: float, pitch: float) -> dict[str, tuple[float, ...]]:
    return {"left_foot": (x, y, z, pitch, 8, 0), "right_foot": (-x, y, z, pitch, -8, 0)}


def _pins(x: float, y: float, z: float, share: float) -> dict[str, tuple[float, ...]]:
    return {"left_pin": (x, y, z, share), "right_pin": (-x, y, z, share)}


def _elbows(x: float, y: float, z: float) -> dict[str, tuple[float, ...]]:
    return {"left_elbow": (x, y, z), "right_elbow": (-x, y, z)}


def _about_left_ball(x: float, y: float, z: float, yaw: float) -> tuple[float, float, float]:
    cos, sin = np.cos(np.radians(yaw)), np.sin(np.radians(yaw))
    return (0.13 + x * cos + z * sin, y, 0.12 - x * sin + z * cos)


def _foot(side: str, shift: np.ndarray, height: float = 0, pitch: float = 0) -> dict[str, tuple[float, ...]]:
    x, _, z, _, yaw, _ = STANDING[f"{side}_foot"]
    return {f"{side}_foot": (x + shift[0], height, z + shift[1], pitch, yaw, 0)}


def _towards(degrees: float) -> np.ndarray:
    return np.array([np.sin(np.radians(degrees)), np.cos(np.radians(degrees))])


def _lean(way: np.ndarray, degrees: float, stoop: float = 0) -> tuple[float, float, float]:
    return (stoop + degrees * way[1], 0, -degrees * way[0])


def _hips(shift: np.ndarray, height: float) -> dict[str, tuple[float, ...]]:
    return {"hips": (shift[0], height, shift[1])}


KNEEL: Keys = [
    (3, _foot("left", np.zeros(2))),
    (7, {"hips": (-0.05, 0.915, 0.04), "left_foot": (0.13, 0.06, 0.28, 12, 8, 0)}),
    (13, {"hips": (0, 0.89, 0.15), "left_foot": (0.14, 0, 0.53, 0, 8, 0), "right_foot": (-0.13, 0, 0.12, 8, -8, 0)}),
    (18, {"hips": (0.05, 0.85, 0.18), "right_foot": (-0.12, 0.06, -0.12, 40, -4, 0), "pelvis": (12, 0, 0)}),
    (24, {"hips": (0.03, 0.73, 0.12), "right_foot": (-0.11, 0, -0.42, 55, 0, 0), **LOOSE}),
    (24, {"left_pin": (0.17, 0.7, 0.35, 0)}),
    (39, {"hips": (0, 0.485, 0.04), "right_foot": (-0.11, 0, -0.42, 80, 0, 0), "pelvis": (13, 0, 0)}),
    (39, {"left_pin": (0.16, 0.6, 0.33, 1), "chest": (9, 0, 0), "head": (-6, 0, 0)}),
    (50, {"pelvis": (6, 0, 0), "chest": (4, 0, 0), "right_hand": (-0.23, -0.31, 0.1)}),
]

SPIN: Keys = [
    (8, {"hips": (0.05, 0.86, 0.03), "pelvis": (6, 20, 0), "chest": (3, 25, 0), "head": (0, -35, 0)}),
    (8, {"left_foot": STANDING["left_foot"], "right_foot": STANDING["right_foot"], **_hands(0.45, -0.1, 0.2)}),
    *[
        (
            frame,
            {
                "hips": _about_left_ball(-0.05, 0.95, -0.06, yaw),
                "pelvis": (2, yaw, 0),
                "left_foot": (0.13, 0, 0.12, 22, yaw + 8, 0),
                "right_foot": (*_about_left_ball(-0.19, 0.09, -0.06, yaw), 35, yaw - 15, 0),
            },
        )
        for frame, yaw in ((13, -35), (16, -100), (19, -165), (22, -228), (25, -285), (28, -328))
    ],
    (15, {"chest": (0, -18, 0), "head": (0, -15, 0), **_hands(0.2, -0.02, 0.26)}),
    (27, {"chest": (0, -6, 0), "head": (0, -25, 0), **_hands(0.25, -0.05, 0.25)}),
    (34, {"hips": (0.03, 0.88, 0.01), "pelvis": (6, -362, 0), **_hands(0.38, -0.2, 0.15)}),
    (34, {"left_foot": (0.13, 0, 0.12, 0, -352, 0), "right_foot": (-0.13, 0, 0.12, 0, -368, 0)}),
    (46, {**UPRIGHT, **LOOSE, "hips": STANDING["hips"], "pelvis": (2, -360, 0)}),
]

SWEEP_KICK: Keys = [
    (0, GUARD),
    (3, {"left_foot": STANDING["left_foot"], "right_foot": STANDING["right_foot"], "pelvis": (8, -8, 0)}),
    *[
        (
            frame,
            {
                "hips": _about_left_ball(-0.13, height, -0.17, yaw),
                "pelvis": (32, yaw, -10),
                "left_foot": (0.13, 0, 0.12, 35, yaw + 20, 0),
                "right_foot": (*_about_left_ball(-radius, 0.035, 0.1, yaw), 5, yaw - 35, -15),
            },
        )
        for frame, yaw, height, radius in (
            (11, -25, 0.46, 0.75), (14, 15, 0.37, 0.98), (16, 60, 0.36, 1), (18, 110, 0.36, 1), (20, 160, 0.36, 1),
            (22, 208, 0.36, 1), (24, 252, 0.37, 0.98), (27, 305, 0.4, 0.9), (31, 345, 0.48, 0.65),
        )
    ],
    (12, {"chest": (22, 20, 0), "head": (-35, 10, 0), "left_hand": (0.25, -0.15, 0.38), "right_hand": (0, -0.1, 0.4)}),
    (26, {"chest": (20, 10, 0), "head": (-35, 20, 0), "left_hand": (0.3, -0.15, 0.35), "right_hand": (-0.2, 0, 0.35)}),
    (38, {"hips": (0, 0.66, -0.05), "pelvis": (26, 360, 0)}),
    (38, {"left_foot": (0.13, 0, 0.12, 0, 368, 0), "right_foot": (-0.22, 0, 0.02, 0, 345, 0)}),
    (52, {**UPRIGHT, **GUARD, "hips": (-0.03, 0.88, -0.03), "pelvis": (6, 360, 0)}),
]  # fmt: skip

KIP_UP: Keys = [
    (0, {"hips": (0, 0.11, 0), "pelvis": (-90, 0, 0), **_feet(0.13, 0.12, 0.95, -55), **_hands(0.3, -0.3, 0)}),
    (0, _pins(0.24, 0.05, -0.66, 0)),
    (8, {"hips": (0, 0.13, -0.02), "pelvis": (-108, 0, 0), "chest": (20, 0, 0), **_feet(0.1, 0.62, 0.5, -80)}),
    (8, {**_hands(0.27, 0.2, 0.25), **_elbows(0.3, -0.5, 0.6), **_pins(0.24, 0.05, -0.66, 0.1)}),
    (17, {"hips": (0, 0.36, -0.2), "pelvis": (-152, 0, 0), "chest": (38, 0, 0), "head": (35, 0, 0)}),
    (17, {**_feet(0.1, 0.85, -0.72, -160), **_pins(0.24, 0.05, -0.72, 1), **_elbows(0.3, 0.4, 1)}),
    (22, {"hips": (0, 0.66, -0.12), "pelvis": (-128, 0, 0), "chest": (0, 0, 0), **_feet(0.1, 1.55, 0.15, -100)}),
    (22, {**_pins(0.24, 0.05, -0.72, 1), **_hands(0.25, 0.55, 0.1)}),
    (26, {"hips": (0, 0.76, 0.06), "pelvis": (-82, 0, 0), "chest": (-18, 0, 0), **_feet(0.12, 0.62, 0.8, -10)}),
    (27, _pins(0.24, 0.05, -0.72, 0)),
    (31, {"hips": (0, 0.56, 0.24), "pelvis": (-28, 0, 0), "chest": (12, 0, 0), **_feet(0.15, 0, 0.55, 18)}),
    (32, {**_hands(0.25, 0.25, 0.42), **_elbows(0.6, -1, 0), "head": (15, 0, 0)}),
    (38, {"hips": (0, 0.48, 0.27), "pelvis": (26, 0, 0), "chest": (18, 0, 0), **_feet(0.15, 0, 0.55, 0)}),
    (39, {"head": (-25, 0, 0), **_hands(0.22, 0.05, 0.42)}),
    (56, {**UPRIGHT, **LOOSE, "hips": (0, 0.91, 0.43), **_elbows(0.35, -0.3, -1)}),
]

BACK_ROLL: Keys = [
    (12, {"hips": (0, 0.42, -0.2), "pelvis": (22, 0, 0), "chest": (30, 0, 0), **_feet(0.13, 0, 0.12, 5)}),
    (12, {"head": (15, 0, 0), **_hands(0.22, 0.02, 0.38), **_elbows(0.4, -1, 0)}),
    (18, {"hips": (0, 0.13, -0.45), "pelvis": (-38, 0, 0), "chest": (42, 0, 0), **_feet(0.12, 0.12, 0.1, -25)}),
    (23, {"hips": (0, 0.2, -0.66), "pelvis": (-118, 0, 0), "head": (40, 0, 0), **_feet(0.12, 0.82, -0.55, -110)}),
    (23, {**_hands(0.25, 0.36, 0.08), **_elbows(0.4, 0, 1)}),
    (28, {"hips": (0, 0.58, -1.05), "pelvis": (-192, 0, 0), **_feet(0.12, 0.62, -1.7, -215)}),
    (33, {"hips": (0, 0.68, -1.48), "pelvis": (-262, 0, 0), "head": (20, 0, 0), **_feet(0.14, 0, -1.72, -315)}),
    (33, {**_hands(0.24, 0.42, 0.42), **_elbows(0.6, -1, 0)}),
    (40, {"hips": (0, 0.52, -1.88), "pelvis": (-315, 0, 0), "chest": (22, 0, 0), **_feet(0.14, 0, -1.72, -355)}),
    (41, {"head": (-25, 0, 0), **_hands(0.24, 0.05, 0.42)}),
    (58, {**UPRIGHT, **LOOSE, "hips": (0, 0.92, -1.84), "pelvis": (-358, 0, 0), **_feet(0.14, 0, -1.72, -360)}),
    (58, _elbows(0.35, -0.3, -1)),
]

# The body turns to its left, goes over the shoulder, and comes up facing the way it did.
SIDE_ROLL: Keys = [
    (2, {"left_foot": STANDING["left_foot"]}),
    (5, {"hips": (0.08, 0.8, 0), "pelvis": (14, 18, -6), "left_foot": (0.34, 0.07, 0.02, 5, 45, 0)}),
    (5, {"right_foot": STANDING["right_foot"]}),
    (9, {"hips": (0.3, 0.58, -0.02), "pelvis": (45, 62, 0), "left_foot": (0.56, 0, -0.1, 0, 75, 0)}),
    (9, {"chest": (22, 10, 0), **_hands(0.22, 0.15, 0.42), **_elbows(0.6, -1, 0)}),
    (9, {"right_foot": (-0.13, 0, 0.12, 30, 35, 0)}),
    (14, {"hips": (0.72, 0.66, 0), "pelvis": (98, 88, 0), "head": (25, 0, 0), **_hands(0.24, 0.42, 0.42)}),
    (14, {"left_foot": (0.56, 0, -0.1, 45, 80, 0), "right_foot": (0.1, 0.3, 0.13, 95, 80, 0)}),
    (19, {"hips": (1.12, 0.58, 0), "pelvis": (168, 90, 0), "chest": (42, 0, 0), "head": (40, 0, 0)}),
    (19, {"left_foot": (0.5, 0.62, -0.12, 145, 90, 0), "right_foot": (0.6, 0.85, 0.12, 175, 90, 0)}),
    (19, {**_hands(0.25, 0.34, 0.14), **_elbows(0.4, -0.3, 1)}),
    (24, {"hips": (1.5, 0.2, 0), "pelvis": (242, 90, 0), **_hands(0.24, 0.1, 0.32), **_elbows(0.4, -1, 0.2)}),
    (24, {"left_foot": (1.65, 0.82, -0.12, 250, 90, 0), "right_foot": (1.8, 0.72, 0.12, 265, 90, 0)}),
    (29, {"hips": (1.74, 0.15, 0), "pelvis": (322, 84, 0), "chest": (42, 0, 0), "head": (15, 0, 0)}),
    (29, {"left_foot": (2.32, 0.1, -0.08, 340, 70, 0), "right_foot": (2.14, 0.06, 0.2, 350, 60, 0)}),
    (32, {"left_foot": (2.36, 0, -0.02, 360, 55, 0), "right_foot": (2.14, 0, 0.2, 360, 45, 0)}),
    (36, {"hips": (2.05, 0.46, -0.02), "pelvis": (385, 52, 0), "chest": (26, -10, 0), "head": (-15, -15, 0)}),
    (36, _hands(0.24, 0.02, 0.38)),
    (45, {"left_foot": (2.36, 0, -0.02, 360, 15, 0), "right_foot": (2.14, 0, 0.2, 360, 0, 0)}),
    (52, {**UPRIGHT, **LOOSE, "hips": (2.23, 0.91, -0.03), "pelvis": (363, 3, 0), **_elbows(0.35, -0.3, -1)}),
]

# Over a wall 0.95 m high, on the left hand, out of a jog.
VAULT: Keys = [
    (0, {"hips": (0, 0.87, 0), "pelvis": (12, 0, 0), "left_pin": (0.3, 0.99, 1.15, 0)}),
    (0, {"left_foot": (0.07, 0, 0.36, 0, 4, 0), "right_foot": (-0.09, 0.2, -0.5, 60, 0, 0)}),
    (0, {"left_hand": (0.22, -0.12, 0.1), "right_hand": (-0.2, -0.05, 0.25)}),
    (3, {"hips": (0, 0.84, 0.3), "left_foot": (0.07, 0, 0.36, 0, 4, 0), "right_foot": (-0.12, 0.22, 0.05, 40, 0, 0)}),
    (6, {"hips": (-0.03, 0.97, 0.58), "pelvis": (22, 10, -15), "left_foot": (0.07, 0, 0.36, 45, 4, 0)}),
    (6, {"right_foot": (-0.4, 0.6, 0.75, 20, -5, -20), "left_hand": (0.2, -0.05, 0.42), "head": (-15, 0, 10)}),
    (9, {"left_pin": (0.3, 0.99, 1.15, 1), "right_hand": (-0.55, 0.1, 0.15)}),
    (12, {"hips": (-0.14, 1.24, 1.02), "pelvis": (5, 10, -58), "chest": (15, 0, 12), "head": (-5, -10, 30)}),
    (12, {"left_foot": (-0.62, 1.0, 1.05, 20, 10, -60), "right_foot": (-0.65, 1.25, 1.55, 0, 0, -60)}),
    (16, {"left_pin": (0.3, 0.99, 1.15, 1), "left_hand": (0.35, -0.25, -0.1)}),
    (17, {"hips": (-0.14, 1.22, 1.45), "pelvis": (-10, 5, -35), "chest": (20, 0, 10)}),
    (17, {"left_foot": (-0.4, 0.85, 1.7, 10, 5, -35), "right_foot": (-0.35, 0.65, 2.1, 0, 0, -25)}),
    (20, {"left_pin": (0.3, 0.99, 1.15, 0)}),
    (24, {"hips": (-0.1, 0.88, 2.03), "pelvis": (6, 0, -5), "right_foot": (-0.16, 0, 2.32, 15, -4, 0)}),
    (24, {"left_foot": (0, 0.35, 1.9, 40, 5, 0), **_hands(0.38, -0.12, 0.15), "head": (-5, 0, 0)}),
    (27, {"hips": (-0.1, 0.79, 2.27), "pelvis": (18, 0, 0), "right_foot": (-0.16, 0, 2.32, 0, -4, 0)}),
    (32, {"hips": (-0.06, 0.85, 2.58), "left_foot": (0.07, 0, 2.92, 0, 8, 0), "chest": (8, 0, 0)}),
    (32, {"right_foot": (-0.16, 0, 2.32, 35, -4, 0)}),
    (37, {"right_foot": (-0.18, 0.08, 2.62, 25, -6, 0)}),
    (42, {"hips": (-0.04, 0.9, 2.78), "right_foot": (-0.19, 0, 2.9, 0, -8, 0)}),
    (52, {**UPRIGHT, **LOOSE, "hips": (-0.06, 0.925, 2.79)}),
]

HANG: Keys = [
    (0, {**_pins(0.26, 2.3, 0.12, 1), **_elbows(1, 0, 0.4), "curls": (0.6, 0.7, 0.75), "head": (-18, 0, 0)}),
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

CHOP: Keys = [
    (0, {"left_hand": (0.03, -0.18, 0.3), "right_hand": (-0.02, -0.12, 0.35), "curls": (0.75, 0.7, 0.8)}),
    (0, _elbows(0.7, -1, -0.3)),
    (9, {"left_hand": (0.03, 0.3, 0.38), "right_hand": (-0.02, 0.38, 0.36), "left_foot": STANDING["left_foot"]}),
    (17, {"left_hand": (0.03, 0.62, 0.06), "right_hand": (-0.02, 0.62, -0.02), **_elbows(0.8, 0, 0.8)}),
    (17, {"hips": (-0.03, 0.92, 0.03), "pelvis": (-4, 0, 0), "chest": (-14, 0, 0), "head": (12, 0, 0)}),
    (17, {"left_foot": (0.14, 0.08, 0.32, 5, 8, 0), "right_foot": STANDING["right_foot"]}),
    (22, {"left_hand": (0.03, 0.48, 0.38), "right_hand": (-0.02, 0.56, 0.36), "left_foot": (0.15, 0, 0.62, 0, 8, 0)}),
    (26, {"left_hand": (0.03, -0.02, 0.4), "right_hand": (-0.02, 0.04, 0.46), **_elbows(0.7, -1, -0.3)}),
    (26, {"hips": (0.02, 0.78, 0.27), "pelvis": (20, 0, 0), "chest": (20, 0, 0), "head": (-25, 0, 0)}),
    (26, {"right_foot": (-0.13, 0, 0.12, 20, -8, 0)}),
    (35, {"hips": (0.02, 0.77, 0.28), "pelvis": (21, 0, 0), "chest": (22, 0, 0)}),
    (35, {"left_hand": (0.03, -0.08, 0.37), "right_hand": (-0.02, -0.04, 0.43)}),
    (52, {**UPRIGHT, "hips": (0, 0.89, 0.22), "right_foot": STANDING["right_foot"]}),
    (52, {"left_hand": (0.03, -0.18, 0.3), "right_hand": (-0.02, -0.12, 0.35)}),
]

FALL_LEFT: Keys = [
    (8, {"hips": (0.09, 0.87, 0), "pelvis": (6, 0, -8), "chest": (8, 0, -12), "head": (5, 0, 12)}),
    (8, {"left_foot": STANDING["left_foot"], "right_foot": STANDING["right_foot"], **_hands(0.36, -0.15, 0.15)}),
    (18, {"hips": (0.32, 0.55, -0.08), "pelvis": (16, 0, -32), "left_hand": (0.52, 0, 0.25)}),
    (18, {"left_foot": (0.13, 0, 0.12, 15, 15, -20), "right_foot": (-0.13, 0.03, 0.12, 25, 0, -20)}),
    (25, {"hips": (0.55, 0.17, -0.1), "pelvis": (0, -10, -66), "chest": (14, 0, 6), "head": (5, 0, 20)}),
    (25, {"left_hand": (0.3, 0.25, 0.4), "right_hand": (-0.25, 0, 0.35), "right_foot": (-0.12, 0.25, 0.1, 0, 0, -65)}),
    (25, {"left_elbow": (-0.3, -1, 0.2)}),
    (31, {"hips": (0.6, 0.16, -0.1), "pelvis": (0, -14, -86), "chest": (12, 0, 0), "head": (8, 0, -16)}),
    (31, {"left_foot": (-0.16, 0.05, 0.06, 0, 15, -82), "left_hand": (0.22, 0.3, 0.42)}),
    (38, {"right_foot": (-0.1, 0.08, 0.28, 0, 15, -85), "right_hand": (0.14, -0.02, 0.3), "head": (10, 0, -22)}),
    (46, {"hips": (0.6, 0.16, -0.1)}),
]

# A trip: the knees give, and the hands break the fall.
FALL_FORWARD: Keys = [
    (3, {**_feet(0.13, 0, 0.12, 0), **_pins(0.32, 0.05, 1.5, 0)}),
    (10, {"hips": (0, 0.9, 0.22), "pelvis": (22, 0, 0), "chest": (6, 0, 0), "head": (-15, 0, 0)}),
    (10, {**_feet(0.13, 0, 0.12, 18), **_hands(0.36, -0.1, 0.2)}),
    (16, {"hips": (0, 0.68, 0.58), "pelvis": (48, 4, 0), **_hands(0.3, 0.25, 0.46), **_pins(0.32, 0.05, 1.5, 0)}),
    (16, {**_feet(0.13, 0, 0.12, 55), **_elbows(0.8, -1, -0.4)}),
    (21, {"hips": (0, 0.42, 0.86), "pelvis": (72, 5, 0), "chest": (0, 0, 0), "head": (-35, 0, 0)}),
    (21, {**_feet(0.13, 0, 0.12, 88), **_pins(0.32, 0.05, 1.5, 1)}),
    (27, {"hips": (0, 0.15, 1.07), "pelvis": (86, 3, 0), "chest": (-14, 0, 0), **_feet(0.13, 0, 0.12, 115)}),
    (27, _elbows(0.8, -0.6, -1)),
    (31, {"right_foot": (-0.15, 0.16, 0.12, 140, -8, 0)}),
    (36, {"hips": (0, 0.12, 1.07), "pelvis": (89, 3, 0), "chest": (-3, 0, 0), "head": (-12, 45, 0)}),
    (39, {"right_foot": (-0.16, 0, 0.12, 120, -8, 0)}),
    (46, _pins(0.32, 0.05, 1.5, 1)),
]

# Bent over with the hands on the knees, and heaving.
PANT: Keys = [
    (0, {**_feet(0.18, 0, 0.12, 0), **_pins(0.19, 0.6, 0.13, 1), **_elbows(1, -0.2, -0.5)}),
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


def bound(degrees: float, metres: float) -> Keys:
    """A push off one foot that covers `metres` and brakes on the other. `degrees` is from ahead to the left."""
    way = _towards(degrees)
    whole = metres * way
    size = min(metres / 1.6, 1)
    flight = 4 + 4 * size
    return [
        (6, {**_hips(0.08 * way, 0.81), "pelvis": _lean(way, 14 * size, 12), **_foot("left", 0 * way)}),
        (6, {**_foot("right", 0 * way), **_hands(0.28, -0.2, 0.15), "head": _lean(way, -10 * size, -10)}),
        (11, {**_hips(0.27 * whole, 0.84), "pelvis": _lean(way, 20 * size, 10), **_foot("right", 0 * way, 0, 35)}),
        (11, {**_foot("left", 0.42 * whole, 0.13, 15), "left_hand": (0.33, -0.15, -0.05)}),
        (11, {"right_hand": (-0.22, -0.02, 0.28)}),
        (11 + flight / 2, {**_hips(0.53 * whole, 0.88), **_foot("right", 0.3 * whole, 0.16, 45)}),
        (11 + flight, {**_hips(0.8 * whole, 0.83), **_foot("left", 1.04 * whole), "pelvis": _lean(way, -4, 12)}),
        (14 + flight, {**_foot("right", 0.8 * whole, 0.07, 25), **_hands(0.34, -0.12, 0.2)}),
        (18 + flight, {**_hips(whole, 0.77), **_foot("right", 0.97 * whole), "pelvis": _lean(way, -5 * size, 18)}),
        (18 + flight, {"chest": _lean(way, 6, 6), "head": (-16, 0, 0)}),
        (34 + flight, {**UPRIGHT, **LOOSE, **_hips(whole, 0.915)}),
    ]


def step(degrees: float) -> Keys:
    """The weight goes onto one foot, the other steps out, and the first closes up."""
    way = _towards(degrees)
    whole = 0.66 * way
    aside = np.array([0.045, 0])
    swing = {"left_hand": (0.24, -0.32, 0.04 - 0.1 * way[1]), "right_hand": (-0.23, -0.31, 0.05 + 0.12 * way[1])}
    return [
        (3, {**_hips(-0.6 * aside, 0.925), **_foot("left", 0 * way)}),
        (9, {**_hips(0.14 * whole - aside, 0.915), **_foot("left", 0.5 * whole, 0.055, 12)}),
        (12, {**_foot("right", 0 * way), "pelvis": (4, -7 * way[1], 0), "chest": (2, 11 * way[1], 0), **swing}),
        (15, {**_hips(0.5 * whole, 0.875), **_foot("left", whole)}),
        (18, _foot("right", 0 * way, 0, 28 * max(way[1], 0))),
        (23, {**_hips(0.88 * whole + aside, 0.915), **_foot("right", 0.6 * whole, 0.05, 16)}),
        (28, _foot("right", whole)),
        (36, {**UPRIGHT, **LOOSE, **_hips(whole, 0.93)}),
    ]


def hit(degrees: float, height: str) -> Keys:
    """A blow that sends the body `degrees` from ahead to the left, and the step that catches it."""
    way = _towards(degrees)
    pelvis, chest, head, shove = {"high": (4, 14, 34, 0.02), "low": (-16, -30, -8, 0.13)}.get(
        height, (7, 22, -14, 0.05)
    )
    clutch = {"high": _hands(0.13, 0.27, 0.24), "low": _hands(0.09, -0.17, 0.19)}.get(height, _hands(0.27, -0.05, 0.28))
    return [
        (3, {**UPRIGHT, **LOOSE, "hips": STANDING["hips"]}),
        (7, {**_hips(shove * way, 0.9), "pelvis": _lean(way, pelvis, 2), "chest": _lean(way, chest, 4)}),
        (7, {"head": _lean(way, head), **_foot("left", 0 * way)}),
        (11, {**_foot("left", 0.18 * way, 0.06, 15), "head": _lean(way, 14, 6), **clutch}),
        (16, {**_hips(0.2 * way, 0.85), **_foot("left", 0.36 * way), "chest": _lean(way, 0.7 * chest, 12), **clutch}),
        (20, {"pelvis": _lean(way, 0.8 * pelvis, 8), **_foot("right", 0 * way, 0, 10)}),
        (27, {**_foot("right", 0.16 * way, 0.05, 15), **clutch}),
        (33, {**_hips(0.3 * way, 0.89), **_foot("right", 0.3 * way)}),
        (48, {**UPRIGHT, **LOOSE, **_hips(0.32 * way, 0.92)}),
    ]
