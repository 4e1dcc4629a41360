"""A manner as an animator would dial it in: posture, size, tempo and unsteadiness. It never changes the action."""

from dataclasses import dataclass

import numpy as np

from .. import body
from ..body import Motion
from .posing import PITCH, ROLL, YAW, bend, bend_trunk, place_feet, scale_swing, wander


@dataclass(frozen=True)
class Manner:
    """Angles are radians, and lengths metres."""

    tempo: float = 1
    stride: float = 1
    lean: float = 0
    hunch: float = 0
    head: float = 0  # downwards, in the world
    tilt: float = 0
    shoulders: float = 0  # upwards
    rounded: float = 0  # the shoulders, forwards
    sink: float = 0
    wide: float = 0
    bounce: float = 1
    sway: float = 0  # of the trunk over the supporting foot. Below zero it is the hips that swing
    wobble: float = 0
    tremble: float = 0
    stiff: float = 1  # the movement left in the spine and neck
    swing: float = 1
    arms_out: float = 0
    elbows: float = 0
    arms: tuple[str, str] = ("none", "none")  # what idle arms do
    gaze: str = "none"
    hands: str = "none"
    erect: float = 0  # the share of the action's own lean that it takes out


MANNERS = {
    "sad": Manner(0.84, 0.8, 0.06, 0.25, 0.62, shoulders=-0.1, rounded=0.18, bounce=0.6, swing=0.35, arms_out=-0.04),
    "angry": Manner(
        1.16,
        1.05,
        0.17,
        0.08,
        0.14,
        shoulders=0.13,
        wide=0.035,
        bounce=1.3,
        swing=1.25,
        arms_out=0.2,
        elbows=0.5,
        hands="fist",
    ),
    "happy": Manner(1.1, 1.02, -0.04, -0.1, -0.16, bounce=1.9, sway=0.07, swing=1.55, arms_out=0.13, elbows=0.2),
    "tired": Manner(
        0.76, 0.74, 0.2, 0.24, 0.42, 0.1, -0.12, 0.14, 0.035, sway=0.07, wobble=0.04, swing=0.6, elbows=-0.15
    ),
    "drunk": Manner(
        0.86, 0.82, 0.03, 0.1, 0.16, 0.12, sink=0.04, wide=0.065, sway=0.1, wobble=0.24, arms_out=0.26, elbows=0.2
    ),
    "scared": Manner(
        1.08,
        0.76,
        0.12,
        0.2,
        0.0,
        shoulders=0.24,
        rounded=0.14,
        sink=0.07,
        tremble=0.008,
        swing=0.3,
        elbows=1.55,
        gaze="look_around",
    ),
    "injured": Manner(
        0.8, 0.7, 0.18, 0.14, 0.3, 0.12, 0.08, 0.12, 0.05, sway=0.1, wobble=0.05, swing=0.5, arms=("on_wound", "none")
    ),
    "old": Manner(
        0.78,
        0.55,
        0.28,
        0.32,
        0.2,
        rounded=0.16,
        sink=0.06,
        wide=0.025,
        bounce=0.45,
        tremble=0.004,
        stiff=0.5,
        swing=0.35,
        elbows=0.55,
    ),
    "proud": Manner(0.94, 1.06, -0.07, -0.17, -0.24, rounded=-0.2, sway=0.04, swing=1.2, arms_out=0.13, erect=0.5),
    "zombie": Manner(
        0.7,
        0.62,
        0.1,
        0.12,
        0.2,
        0.42,
        sink=0.035,
        wide=0.04,
        sway=0.17,
        wobble=0.09,
        swing=0.3,
        arms=("forward", "forward"),
    ),
    "sneaky": Manner(
        0.84, 0.88, 0.28, 0.16, 0.0, shoulders=0.13, sink=0.13, bounce=0.6, swing=0.4, arms_out=0.14, elbows=1.1
    ),
    "robotic": Manner(
        0.94,
        0.85,
        -0.03,
        -0.04,
        0.0,
        wide=0.03,
        bounce=0.15,
        stiff=0.0,
        swing=0.7,
        arms_out=0.06,
        elbows=1.3,
        hands="flat",
        erect=1,
    ),
    "heavy": Manner(
        0.8,
        0.86,
        0.1,
        0.1,
        0.16,
        shoulders=-0.05,
        sink=0.055,
        wide=0.07,
        bounce=1.7,
        sway=0.12,
        swing=0.85,
        arms_out=0.26,
    ),
    "nervous": Manner(
        1.15,
        0.78,
        0.04,
        0.12,
        0.12,
        shoulders=0.17,
        rounded=0.1,
        tremble=0.005,
        swing=0.35,
        elbows=0.9,
        gaze="look_around",
    ),
    "cautious": Manner(
        0.72,
        0.72,
        0.12,
        0.06,
        0.14,
        shoulders=0.07,
        sink=0.07,
        wide=0.02,
        bounce=0.5,
        swing=0.3,
        arms_out=0.3,
        elbows=0.65,
    ),
    "relaxed": Manner(0.82, 0.9, -0.11, 0.03, -0.05, 0.07, -0.16, sway=0.05, stiff=1.3, elbows=-0.9, erect=0.6),
    "sassy": Manner(
        0.96, 0.95, -0.06, -0.1, -0.12, 0.1, rounded=-0.12, wide=-0.035, sway=-0.17, swing=1.2, arms=("on_hip", "none")
    ),
    "childlike": Manner(
        1.24, 0.76, -0.02, -0.05, -0.1, 0.1, wide=0.02, bounce=2.1, sway=0.11, wobble=0.05, swing=1.6, arms_out=0.34
    ),
    "formal": Manner(
        0.96,
        0.92,
        -0.04,
        -0.1,
        -0.06,
        rounded=-0.12,
        wide=-0.01,
        bounce=0.55,
        stiff=0.25,
        swing=0.35,
        arms_out=-0.04,
        elbows=-0.15,
        hands="flat",
        erect=0.8,
    ),
    "cold": Manner(
        1.06,
        0.72,
        0.06,
        0.14,
        0.25,
        shoulders=0.24,
        rounded=0.16,
        sink=0.025,
        tremble=0.016,
        arms=("hugging", "hugging"),
    ),
    "graceful": Manner(
        0.84,
        1.0,
        -0.04,
        -0.1,
        -0.12,
        0.06,
        -0.08,
        -0.1,
        wide=-0.03,
        bounce=0.55,
        sway=-0.05,
        swing=0.9,
        arms_out=0.36,
        elbows=0.2,
    ),
    "energetic": Manner(1.25, 1.08, 0.05, -0.06, -0.06, bounce=1.7, stiff=1.3, swing=1.55, arms_out=0.08, elbows=0.7),
    "shy": Manner(
        0.9, 0.68, 0.02, 0.13, 0.45, 0.18, 0.13, 0.2, wide=-0.02, bounce=0.6, swing=0.2, arms_out=-0.07, elbows=0.35
    ),
}


def pose_in_manner(posed: Motion, manner: Manner, has_idle_arms: bool, random: np.random.Generator) -> None:
    """All but the tempo, the stride and the layers. It fades as the body gets near the floor."""
    frames = len(posed.hips)
    ankles = posed.positions()[:, body.FEET]
    size = random.uniform(0.9, 1.1) * np.clip((posed.hips[:, 1:2] - 0.2) / 0.5, 0, 1)
    if has_idle_arms:
        scale_swing(posed, body.SHOULDERS, manner.swing)
        scale_swing(posed, [body.SPINE, body.CHEST, body.NECK, body.HEAD], manner.stiff)
    if manner.stiff < 1:
        hips = posed.rotations[:, body.HIPS]
        bend(posed, body.HIPS, (manner.stiff - 1) * (hips[:, 1, :1] - hips[:, 1, 0].mean()) * ROLL)
    points = posed.positions()
    own_lean = np.median(body.unit(points[:, body.NECK] - points[:, body.HIPS])[:, 2])
    bend_trunk(posed, -size * manner.erect * np.clip(own_lean, 0, 0.3) * PITCH, gaze=0.3)
    down = np.asarray(posed.contacts.reshape(-1, 2, 2).any(2), np.float32)
    support = body.smooth(down[:, :1] - down[:, 1:], 3)
    reeling = manner.wobble * wander(random, frames, 0.4)
    shiver = manner.tremble * np.sin(np.arange(frames) * 2 * np.pi / 6)[:, None]
    bend_trunk(posed, size * (manner.lean * PITCH + reeling * [0.7, 0.6, 1] - max(manner.sway, 0) * support * ROLL))
    hip_swing = -min(manner.sway, 0) * support
    bend(posed, body.HIPS, hip_swing * ROLL)
    bend(posed, body.SPINE, -1.2 * hip_swing * ROLL)
    bend(posed, body.CHEST, size * (manner.hunch * PITCH + 2 * shiver * YAW))
    for joint in (body.NECK, body.HEAD):
        bend(posed, joint, size * ((manner.head - manner.lean - manner.hunch) * PITCH + manner.tilt * ROLL) / 2)
    chest = posed.rotations[:, body.CHEST]
    for hand, outward in enumerate(body.OUTWARD):
        collar = (manner.shoulders + 3 * shiver) * chest[..., 2] - manner.rounded * chest[..., 1]
        bend(posed, body.COLLARS[hand], outward * collar)
        # Arms hang, and aim, as they did before the trunk bent.
        hang = -(manner.lean + manner.hunch) * PITCH + has_idle_arms * outward * manner.arms_out * chest[..., 2]
        bend(posed, body.SHOULDERS[hand], size * hang)
        if has_idle_arms:
            _bend_elbow(posed, hand, manner.elbows)
    standing = np.clip((posed.hips[:, 1] - 0.6) / 0.2, 0, 1)
    bob = (posed.hips[:, 1] - body.smooth(posed.hips[:, 1], 6)).clip(-0.03, 0.03)
    posed.hips[:, 1] += standing * ((manner.bounce - 1) * bob - 0.012 * max(manner.bounce - 1, 0) - manner.sink)
    posed.hips[:, 0] += standing * (0.22 * hip_swing[:, 0] + 0.3 * reeling[:, 2])
    ankles[..., 0] += body.OUTWARD * manner.wide
    place_feet(posed, ankles)


def _bend_elbow(posed: Motion, hand: int, angle: float) -> None:
    upper, lower = (posed.rotations[:, joint[hand]] for joint in (body.SHOULDERS, body.ELBOWS))
    bent = np.arccos(np.clip((upper[..., 0] * lower[..., 0]).sum(-1, keepdims=True), -1, 1))
    # A runner's elbow is bent already, and a walker's straight.
    room = np.clip(1 - bent / 2.2 if angle > 0 else bent / 2.2, 0, 1)
    added = np.maximum(angle * room, 0.05 - bent)
    bend(posed, body.ELBOWS[hand], -body.OUTWARD[hand] * added * upper[..., 1])
