"""The values that the model is given in a training window: poses, the trajectory, and where limbs must be."""

from dataclasses import replace

import numpy as np

from . import body, joins, limbs
from .augment import strides
from .body import Array
from .lead_ins import lies
from .library import CONTEXT_FRAMES, Library, is_ongoing
from .vocabulary import ACTIONS, NONE, Step

# The columns of a window's masks.
GIVEN_TRAJECTORY, GIVEN_POSE, GIVEN_REACHES, MASKS = 0, 1, slice(2, 7), 7
# A path sets the speed and the turns, whichever of these the prompt names.
GAITS = ("walk", "walk", "walk", "jog", "run", "sprint")
SPINS = ("turn", "turn_around", "spin")
STEERED = (*GAITS, *SPINS, "stop", "step", "dash", "pivot")
# These show what a body does when a limb must go high or low, though the prompt only says to stand or to reach.
STOOPING = ("pick_up", "bend_over", "squat", "lunge", "balance", "reach")


def direct(
    library: Library, features: Array, step: Step, continues: bool, is_steered: bool
) -> tuple[Array, Array, Step]:
    """The window as directed, its masks, and the step that its prompt should name."""
    random, frames, name = library.random, len(features), step.action
    is_free_handed = ACTIONS[name].free_arms == "both" and step.left_arm == step.right_arm == NONE
    given = np.zeros((frames, MASKS), np.float32)
    given[:CONTEXT_FRAMES, : GIVEN_REACHES.start] = continues
    if continues:
        features = _face_as_trunk(features)
    if library.chance(0.11):
        given[-CONTEXT_FRAMES - random.integers(4) :, : GIVEN_REACHES.start] = 1
        if frames >= 56 and library.chance(0.5):
            features = _lead_out(library, features)
        features = joins.reverse(_face_as_trunk(joins.reverse(features)))
    if library.chance(0.09):
        given[random.integers(frames, size=random.integers(1, 4)), GIVEN_POSE] = 1
    if library.chance(0.5 if name in STOOPING else 0.2 if is_free_handed else 0.08):
        features = _reach(library, features, given, is_free_handed, name in STOOPING)
        if name in STOOPING and library.chance(0.6):
            step = replace(step, action=library.one_of(("idle", "idle", "reach", "rest_hand")), direction=NONE)
    if is_steered or library.chance(0.65 if given[CONTEXT_FRAMES:].any() else 0.15):
        given[:, GIVEN_TRAJECTORY] = 1
        if is_ongoing(name) and np.hypot(features[:, 0], features[:, 1]).mean() > 0.3 and library.chance(0.5):
            features = _curve(library, features)
        if name in SPINS and library.chance(0.3):
            step = replace(step, action=library.one_of(SPINS))
        elif name in (*STEERED, "idle") and name not in GAITS[:1] and library.chance(0.12 if name == "idle" else 0.25):
            is_gait = name in GAITS
            step = replace(step, action=library.one_of(GAITS), side=NONE, direction=step.direction if is_gait else NONE)
        elif name == "other" and _walks_about(features):
            step = Step(library.one_of(GAITS))
    return features, given, step


def _face_as_trunk(features: Array) -> Array:
    """The product takes a neighbour's facing from its trunk. So a fighter's root starts there, and then turns."""
    posed = body.in_place(features)
    twist = body.heading(posed.rotations[:CONTEXT_FRAMES]).mean()
    if abs(twist) < 0.12:
        return features
    angles = twist * (1 - body.ease(len(features), CONTEXT_FRAMES - 1, CONTEXT_FRAMES + 16))
    back = body.yaw(-angles)
    posed.rotations = back[:, None] @ posed.rotations
    posed.hips = np.einsum("tij,tj->ti", back, posed.hips)
    turned = body.with_pose(features, posed)
    turned[:, :2] = np.einsum("tij,tj->ti", back[:, ::2, ::2], features[:, :2])
    turned[1:, 2] += np.diff(angles) * body.FPS
    return turned


def _walks_about(features: Array) -> bool:
    trunk_upright = features[:, body.columns([body.CHEST])[4]]
    hands = body.reaches(features[::4])[:, :2, 1]
    is_upright = features[:, body.HIPS_HEIGHT_FEATURE].min() > 0.84 and trunk_upright.min() > 0.9
    return bool(is_upright and hands.max() < 1.1 and features[:, 1].mean() > 0.25)


def _lead_out(library: Library, features: Array) -> Array:
    """Ends in the opening of another action, as a bridge must."""
    kept = features[: -int(library.random.integers(22, 38))]
    missing = len(features) - len(kept) + 1
    openings = [library.maybe_mirror(library.pick(library.any_action()).features[:missing]) for _ in range(3)]
    ending = joins.signature(kept[-2:])[1]
    opening = min(openings, key=lambda it: float(np.linalg.norm(joins.signature(it[:2])[0] - ending)))
    return joins.join(kept, opening) if lies(opening[0]) == lies(kept[-1]) and len(opening) == missing else features


def _curve(library: Library, features: Array) -> Array:
    """Most gaits were only recorded in a straight line."""
    knots = library.random.normal(0, 0.6, 4)
    turning = np.zeros(len(features), np.float32)
    turning[CONTEXT_FRAMES:] = np.interp(np.linspace(0, 4, len(features) - CONTEXT_FRAMES), range(5), [0, *knots])
    curved = features.copy()
    curved[:, 2] += turning
    inwards = turning[:, None] * body.smooth(features[:, 1::-1], 6) * [1, -1]
    return strides.plant(strides.lean_into(curved, inwards))


def _reach(library: Library, features: Array, given: Array, is_free_handed: bool, stoops: bool) -> Array:
    random, frames = library.random, len(features)
    reaches = given[:, GIVEN_REACHES]
    if is_free_handed and not stoops and library.chance(0.55):
        hand, start = int(random.integers(2)), int(random.integers(min(20, frames // 2), frames - 2))
        held = slice(start, start + int(random.integers(3, 90)))
        reaches[held, hand] = 1
        way = body.unit(random.normal([0.25 * body.OUTWARD[hand], -0.45, 0.55], [0.4, 0.5, 0.35]))
        return hold_hand(features, hand, held, way * random.uniform(0.3, 0.53))
    # The moments worth pinning are those at which a part is far from its usual place.
    oddness = np.linalg.norm(body.reaches(features) - body.USUAL_REACHES, axis=-1).astype(float) ** 2 + 0.01
    oddness[:, -1] *= 2
    oddness **= 2 if stoops else 1
    for index in random.choice(oddness.size, random.integers(1, 4), p=oddness.ravel() / oddness.sum()).tolist():
        frame, part = divmod(index, oddness.shape[1])
        reaches[max(frame - random.integers(12), 0) : frame + 1 + int(random.exponential(20)), part] = 1
    return features


def hold_hand(features: Array, hand: int, held: slice, target: Array) -> Array:
    """Takes a wrist to `target`, which is from the shoulder in the root's axes, and back again."""
    frames = len(features)
    share = body.ease(frames, max(held.start - 18, 7), held.start) * (1 - body.ease(frames, held.stop, held.stop + 20))
    posed = body.in_place(features)
    free = body.local_rotations(posed.rotations)
    shoulder = posed.positions()[:, body.SHOULDERS[hand]]
    limbs.reach_wrist(posed, hand, shoulder + target, np.array([0.6 * body.OUTWARD[hand], -0.7, -0.4]))
    arm = [body.COLLARS[hand], body.SHOULDERS[hand], body.ELBOWS[hand]]
    turns = body.turn_vectors(body.local_rotations(posed.rotations)[:, arm] @ free[:, arm].swapaxes(-1, -2))
    free[:, arm] = body.turn(share[:, None, None] * turns) @ free[:, arm]
    posed.rotations = body.world_rotations(free)
    return body.with_pose(features, posed)
