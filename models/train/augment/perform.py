"""Edits a recorded stretch of motion until it shows every slot of a step."""

from dataclasses import replace

import numpy as np

from .. import body, joins
from ..body import Array, Motion
from ..library import Library
from ..vocabulary import ACTIONS, AIMED_ARMS, COMPASS, NONE, SLOTS, Step
from . import aims, layers, strides
from .arm_poses import BOTH_ARMS, ONE_ARM, Gesture
from .casting import turn_between
from .hands import USUAL_SHAPES, shape_hand
from .manners import MANNERS, Manner, pose_in_manner

# Gravity sets the timing of these.
_AIRBORNE = ("jump", "hop", "bounce", "skip", "run", "jog", "sprint", "land", "dash", "pivot")
# The tempo and the stride, for a gait that walks, one that flies, and any other action.
_PACES = {
    NONE: ((1, 1), (1, 1), (1, 1)),
    "slow": ((0.78, 0.76), (0.92, 0.76), (0.68, 1)),
    "fast": ((1.2, 1.13), (1.12, 1.18), (1.35, 1)),
}
_HOLDS = {"seated": "sit", "kneeling": "kneel", "crouched": "crouch"}

# Talk and laughter are too irregular to key. A steady rhythm is keyed, so that it can be counted.
IRREGULAR = ("talk", "argue", "laugh", "yawn", "eat", "cheer")


def missing_from(shown: Step, step: Step) -> Step:
    """The slots of `step` that a take does not show yet."""
    return replace(step, **{slot: NONE for slot in list(SLOTS)[1:] if getattr(shown, slot) == getattr(step, slot)})


def tempo_and_stride(missing: Step) -> tuple[float, float]:
    is_gait = ACTIONS[missing.action].kind == "gait"
    flies = any(word in missing.action for word in _AIRBORNE)
    manner = MANNERS.get(missing.manner, Manner())
    tempo, stride = _PACES[missing.pace][1 if flies else 0 if is_gait else 2]
    # A sneak or a limp is slow already, and would come to a halt.
    share = 0.5 if is_gait and missing.action != "walk" else 1
    return tempo * manner.tempo ** (0.4 if flies else share), stride * manner.stride ** (0.7 if flies else share)


def perform(
    library: Library, features: Array, shown: Step, step: Step, stride: float, core: tuple[float, float], phase: float
) -> Array:
    """`core` is the frames of the action itself, and `phase` the seconds that a cycling gesture has run already."""
    missing = missing_from(shown, step)
    action = ACTIONS[step.action]
    is_upright = features[:, body.HIPS_HEIGHT_FEATURE].mean() > 0.6
    if missing.stance == "crouched" and action.kind == "gait":
        stride *= 0.72
    if missing.direction != NONE:
        features = _redirect(features, shown, step)
    if action.kind == "gait" and abs(stride - 1) > 0.02 and is_upright:
        features = strides.restride(features, stride)
    if missing.aim != NONE and step.right_arm not in AIMED_ARMS:
        features = _aim(features, step, core)
    if missing.stance != NONE:
        features = _take_stance(library, features, step)
    posed = body.in_place(features)
    manner = MANNERS.get(missing.manner, Manner())
    has_idle_arms = action.free_arms == "both" and step.action != "guard" and shown.right_arm == shown.left_arm == NONE
    if missing.manner != NONE:
        pose_in_manner(posed, manner, has_idle_arms, library.random)
    usual = USUAL_SHAPES.get(step.action, (None, None))
    for hand, shape in enumerate(usual):
        shape = manner.hands if has_idle_arms and manner.hands != NONE else shape
        if shape is not None and (shown.left_arm, shown.right_arm)[hand] == NONE:
            shape_hand(posed.hands, hand, shape)
    times = phase + np.arange(len(features)) / body.FPS * {NONE: 1, "slow": 0.7, "fast": 1.35}[step.pace]
    arms = (missing.left_arm, missing.right_arm)
    gaze = missing.head
    if has_idle_arms and arms == (NONE, NONE):
        arms = manner.arms
        gaze = manner.gaze if step.head == NONE else gaze
    _lay_arms_and_head(library, posed, replace(step, left_arm=arms[0], right_arm=arms[1], head=gaze), times)
    for hand, shape in enumerate((step.left_hand, step.right_hand)):
        if shape != NONE:
            shape_hand(posed.hands, hand, shape)
    return body.with_pose(features, posed)


def _redirect(features: Array, shown: Step, step: Step) -> Array:
    if step.direction not in COMPASS:
        return strides.on_the_spot(features)
    angle = np.radians(turn_between(shown.direction, step.direction))
    if ACTIONS[step.action].kind == "gait":
        return strides.redirect_gait(features, angle)
    return strides.restride(features, 0.9, angle, widen=0.02)


def _aim(features: Array, step: Step, core: tuple[float, float]) -> Array:
    if step.action == "jump":
        return aims.aim_jump(features, step.aim)
    if "kick" in step.action:
        return aims.aim_kick(features, step.aim)
    frames = len(features)
    share = body.ease(frames, core[0] - 12, core[0] + 2) * (1 - body.ease(frames, core[1], core[1] + 18))
    return aims.aim_arms(features, step.aim, share)


def _take_stance(library: Library, features: Array, step: Step) -> Array:
    if step.stance == "crouched" and step.action != "idle":
        return strides.crouch(features, library.random.uniform(0.27, 0.33))
    hold = library.pick(_HOLDS[step.stance])
    settled = library.maybe_mirror(hold.features[min(hold.core[1] + 30, len(hold.features) - 20) :])
    held = body.retime(settled, np.linspace(0, min(len(settled) - 1, len(features)), len(features)))
    held[:, body.TRAJECTORY] = 0
    return held if step.action == "idle" else aims.on_stance(features, held)


def gesture_of(name: str, hand: int) -> Gesture:
    if name in ("point_left", "point_right"):
        name = "point_out" if (name == "point_left") == (hand == 0) else "point_across"
    return BOTH_ARMS[name][hand] if name in BOTH_ARMS else ONE_ARM[name]


def _lay_arms_and_head(library: Library, posed: Motion, step: Step, times: Array) -> None:
    names = (step.left_arm, step.right_arm)
    recorded = library.gestures.get(names, []) if step.right_arm in IRREGULAR else []
    gestures = {hand: gesture_of(name, hand) for hand, name in enumerate(names) if name != NONE and not recorded}
    aim = aims.AIM_TURNS[step.aim if step.right_arm in AIMED_ARMS else NONE]
    if recorded:
        segment = library.one_of(recorded)
        acted = segment.features[slice(*segment.core)]
        acted = joins.loop(acted, len(times) + 1, False) if len(acted) <= len(times) else acted
        first = library.random.integers(len(acted) - len(times))
        layers.splice_arms(posed, body.in_place(acted[first : first + len(times)]), step.action == "idle")
    elif gestures:
        hand = max(gestures)
        leading = gestures[hand]
        if names[0] == names[1] and names[0] not in BOTH_ARMS and "point" not in names[0]:
            leading = replace(leading, trunk=(leading.trunk[0], 0, 0), head=(leading.head[0], 0, 0))
        if step.head != NONE:
            leading = replace(leading, head=(0, 0, 0))
        layers.answer_with_trunk(posed, hand, leading, times, aim)
    if step.head != NONE:
        layers.lay_head(posed, step.head, times)
    for hand, gesture in gestures.items():
        layers.lay_arm(posed, hand, gesture, times, aim, library.random)
