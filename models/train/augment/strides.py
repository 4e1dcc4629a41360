"""Other lengths, directions and curves of travel. Feet and travel go through one linear map, so feet stay planted."""

import numpy as np

from .. import body, limbs
from ..body import FEET, Array, Motion
from ..clean import foot_corrections
from .posing import PITCH, YAW, bend, bend_trunk, place_feet, scale_swing

_GROUND = np.array([1, 0, 1], np.float32)


def restride(features: Array, scale: float, angle: float = 0, legs_turn: float = 0, widen: float = 0) -> Array:
    """Travel `scale` times as far and `angle` to the left, with the legs turned against the chest."""
    posed = body.in_place(features)
    mapping = scale * body.yaw(np.array(angle)) * _GROUND
    soles = posed.soles()
    centres = soles[:, :, 1].mean(0) * _GROUND
    stance = (centres + np.outer(body.OUTWARD, [widen, 0, 0])) @ body.yaw(np.array(legs_turn)).T
    balls = stance + (soles[:, :, 1] - centres) @ mapping.T
    # A foot rolls from heel to toe only as far as it goes the way that it points.
    _flatten_feet(posed, float(np.clip(0.35 + 0.65 * scale * np.cos(angle - legs_turn), 0.35, 1)))
    for thigh in body.THIGHS:
        bend(posed, thigh, legs_turn * YAW)
    for joint, share in ((body.HIPS, 0.75), (body.SPINE, -0.35), (body.CHEST, -0.3), (body.NECK, -0.1)):
        bend(posed, joint, share * legs_turn * YAW)
    under = np.einsum("tfij,pj->tfpi", posed.rotations[:, FEET], body.HEEL_AND_BALL)
    ankles = balls - under[:, :, 1]
    ankles[..., 1] = soles[..., 1].min(2) - under[..., 1].min(2)
    swinging = body.smooth(1 - np.asarray(posed.contacts.reshape(-1, 2, 2).any(2), float), 2).clip(0.5, 1) * 2 - 1
    ankles[..., 1] += 0.11 * max(1 - 2 * scale, 0) * swinging
    place_feet(posed, ankles)
    edited = body.with_pose(features, posed)
    edited[:, :2] = features[:, :2] @ mapping[::2, ::2].T
    return edited


def _flatten_feet(posed: Motion, kept: float) -> None:
    feet = posed.rotations[:, FEET]
    is_near_floor = np.clip(2 - posed.positions()[:, FEET, 1:2] / 0.2, 0, 1)
    posed.rotations[:, FEET] = body.turn((1 - kept) * is_near_floor * body.swing(feet[..., 1], YAW)) @ feet


def redirect_gait(features: Array, angle: float) -> Array:
    """A runner turns the hips to go sideways. A walker shuffles, with the feet too far apart to cross."""
    speed = np.linalg.norm(features[:, :2], axis=1).mean()
    if abs(angle) < 1:
        return restride(features, 0.92, angle, 0.6 * angle, 0.015)
    if speed > 1.9:
        return _upright(restride(features, 0.8, angle, 0.68 * angle, 0.03), 0.8)
    balls = body.in_place(features).soles()[:, :, 1]
    stride = np.percentile(abs(balls[:, 0, 2] - balls[:, 1, 2]), 98)
    scale = min(0.3 / max(float(stride), 0.1), 0.8)
    widen = (scale * stride + 0.16 - (balls[:, 0, 0] - balls[:, 1, 0]).mean()) / 2
    return _upright(restride(features, scale, angle, 0.06 * angle, widen), 0.45)


def on_the_spot(features: Array) -> Array:
    return _upright(restride(features, 0, widen=0.02), 0.8)


def _upright(features: Array, swing: float) -> Array:
    """Without the arm swing, or the runner's lean, that belonged to going forwards."""
    posed = body.in_place(features)
    scale_swing(posed, body.SHOULDERS, swing)
    lean = float(posed.rotations[:, body.CHEST, 2, 1].mean())
    if posed.hips[:, 1].mean() > 0.8:
        bend(posed, body.SPINE, -0.5 * max(lean, 0) * PITCH)
    return body.with_pose(features, posed)


def crouch(features: Array, depth: float) -> Array:
    """Lets the hips down and back, and leans over the knees to stay in balance."""
    posed = body.in_place(features)
    ankles = posed.positions()[:, FEET]
    drop = max(float(np.median(posed.hips[:, 1])) - (body.HIPS_HEIGHT - depth), 0.08)
    posed.hips += np.array([0, -drop, -0.3 * drop], np.float32)
    posed.hips[:, 1] = np.maximum(posed.hips[:, 1], 0.42)
    lean = max(0.55 - float(posed.rotations[:, body.CHEST, 2, 1].mean()), 0.1)
    bend(posed, body.HIPS, 0.3 * lean * PITCH)
    bend_trunk(posed, 0.7 * lean * PITCH, gaze=-0.1)
    for hand in (0, 1):
        bend(posed, body.SHOULDERS[hand], -0.9 * lean * PITCH)
        forearm = body.OUTWARD[hand] * posed.rotations[:, body.ELBOWS[hand], 1, 0]
        hinge = -body.OUTWARD[hand] * posed.rotations[:, body.SHOULDERS[hand], :, 1]
        bend(posed, body.ELBOWS[hand], 0.6 * np.clip(-forearm.mean(), 0, 1) * hinge)
        ankles[:, hand, 0] += body.OUTWARD[hand] * 0.03
    # A heel that kicked up behind a runner would now hit the thigh.
    ankles[..., 1] -= 0.5 * np.maximum(ankles[..., 1] - 0.2, 0)
    limbs.reach_ankles(posed, ankles)
    return body.with_pose(features, posed)


def plant(features: Array) -> Array:
    """Takes out the slip that a change of trajectory left in the feet."""
    root, to_world = body.roots(features)
    posed = body.in_place(features)
    soles = np.einsum("tij,tfpj->tfpi", to_world, posed.soles()) + root[:, None, None]
    corrections = foot_corrections(soles, posed.contacts.reshape(-1, 2, 2))
    place_feet(posed, posed.positions()[:, FEET] + np.einsum("tji,tfj->tfi", to_world, corrections))
    return body.with_pose(features, posed)


def lean_into(features: Array, acceleration: Array) -> Array:
    """Leans as a body must to speed up, brake or corner. `acceleration` is [frames, (left, forward)] in m/s²."""
    tilt = 0.4 * np.tanh(acceleration / 5.5)
    posed = body.in_place(features)
    ankles = posed.positions()[:, FEET]
    bend_trunk(posed, np.stack([tilt[:, 1], 0 * tilt[:, 0], -tilt[:, 0]], -1), gaze=0.5)
    posed.hips += np.stack([0.12 * tilt[:, 0], -0.12 * np.linalg.norm(tilt, axis=1), 0.12 * tilt[:, 1]], -1)
    place_feet(posed, ankles)
    return body.with_pose(features, posed)
