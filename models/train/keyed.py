"""The keys that the training data were posed with, for `models/builtin/finish/` to hold a sample to."""

import numpy as np

from . import body, joins
from .augment import layers
from .augment.aims import AIM_TURNS
from .augment.chores import CHORES, HEAVES, Chore
from .augment.hands import SHAPES, USUAL_SHAPES
from .augment.perform import gesture_of
from .body import Array
from .vocabulary import AIMED_ARMS, BOTH_ARMS, HAND_SHAPES, ONE_ARM

PHASES = 16
# The denoiser does these better than any two keys.
UNKEYED = ("talk", "argue", "yawn", "cheer")
SIDES = ("left", "right")


def describe(standing: Array) -> dict[str, object]:
    """`standing` is one frame."""
    arms = {
        f"{side}_arm={name}": _arm(
            Chore(gesture_of(name, hand), rock=(HEAVES.get(name, 0), 0, 0)), hand, name in AIMED_ARMS
        )
        for hand, side in enumerate(SIDES)
        for name in (*ONE_ARM, *BOTH_ARMS)
        if name not in UNKEYED
    }
    chores = {name: [own and _arm(own, hand, False) for hand, own in enumerate(pair)] for name, pair in CHORES.items()}
    grips = {
        name: [None if shape in (None, "relaxed", "loose_fist") else SHAPES[shape] for shape in shapes]
        for name, shapes in USUAL_SHAPES.items()
    }
    return {
        "arms": arms,
        "chores": chores,
        "looks": {name: {"trunk": trunk, "head": head} for name, (trunk, head) in layers.LOOKS.items()},
        "head_cycles": {name: _head_cycle(name, standing) for name in layers.HEAD_CYCLES},
        "shapes": {name: SHAPES[name] for name in HAND_SHAPES},
        "grips": {name: curls for name, curls in grips.items() if any(curls)},
        "aims": {name: turn.astype(float).round(3).tolist() for name, turn in AIM_TURNS.items()},
    }


def _arm(chore: Chore, hand: int, is_aimed: bool) -> dict[str, object]:
    gesture = chore.gesture
    times = (np.arange(PHASES if gesture.second else 1) / PHASES - chore.lag) * gesture.seconds
    share, trailing = (it[:, None] for it in layers.shares(gesture, times))
    if chore.strikes:
        share, trailing = (0.5 * it + 0.5 - 0.5 * np.sqrt(1 - it.clip(0, 1)) for it in (share, trailing))
    # The hand's lag behind the arm is greatest halfway, and changes sign on the way back.
    swirl = np.multiply(chore.swirl, [body.OUTWARD[hand], 1, 1]) / max(abs(share - trailing).max(), 1e-6)
    keys = (gesture.key, gesture.second or gesture.key)
    vectors = np.array([(key.wrist, key.elbow, key.fingers, key.palm) for key in keys]) * [body.OUTWARD[hand], 1, 1]
    curls = np.array([SHAPES[key.shape] for key in keys])
    phases = np.concatenate([share, trailing, curls[0] + trailing * (curls[1] - curls[0])], -1)
    return {
        "keys": [{"anchor": key.frame, "vectors": own.tolist()} for key, own in zip(keys, vectors, strict=True)],
        "cycle": {"seconds": gesture.seconds, "phases": phases.round(3).tolist()},
        "shrug": gesture.shrug,
        "swirl": swirl.round(3).tolist(),
        "rock": np.multiply(chore.rock, [1, -body.OUTWARD[hand], -body.OUTWARD[hand]]).tolist(),
        "is_aimed": is_aimed,
    }


def _head_cycle(name: str, standing: Array) -> dict[str, object]:
    """Offsets of the neck's and the head's features from their mean."""
    seconds = layers.HEAD_CYCLES[name][0]
    held = joins.still(standing, PHASES)
    posed = body.in_place(held)
    layers.lay_head(posed, name, np.arange(PHASES) / PHASES * seconds)
    cycle = body.with_pose(held, posed)[:, body.columns([body.NECK, body.HEAD])].astype(float)
    return {"seconds": seconds, "phases": (cycle - cycle.mean(0)).round(3).tolist()}
