"""One cycle of each repeating gesture, as offsets from its mean pose, for `models/builtin/rhythm.rs`."""

import numpy as np

from . import body, joins
from .augment import layers
from .augment.perform import IRREGULAR, gesture_of
from .body import Array
from .vocabulary import BOTH_ARMS, ONE_ARM

PHASES = 16


def describe(standing: Array) -> dict[str, dict[str, object]]:
    """By term. `standing` is one frame."""
    held = joins.still(standing, PHASES)
    rhythms = {}

    def add(term: str, seconds: float, posed: body.Motion, joints: list[int]) -> None:
        columns = body.columns(joints)
        cycle = body.with_pose(held, posed)[:, columns].astype(float)
        rhythms[term] = {"seconds": seconds, "features": columns, "offsets": (cycle - cycle.mean(0)).round(3).tolist()}

    for hand, (slot, joints) in enumerate((("left_arm", body.LEFT_ARM), ("right_arm", body.RIGHT_ARM))):
        for name in (*ONE_ARM, *BOTH_ARMS):
            if (gesture := gesture_of(name, hand)).second and name not in IRREGULAR:
                posed = body.in_place(held)
                times = np.arange(PHASES) / PHASES * gesture.seconds
                layers.lay_arm(posed, hand, gesture, times, np.zeros(3), np.random.default_rng(0))
                # A palm that faces the shoulder is at both limits of the twist, and would flip between them.
                if np.ptp(posed.hands[:, hand, body.TWIST]) > np.pi:
                    posed.hands[:, hand, body.TWIST] = 0
                add(f"{slot}={name}", gesture.seconds, posed, list(joints))
    for name, (seconds, *_) in layers.HEAD_CYCLES.items():
        posed = body.in_place(held)
        layers.lay_head(posed, name, np.arange(PHASES) / PHASES * seconds)
        add(f"head={name}", seconds, posed, [body.NECK, body.HEAD])
    return rhythms
