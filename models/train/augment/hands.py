"""The shape of the fingers, which few sources recorded."""

import numpy as np

from .. import body
from ..body import Array
from ..vocabulary import ACTIONS

# The curls of the thumb, the index and the other fingers.
SHAPES = {
    "relaxed": (0.35, 0.2, 0.28), "open": (0.03, 0.02, 0.02), "flat": (0.3, 0.03, 0.03), "fist": (1, 1, 1),
    "point": (0.85, 0.02, 0.95), "thumbs_up": (0, 1, 1), "pinch": (0.68, 0.5, 0.22), "grip": (0.8, 0.7, 0.76),
    "loose_fist": (0.6, 0.55, 0.62), "cupped": (0.4, 0.36, 0.4), "trigger": (0.8, 0.38, 0.78),
}  # fmt: skip
_BOTH = {
    "fist": "guard boxing punch hook uppercut block kick round_kick side_kick spin_kick jump_kick sweep_kick march",
    "grip": "climb_ladder hang pull chop golf bat sweep dig drum drive archery stir shield_bash violin",
    "loose_fist": "jog run dash pivot run_jump",
    "flat": "sprint swim robot jumping_jacks",
    "open": "push cast flap shoot_basket balance_walk",
    "cupped": "type pick_up put_down catch",
}
_RIGHT = {
    "grip": "slash stab spin_slash sword_combo parry draw_weapon holster hammer saw open_door",
    "fist": "knock",
    "flat": "wipe rest_hand",
    "cupped": "shake_hands throw",
    "open": "reach dribble",
}
# The left hand's shape and the right's, for an action done on the right.
USUAL_SHAPES: dict[str, tuple[str | None, str | None]] = (
    {name: ("relaxed", "relaxed") for name, action in ACTIONS.items() if action.free_arms == "both"}
    | {name: (shape, shape) for shape, names in _BOTH.items() for name in names.split()}
    | {name: ("relaxed", shape) for shape, names in _RIGHT.items() for name in names.split()}
)


def shape_hand(hands: Array, hand: int, shape: str) -> None:
    """Sets one of `Motion.hands`. A slack hand keeps some life of its own, and opens as the wrist bends."""
    curls = np.array(SHAPES[shape], np.float32)
    own = hands[:, hand]
    slack = 4 * curls * (1 - curls) * (shape in ("relaxed", "loose_fist", "cupped"))
    life = 0.5 * (own[:, body.CURLS] - own[:, body.CURLS].mean(0))
    tenodesis = -0.22 * (own[:, [body.FLEX]] - own[:, body.FLEX].mean())
    own[:, body.CURLS] = np.clip(curls + slack * (life + tenodesis), 0, 1)
    if shape == "fist":
        own[:, 1:3] *= 0.45
