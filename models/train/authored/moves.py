"""Key poses for footwork, floor work and hits. Sided moves are keyed on the right."""

import numpy as np

from .keys import STANDING, Keys
from .poses import (
    GUARD,
    LOOSE,
    UPRIGHT,
    about_left_ball,
    elbows,
    feet,
    foot_at,
    hands,
    hips_at,
    lean,
    pins,
    towards,
)

KNEEL: Keys = [
    (3, foot_at("left", np.zeros(2))),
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
    (8, {"left_foot": STANDING["left_foot"], "right_foot": STANDING["right_foot"], **hands(0.45, -0.1, 0.2)}),
    *[
        (
            frame,
            {
                "hips": about_left_ball(-0.05, 0.95, -0.06, yaw),
                "pelvis": (2, yaw, 0),
                "left_foot": (0.13, 0, 0.12, 22, yaw + 8, 0),
                "right_foot": (*about_left_ball(-0.19, 0.09, -0.06, yaw), 35, yaw - 15, 0),
            },
        )
        for frame, yaw in ((13, -35), (16, -100), (19, -165), (22, -228), (25, -285), (28, -328))
    ],
    (15, {"chest": (0, -18, 0), "head": (0, -15, 0), **hands(0.2, -0.02, 0.26)}),
    (27, {"chest": (0, -6, 0), "head": (0, -25, 0), **hands(0.25, -0.05, 0.25)}),
    (34, {"hips": (0.03, 0.88, 0.01), "pelvis": (6, -362, 0), **hands(0.38, -0.2, 0.15)}),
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
                "hips": about_left_ball(-0.13, height, -0.17, yaw),
                "pelvis": (32, yaw, -10),
                "left_foot": (0.13, 0, 0.12, 35, yaw + 20, 0),
                "right_foot": (*about_left_ball(-radius, 0.035, 0.1, yaw), 5, yaw - 35, -15),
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
    (0, {"hips": (0, 0.11, 0), "pelvis": (-90, 0, 0), **feet(0.13, 0.12, 0.95, -55), **hands(0.3, -0.3, 0)}),
    (0, pins(0.24, 0.05, -0.66, 0)),
    (8, {"hips": (0, 0.13, -0.02), "pelvis": (-108, 0, 0), "chest": (20, 0, 0), **feet(0.1, 0.62, 0.5, -80)}),
    (8, {**hands(0.27, 0.2, 0.25), **elbows(0.3, -0.5, 0.6), **pins(0.24, 0.05, -0.66, 0.1)}),
    (17, {"hips": (0, 0.36, -0.2), "pelvis": (-152, 0, 0), "chest": (38, 0, 0), "head": (35, 0, 0)}),
    (17, {**feet(0.1, 0.85, -0.72, -160), **pins(0.24, 0.05, -0.72, 1), **elbows(0.3, 0.4, 1)}),
    (22, {"hips": (0, 0.66, -0.12), "pelvis": (-128, 0, 0), "chest": (0, 0, 0), **feet(0.1, 1.55, 0.15, -100)}),
    (22, {**pins(0.24, 0.05, -0.72, 1), **hands(0.25, 0.55, 0.1)}),
    (26, {"hips": (0, 0.76, 0.06), "pelvis": (-82, 0, 0), "chest": (-18, 0, 0), **feet(0.12, 0.62, 0.8, -10)}),
    (27, pins(0.24, 0.05, -0.72, 0)),
    (31, {"hips": (0, 0.56, 0.24), "pelvis": (-28, 0, 0), "chest": (12, 0, 0), **feet(0.15, 0, 0.55, 18)}),
    (32, {**hands(0.25, 0.25, 0.42), **elbows(0.6, -1, 0), "head": (15, 0, 0)}),
    (38, {"hips": (0, 0.48, 0.27), "pelvis": (26, 0, 0), "chest": (18, 0, 0), **feet(0.15, 0, 0.55, 0)}),
    (39, {"head": (-25, 0, 0), **hands(0.22, 0.05, 0.42)}),
    (56, {**UPRIGHT, **LOOSE, "hips": (0, 0.91, 0.43), **elbows(0.35, -0.3, -1)}),
]

BACK_ROLL: Keys = [
    (12, {"hips": (0, 0.42, -0.2), "pelvis": (22, 0, 0), "chest": (30, 0, 0), **feet(0.13, 0, 0.12, 5)}),
    (12, {"head": (15, 0, 0), **hands(0.22, 0.02, 0.38), **elbows(0.4, -1, 0)}),
    (18, {"hips": (0, 0.13, -0.45), "pelvis": (-38, 0, 0), "chest": (42, 0, 0), **feet(0.12, 0.12, 0.1, -25)}),
    (23, {"hips": (0, 0.2, -0.66), "pelvis": (-118, 0, 0), "head": (40, 0, 0), **feet(0.12, 0.82, -0.55, -110)}),
    (23, {**hands(0.25, 0.36, 0.08), **elbows(0.4, 0, 1)}),
    (28, {"hips": (0, 0.58, -1.05), "pelvis": (-192, 0, 0), **feet(0.12, 0.62, -1.7, -215)}),
    (33, {"hips": (0, 0.68, -1.48), "pelvis": (-262, 0, 0), "head": (20, 0, 0), **feet(0.14, 0, -1.72, -315)}),
    (33, {**hands(0.24, 0.42, 0.42), **elbows(0.6, -1, 0)}),
    (40, {"hips": (0, 0.52, -1.88), "pelvis": (-315, 0, 0), "chest": (22, 0, 0), **feet(0.14, 0, -1.72, -355)}),
    (41, {"head": (-25, 0, 0), **hands(0.24, 0.05, 0.42)}),
    (58, {**UPRIGHT, **LOOSE, "hips": (0, 0.92, -1.84), "pelvis": (-358, 0, 0), **feet(0.14, 0, -1.72, -360)}),
    (58, elbows(0.35, -0.3, -1)),
]

# The body turns to its left, goes over the shoulder, and comes up facing the way it did.
SIDE_ROLL: Keys = [
    (2, {"left_foot": STANDING["left_foot"]}),
    (5, {"hips": (0.08, 0.8, 0), "pelvis": (14, 18, -6), "left_foot": (0.34, 0.07, 0.02, 5, 45, 0)}),
    (5, {"right_foot": STANDING["right_foot"]}),
    (9, {"hips": (0.3, 0.58, -0.02), "pelvis": (45, 62, 0), "left_foot": (0.56, 0, -0.1, 0, 75, 0)}),
    (9, {"chest": (22, 10, 0), **hands(0.22, 0.15, 0.42), **elbows(0.6, -1, 0)}),
    (9, {"right_foot": (-0.13, 0, 0.12, 30, 35, 0)}),
    (14, {"hips": (0.72, 0.66, 0), "pelvis": (98, 88, 0), "head": (25, 0, 0), **hands(0.24, 0.42, 0.42)}),
    (14, {"left_foot": (0.56, 0, -0.1, 45, 80, 0), "right_foot": (0.1, 0.3, 0.13, 95, 80, 0)}),
    (19, {"hips": (1.12, 0.58, 0), "pelvis": (168, 90, 0), "chest": (42, 0, 0), "head": (40, 0, 0)}),
    (19, {"left_foot": (0.5, 0.62, -0.12, 145, 90, 0), "right_foot": (0.6, 0.85, 0.12, 175, 90, 0)}),
    (19, {**hands(0.25, 0.34, 0.14), **elbows(0.4, -0.3, 1)}),
    (24, {"hips": (1.5, 0.2, 0), "pelvis": (242, 90, 0), **hands(0.24, 0.1, 0.32), **elbows(0.4, -1, 0.2)}),
    (24, {"left_foot": (1.65, 0.82, -0.12, 250, 90, 0), "right_foot": (1.8, 0.72, 0.12, 265, 90, 0)}),
    (29, {"hips": (1.74, 0.15, 0), "pelvis": (322, 84, 0), "chest": (42, 0, 0), "head": (15, 0, 0)}),
    (29, {"left_foot": (2.32, 0.1, -0.08, 340, 70, 0), "right_foot": (2.14, 0.06, 0.2, 350, 60, 0)}),
    (32, {"left_foot": (2.36, 0, -0.02, 360, 55, 0), "right_foot": (2.14, 0, 0.2, 360, 45, 0)}),
    (36, {"hips": (2.05, 0.46, -0.02), "pelvis": (385, 52, 0), "chest": (26, -10, 0), "head": (-15, -15, 0)}),
    (36, hands(0.24, 0.02, 0.38)),
    (45, {"left_foot": (2.36, 0, -0.02, 360, 15, 0), "right_foot": (2.14, 0, 0.2, 360, 0, 0)}),
    (52, {**UPRIGHT, **LOOSE, "hips": (2.23, 0.91, -0.03), "pelvis": (363, 3, 0), **elbows(0.35, -0.3, -1)}),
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
    (24, {"left_foot": (0, 0.35, 1.9, 40, 5, 0), **hands(0.38, -0.12, 0.15), "head": (-5, 0, 0)}),
    (27, {"hips": (-0.1, 0.79, 2.27), "pelvis": (18, 0, 0), "right_foot": (-0.16, 0, 2.32, 0, -4, 0)}),
    (32, {"hips": (-0.06, 0.85, 2.58), "left_foot": (0.07, 0, 2.92, 0, 8, 0), "chest": (8, 0, 0)}),
    (32, {"right_foot": (-0.16, 0, 2.32, 35, -4, 0)}),
    (37, {"right_foot": (-0.18, 0.08, 2.62, 25, -6, 0)}),
    (42, {"hips": (-0.04, 0.9, 2.78), "right_foot": (-0.19, 0, 2.9, 0, -8, 0)}),
    (52, {**UPRIGHT, **LOOSE, "hips": (-0.06, 0.925, 2.79)}),
]

CHOP: Keys = [
    (0, {"left_hand": (0.03, -0.18, 0.3), "right_hand": (-0.02, -0.12, 0.35), "curls": (0.75, 0.7, 0.8)}),
    (0, elbows(0.7, -1, -0.3)),
    (9, {"left_hand": (0.03, 0.3, 0.38), "right_hand": (-0.02, 0.38, 0.36), "left_foot": STANDING["left_foot"]}),
    (17, {"left_hand": (0.03, 0.62, 0.06), "right_hand": (-0.02, 0.62, -0.02), **elbows(0.8, 0, 0.8)}),
    (17, {"hips": (-0.03, 0.92, 0.03), "pelvis": (-4, 0, 0), "chest": (-14, 0, 0), "head": (12, 0, 0)}),
    (17, {"left_foot": (0.14, 0.08, 0.32, 5, 8, 0), "right_foot": STANDING["right_foot"]}),
    (22, {"left_hand": (0.03, 0.48, 0.38), "right_hand": (-0.02, 0.56, 0.36), "left_foot": (0.15, 0, 0.62, 0, 8, 0)}),
    (26, {"left_hand": (0.03, -0.02, 0.4), "right_hand": (-0.02, 0.04, 0.46), **elbows(0.7, -1, -0.3)}),
    (26, {"hips": (0.02, 0.78, 0.27), "pelvis": (20, 0, 0), "chest": (20, 0, 0), "head": (-25, 0, 0)}),
    (26, {"right_foot": (-0.13, 0, 0.12, 20, -8, 0)}),
    (35, {"hips": (0.02, 0.77, 0.28), "pelvis": (21, 0, 0), "chest": (22, 0, 0)}),
    (35, {"left_hand": (0.03, -0.08, 0.37), "right_hand": (-0.02, -0.04, 0.43)}),
    (52, {**UPRIGHT, "hips": (0, 0.89, 0.22), "right_foot": STANDING["right_foot"]}),
    (52, {"left_hand": (0.03, -0.18, 0.3), "right_hand": (-0.02, -0.12, 0.35)}),
]

FALL_LEFT: Keys = [
    (8, {"hips": (0.09, 0.87, 0), "pelvis": (6, 0, -8), "chest": (8, 0, -12), "head": (5, 0, 12)}),
    (8, {"left_foot": STANDING["left_foot"], "right_foot": STANDING["right_foot"], **hands(0.36, -0.15, 0.15)}),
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
    (3, {**feet(0.13, 0, 0.12, 0), **pins(0.32, 0.05, 1.5, 0)}),
    (10, {"hips": (0, 0.9, 0.22), "pelvis": (22, 0, 0), "chest": (6, 0, 0), "head": (-15, 0, 0)}),
    (10, {**feet(0.13, 0, 0.12, 18), **hands(0.36, -0.1, 0.2)}),
    (16, {"hips": (0, 0.68, 0.58), "pelvis": (48, 4, 0), **hands(0.3, 0.25, 0.46), **pins(0.32, 0.05, 1.5, 0)}),
    (16, {**feet(0.13, 0, 0.12, 55), **elbows(0.8, -1, -0.4)}),
    (21, {"hips": (0, 0.42, 0.86), "pelvis": (72, 5, 0), "chest": (0, 0, 0), "head": (-35, 0, 0)}),
    (21, {**feet(0.13, 0, 0.12, 88), **pins(0.32, 0.05, 1.5, 1)}),
    (27, {"hips": (0, 0.15, 1.07), "pelvis": (86, 3, 0), "chest": (-14, 0, 0), **feet(0.13, 0, 0.12, 115)}),
    (27, elbows(0.8, -0.6, -1)),
    (31, {"right_foot": (-0.15, 0.16, 0.12, 140, -8, 0)}),
    (36, {"hips": (0, 0.12, 1.07), "pelvis": (89, 3, 0), "chest": (-3, 0, 0), "head": (-12, 45, 0)}),
    (39, {"right_foot": (-0.16, 0, 0.12, 120, -8, 0)}),
    (46, pins(0.32, 0.05, 1.5, 1)),
]


def bound(degrees: float, metres: float) -> Keys:
    """A push off one foot that covers `metres` and brakes on the other. `degrees` is from ahead to the left."""
    way = towards(degrees)
    whole = metres * way
    size = min(metres / 1.6, 1)
    flight = 4 + 4 * size
    return [
        (6, {**hips_at(0.08 * way, 0.81), "pelvis": lean(way, 14 * size, 12), **foot_at("left", 0 * way)}),
        (6, {**foot_at("right", 0 * way), **hands(0.28, -0.2, 0.15), "head": lean(way, -10 * size, -10)}),
        (11, {**hips_at(0.27 * whole, 0.84), "pelvis": lean(way, 20 * size, 10), **foot_at("right", 0 * way, 0, 35)}),
        (11, {**foot_at("left", 0.42 * whole, 0.13, 15), "left_hand": (0.33, -0.15, -0.05)}),
        (11, {"right_hand": (-0.22, -0.02, 0.28)}),
        (11 + flight / 2, {**hips_at(0.53 * whole, 0.88), **foot_at("right", 0.3 * whole, 0.16, 45)}),
        (11 + flight, {**hips_at(0.8 * whole, 0.83), **foot_at("left", 1.04 * whole), "pelvis": lean(way, -4, 12)}),
        (14 + flight, {**foot_at("right", 0.8 * whole, 0.07, 25), **hands(0.34, -0.12, 0.2)}),
        (18 + flight, {**hips_at(whole, 0.77), **foot_at("right", 0.97 * whole), "pelvis": lean(way, -5 * size, 18)}),
        (18 + flight, {"chest": lean(way, 6, 6), "head": (-16, 0, 0)}),
        (34 + flight, {**UPRIGHT, **LOOSE, **hips_at(whole, 0.915)}),
    ]


def step(degrees: float) -> Keys:
    """The weight goes onto one foot, the other steps out, and the first closes up."""
    way = towards(degrees)
    whole = 0.66 * way
    aside = np.array([0.045, 0])
    swing = {"left_hand": (0.24, -0.32, 0.04 - 0.1 * way[1]), "right_hand": (-0.23, -0.31, 0.05 + 0.12 * way[1])}
    return [
        (3, {**hips_at(-0.6 * aside, 0.925), **foot_at("left", 0 * way)}),
        (9, {**hips_at(0.14 * whole - aside, 0.915), **foot_at("left", 0.5 * whole, 0.055, 12)}),
        (12, {**foot_at("right", 0 * way), "pelvis": (4, -7 * way[1], 0), "chest": (2, 11 * way[1], 0), **swing}),
        (15, {**hips_at(0.5 * whole, 0.875), **foot_at("left", whole)}),
        (18, foot_at("right", 0 * way, 0, 28 * max(way[1], 0))),
        (23, {**hips_at(0.88 * whole + aside, 0.915), **foot_at("right", 0.6 * whole, 0.05, 16)}),
        (28, foot_at("right", whole)),
        (36, {**UPRIGHT, **LOOSE, **hips_at(whole, 0.93)}),
    ]


def hit(degrees: float, height: str) -> Keys:
    """A blow that sends the body `degrees` from ahead to the left, and the step that catches it."""
    way = towards(degrees)
    pelvis, chest, head, shove = {"high": (4, 14, 34, 0.02), "low": (-16, -30, -8, 0.13)}.get(
        height, (7, 22, -14, 0.05)
    )
    clutch = {"high": hands(0.13, 0.27, 0.24), "low": hands(0.09, -0.17, 0.19)}.get(height, hands(0.27, -0.05, 0.28))
    return [
        (3, {**UPRIGHT, **LOOSE, "hips": STANDING["hips"]}),
        (7, {**hips_at(shove * way, 0.9), "pelvis": lean(way, pelvis, 2), "chest": lean(way, chest, 4)}),
        (7, {"head": lean(way, head), **foot_at("left", 0 * way)}),
        (11, {**foot_at("left", 0.18 * way, 0.06, 15), "head": lean(way, 14, 6), **clutch}),
        (
            16,
            {**hips_at(0.2 * way, 0.85), **foot_at("left", 0.36 * way), "chest": lean(way, 0.7 * chest, 12), **clutch},
        ),
        (20, {"pelvis": lean(way, 0.8 * pelvis, 8), **foot_at("right", 0 * way, 0, 10)}),
        (27, {**foot_at("right", 0.16 * way, 0.05, 15), **clutch}),
        (33, {**hips_at(0.3 * way, 0.89), **foot_at("right", 0.3 * way)}),
        (48, {**UPRIGHT, **LOOSE, **hips_at(0.32 * way, 0.92)}),
    ]
