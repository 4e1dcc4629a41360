"""What the arms and the head do meanwhile, laid over any action. The trunk answers, so that the body is one piece."""

import numpy as np

from .. import body, limbs
from ..body import Array, Motion, unit
from .arm_poses import Gesture, Key
from .hands import SHAPES
from .posing import PITCH, YAW, bend, bend_trunk, place_feet, wander

_ORIGINS = {"hips": body.HIPS, "chest": body.CHEST, "head": body.HEAD, "level": body.CHEST}
# The turn of the trunk and of the head upon it: pitch, yaw and roll.
LOOKS = {
    "look_left": ((0, 0.22, 0), (0, 0.95, 0)),
    "look_right": ((0, -0.22, 0), (0, -0.95, 0)),
    "look_up": ((-0.1, 0, 0), (-0.62, 0, 0)),
    "look_down": ((0.08, 0, 0), (0.62, 0, 0)),
    "look_back_left": ((0.03, 0.68, 0), (0, 1.32, 0)),
    "look_back_right": ((0.03, -0.68, 0), (0, -1.32, 0)),
}
# The seconds of a cycle, the dwell, and the turns at one end of it.
HEAD_CYCLES = {
    "look_around": (3.4, 0.7, (0, 0.28, 0), (0, 0.8, 0)),
    "nod": (0.7, 0.0, (0.015, 0, 0), (0.24, 0, 0)),
    "shake": (0.66, 0.0, (0, 0.03, 0), (0, 0.45, 0)),
}


def _cycling(times: Array, seconds: float, dwell: float) -> Array:
    """From 0 to 1 and back."""
    sharpness = 0.01 + 2.5 * dwell
    return np.asarray(0.5 - 0.5 * np.tanh(sharpness * np.cos(2 * np.pi * times / seconds)) / np.tanh(sharpness))


def _share(gesture: Gesture, times: Array) -> Array:
    if gesture.kick:
        since = (times - 0.25) % gesture.seconds / 0.075
        return np.asarray(since * np.exp(1 - since))
    return _cycling(times, gesture.seconds, gesture.dwell) * (gesture.second is not None)


def shares(gesture: Gesture, times: Array) -> tuple[Array, Array]:
    """How near the arm is to its second key, and the hand, which trails it."""
    return _share(gesture, times), _share(gesture, times - (0 if gesture.kick else 0.05))


def turn_upper_body(posed: Motion, trunk: Array, head: Array) -> None:
    ankles = posed.positions()[:, body.FEET]
    bend_trunk(posed, trunk)
    for joint in (body.NECK, body.HEAD):
        bend(posed, joint, head / 2)
    place_feet(posed, ankles)


def lay_head(posed: Motion, name: str, times: Array) -> None:
    gaze = posed.rotations[:, body.HEAD, :, 2]
    facing = posed.rotations[:, body.CHEST, :, 2]
    # Whatever the performer was looking at no longer matters.
    aside = np.arcsin(np.clip(np.cross(facing, gaze)[:, 1:2], -1, 1))
    if name in LOOKS:
        trunk, head = np.array(LOOKS[name])
    else:
        seconds, dwell, *turns = HEAD_CYCLES[name]
        # The eyes lead and the shoulders follow.
        trunk, head = (
            np.outer(2 * _cycling(times + seconds / 4 - lag, seconds, dwell) - 1, turn)
            for turn, lag in zip(turns, (0.12, 0), strict=True)
        )
    turn_upper_body(posed, trunk, head - 0.8 * aside * YAW + (0.15 if name == "nod" else 0) * PITCH)


def answer_with_trunk(posed: Motion, hand: int, gesture: Gesture, times: Array, aim: Array) -> None:
    side = np.array([1, -body.OUTWARD[hand], -body.OUTWARD[hand]])
    share = _share(gesture, times - 0.04)[:, None]
    jolt = share * PITCH * (-0.035 * gesture.kick + (0.5 * gesture.shrug if gesture.trunk[0] > 0 else 0))
    turn_upper_body(posed, side * gesture.trunk + 0.6 * aim + jolt, side * gesture.head + 0.4 * aim)


def lay_arm(posed: Motion, hand: int, gesture: Gesture, times: Array, aim: Array, random: np.random.Generator) -> None:
    """`aim` is the rotation vector that turns a level pose."""
    points = posed.positions()
    first, second = (_placed(posed, points, hand, key, aim) for key in (gesture.key, gesture.second or gesture.key))
    share, trailing = (it[:, None] for it in shares(gesture, times))
    wrist, elbow = (a + share * (b - a) for a, b in zip(first[:2], second[:2], strict=True))
    fingers, palm = (a + trailing * (b - a) for a, b in zip(first[2:], second[2:], strict=True))
    if gesture.key.frame in ("chest", "level"):
        # An arm has weight: it keeps a little of its swing, and lags the bounce of a step.
        swinging = points[:, body.HANDS[hand]] - points[:, body.CHEST]
        height = points[:, body.CHEST, 1:2]
        wrist = wrist + 0.04 * (swinging - swinging.mean(0)) + 0.25 * (body.smooth(height, 4) - height) * YAW
    limbs.reach_wrist(posed, hand, wrist + 0.008 * wander(random, len(times), 0.35), elbow)
    outward = body.OUTWARD[hand]
    if gesture.shrug:
        bend(posed, body.COLLARS[hand], outward * gesture.shrug * share * posed.rotations[:, body.CHEST, :, 2])
    along = unit(fingers)
    back = unit(along * (along * palm).sum(-1, keepdims=True) - palm)
    palms = np.stack([outward * along, back, np.cross(outward * along, back)], -1)
    angles = body.wrist_angles(posed.rotations[:, body.ELBOWS], np.stack([palms, palms], 1))[:, hand]
    shapes = np.array([SHAPES[key.shape] for key in (gesture.key, gesture.second or gesture.key)])
    own = np.concatenate([angles, shapes[0] + trailing * (shapes[1] - shapes[0])], -1)
    posed.hands[:, hand] = own.clip(body.LEAST_HAND, body.MAX_HAND)


def _placed(posed: Motion, points: Array, hand: int, key: Key, aim: Array) -> list[Array]:
    """The key's wrist, elbow, fingers and palm in the root's space."""
    joint = _ORIGINS[key.frame]
    axes = posed.rotations[:, joint]
    origin = points[:, joint]
    if key.frame == "level":
        # The shoulders carry the arms, however the chest leans.
        axes = np.broadcast_to(body.turn(aim), axes.shape)
        origin = points[:, body.COLLARS].mean(1) - axes @ np.array([0, 0.21, -0.01])
    vectors = np.array([key.wrist, key.elbow, key.fingers, key.palm]) * [body.OUTWARD[hand], 1, 1]
    wrist, *others = (axes @ vector for vector in vectors)
    return [origin + wrist, *others]


def splice_arms(posed: Motion, recorded: Motion, is_standing: bool) -> None:
    """A recorded gesture's arms, with the movement of its trunk and head on top of this body's own."""
    local, theirs = body.local_rotations(posed.rotations), body.local_rotations(recorded.rotations)
    arms = slice(body.COLLARS[0], body.THIGHS[0])
    trunk = slice(body.SPINE, body.COLLARS[0])
    local[:, arms] = theirs[:, arms]
    usual = theirs[:, trunk].mean(0)
    moved = body.rotations_from_axes(usual[..., 0], usual[..., 1]).swapaxes(-1, -2) @ theirs[:, trunk]
    local[:, trunk] = local[:, trunk] @ body.turn((1 if is_standing else 0.5) * body.turn_vectors(moved))
    posed.rotations = body.world_rotations(local)
    posed.hands = recorded.hands
