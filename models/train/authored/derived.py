"""Moves made by editing a recorded idle, walk, seat or lying pose."""

from dataclasses import replace

import numpy as np

from .. import body, clean, joins, limbs
from ..augment import strides
from ..augment.manners import MANNERS, pose_in_manner
from ..augment.posing import bend_trunk
from ..body import Array, Motion
from ..signals import RIGHT

GRIP = np.array([0.75, 0.7, 0.8])


def _move_wrist(posed: Motion, hand: int, place: Array, share: Array, pole: tuple[float, ...]) -> None:
    points = posed.positions()
    shoulder, elbow, wrist = (points[:, joints[hand]] for joints in (body.SHOULDERS, body.ELBOWS, body.HANDS))
    own_pole = body.unit(elbow - (shoulder + wrist) / 2 + [0, 0, -0.02])
    share = share[:, None]
    limbs.reach_wrist(posed, hand, wrist + share * (place - wrist), own_pole + share * (pole - own_pole))


def rest_hand(idle: Array, random: np.random.Generator) -> Array:
    posed = body.in_place(idle[:60])
    share = body.ease(60, 4, random.uniform(24, 32))
    bend_trunk(posed, np.outer(share, [0.12, 0, 0]))
    table = random.normal([-0.2, 1.02, 0.4], 0.03) + np.outer(np.sin(np.pi * share), [0, 0.09, 0])
    _move_wrist(posed, RIGHT, table, share, (-0.5, -0.5, -0.7))
    hand = posed.hands[:, RIGHT]
    hand += share[:, None] * ([1.35, -0.45, 0, 0.15, 0.08, 0.1] - hand)
    return body.with_pose(idle[:60], posed)


def draw_weapon(idle: Array, random: np.random.Generator) -> Array:
    posed = body.in_place(idle[:60])
    holster, ready = random.normal([[-0.25, 0.1, -0.05], [-0.14, 0.38, 0.42]], 0.015)
    raised = body.ease(60, 22, random.uniform(36, 44))
    bend_trunk(posed, np.outer(raised, [0.04, 0.15, 0]))
    place = posed.hips + holster + np.outer(raised, ready - holster) + np.outer(np.sin(np.pi * raised), [0, 0.06, 0])
    _move_wrist(posed, RIGHT, place, body.ease(60, 3, 16), (-0.4, -0.6, -0.7))
    curls = posed.hands[:, RIGHT, body.CURLS]
    curls += body.ease(60, 14, 21)[:, None] * (GRIP - curls)
    return body.with_pose(idle[:60], posed)


def holster(idle: Array, random: np.random.Generator) -> Array:
    return joins.reverse(draw_weapon(idle, random)[:50])


def sneak(walk: Array, random: np.random.Generator) -> Array:
    """The recorded sneaks are few, and stop to listen. This is a slow, low walk that picks its feet up."""
    slowed = body.retime(walk, np.arange(0, len(walk) - 1, random.uniform(0.68, 0.8)))
    shortened = strides.restride(slowed, random.uniform(0.75, 0.88))
    posed = body.in_place(shortened)
    ankles = posed.positions()[:, body.FEET]
    swinging = body.smooth(1 - np.asarray(posed.contacts.reshape(-1, 2, 2).any(2), float), 3).clip(0.5, 1) * 2 - 1
    ankles[..., 1] += 0.07 * swinging
    limbs.reach_ankles(posed, ankles)
    pose_in_manner(posed, replace(MANNERS["sneaky"], sink=0.15), True, random)
    return body.with_pose(shortened, posed)


def stab(punch: Array) -> Array:
    """The wrist drops as the arm goes out, so that a blade stays in line with it."""
    posed = body.in_place(punch)
    points = posed.positions()
    reach = np.linalg.norm(points[:, body.HANDS[RIGHT]] - points[:, body.SHOULDERS[RIGHT]], axis=-1)
    posed.hands[:, RIGHT, body.WRIST] = np.outer(np.clip(reach / 0.5, 0, 1) ** 2, [0.3, -0.1, -0.55])
    return body.with_pose(punch, posed)


def lean_seated(seated: Array, random: np.random.Generator) -> Array:
    """Bends forward until the forearms can rest on the knees."""
    held = joins.still(seated[-1], 50)
    posed = body.in_place(held)
    share = body.ease(50, 4, random.uniform(32, 42))
    up = posed.rotations[0, body.CHEST, :, 1]
    bend_trunk(posed, np.outer(share, [random.uniform(0.8, 0.95) - np.arctan2(up[2], up[1]), 0, 0]))
    knees = posed.positions()[:, body.KNEES]
    for hand in (0, 1):
        place = knees.mean(1) + 0.35 * (knees[:, hand] - knees.mean(1)) + [0, 0.07, 0.12]
        _move_wrist(posed, hand, place, share, (0.5 * body.OUTWARD[hand], -0.7, -0.6))
    return body.with_pose(held, posed)


def roll_over(lying: Array, random: np.random.Generator) -> Array:
    """Half a turn about the body's length, with the limbs drawn in, travelling as a log would."""
    frames = 56
    chest = body.in_place(lying[-1:]).rotations[0, body.CHEST]
    along = body.unit(chest[:, 1] * [1, 0, 1])
    belly = np.array([0, np.sign(chest[1, 2]), 0])
    straight = np.stack([np.cross(along, belly), along, belly], -1)
    tucked = body.in_place(joins.still(lying[-1], frames))
    tucked.rotations[:] = straight
    for joints, angle in ((body.THIGHS, -0.15), (body.KNEES, 0.15), (body.FEET, 1.1)):
        tucked.rotations[:, joints] = straight @ body.turn(np.array([angle, 0, 0]))
    for hand, outward in enumerate(body.OUTWARD):
        wrist = tucked.positions()[:, body.CHEST] + straight @ [0.16 * outward, 0.27, 0.14]
        limbs.reach_wrist(tucked, hand, wrist, straight @ [0.5 * outward, -1, 0])
    held = joins.still(lying[-1], frames)
    motion = body.in_place(joins.join(held[:2], body.with_pose(held, tucked))[:frames])
    angles = np.pi * body.ease(frames, 8, random.uniform(40, 50))
    motion.rotations = body.turn(np.outer(angles, along))[:, None] @ motion.rotations
    motion.hips = motion.hips + np.outer(0.17 * angles, np.cross(along, [0, 1, 0]))
    motion.hips[:, 1] -= body.smooth(clean.lowest_point(motion), 2)
    motion.contacts = np.zeros_like(motion.contacts)
    return body.encode(motion, np.zeros(frames))
