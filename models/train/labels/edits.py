"""Changes that make a recorded segment show just what its label says."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from .. import body, joins
from ..body import Array
from ..library import Segment
from ..signals import RIGHT
from ..vocabulary import COMPASS
from .rules import Edit, step_of

LONGEST_EVENT_FRAMES = 54


def mirror(segment: Segment) -> Segment:
    return replace(segment, features=body.mirror(segment.features))


def reverse_as(action: str, **slots: str) -> Edit:
    """The corpus has few takes of some actions, so their opposites are also played backwards."""

    def edit(segment: Segment) -> Segment:
        frames = len(segment.features)
        core = (frames - segment.core[1], frames - segment.core[0])
        return Segment(step_of(action, **slots), joins.reverse(segment.features), core, segment.source)

    return edit


def retimed(segment: Segment, times: Array) -> Segment:
    start, end = np.searchsorted(times, segment.core).tolist()
    return replace(segment, features=body.retime(segment.features, times), core=(start, end))


def at_rate(rate: float) -> Edit:
    return lambda segment: retimed(segment, np.arange(0, len(segment.features) - 1, rate))


def hurry(segment: Segment) -> Segment:
    """Performers take their time, and a beat is shorter than that."""
    return at_rate(float(np.clip((segment.core[1] - segment.core[0]) / LONGEST_EVENT_FRAMES, 1, 2.4)))(segment)


def straighten(segment: Segment) -> Segment:
    """Unless a prompt asks for a curve, it means straight on, and exactly the way that it names."""
    features = segment.features.copy()
    if segment.step.direction in COMPASS:
        sideways, forward = gaussian_filter1d(features[:, :2], 20, axis=0).T
        error = np.angle((forward + 1j * sideways) * np.exp(-1j * np.radians(COMPASS[segment.step.direction])))
        features = body.encode(body.decode(features), _facing(features) + error.clip(-0.4, 0.4))
    drifts = [2] if segment.step.direction in COMPASS else [0, 1, 2]
    features[:, drifts] -= gaussian_filter1d(features[:, drifts], 20, axis=0)
    return replace(segment, features=features)


def limp_on_right(segment: Segment) -> Segment:
    """The bad leg is the one that lifts less. Limps on both sides would average to a walk."""
    left, right = body.in_place(segment.features).positions()[:, body.FEET, 1].std(0)
    return mirror(segment) if left < right else segment


def exact_turn(radians: float) -> Edit:
    """Performers overshoot, or fall short."""

    def edit(segment: Segment) -> Segment:
        features = segment.features.copy()
        features[:, 2] *= min(radians * body.FPS / abs(features[1:, 2].sum()), 1.4)
        return replace(segment, features=features)

    return edit


def _facing(features: Array) -> Array:
    return np.asarray((np.cumsum(features[:, 2]) - features[0, 2]) / body.FPS)


def _faces(direction: Callable[[body.Motion, slice], Array]) -> Edit:
    def edit(segment: Segment) -> Segment:
        motion = body.decode(segment.features)
        x, _, z = direction(motion, slice(*segment.core))
        return replace(segment, features=body.encode(motion, np.full(len(motion.hips), np.arctan2(x, z))))

    return edit


def _gaze(motion: body.Motion, _core: slice) -> Array:
    return np.asarray(np.median(motion.rotations[:, body.HEAD, :, 2], 0))


def _strike(motion: body.Motion, core: slice) -> Array:
    limbs = (motion.positions()[core, [body.HANDS[RIGHT], body.FEET[RIGHT]]] - motion.hips[core, None]).reshape(-1, 3)
    return np.asarray(limbs[np.hypot(limbs[:, 0], limbs[:, 2]).argmax()])


# A fighter's trunk is turned away from the opponent, and a tumbler's points nowhere. These hold the root still.
face_target = _faces(_gaze)
face_strike = _faces(_strike)
keep_facing = _faces(lambda motion, _: np.cross(motion.rotations[:8, body.HIPS, :, 0].mean(0), [0, 1, 0]))


def _apex(segment: Segment) -> int:
    return segment.core[0] + int(segment.features[slice(*segment.core), body.HIPS_HEIGHT_FEATURE].argmax())


def until_apex(segment: Segment) -> Segment:
    apex = _apex(segment)
    return replace(segment, features=segment.features[:apex], core=(max(segment.core[0] - 8, 0), apex))


def from_apex(segment: Segment) -> Segment:
    apex = _apex(segment)
    return replace(segment, features=segment.features[apex:], core=(0, segment.core[1] - apex + 12))


def in_the_air(segment: Segment) -> Segment:
    """A game's figure falls on the spot, with its feet at the floor's height."""
    features = segment.features.copy()
    features[:, body.HIPS_HEIGHT_FEATURE] += 1.3 - features[:, body.HIPS_HEIGHT_FEATURE].mean()
    features[:, body.CONTACTS] = 0
    return replace(segment, features=features)


def skid(segment: Segment) -> Segment:
    """A game's slide is on the spot and ends in a run. This one slows under friction, and stays down."""
    is_low = segment.features[:, body.HIPS_HEIGHT_FEATURE] < 0.4
    frames = min(int(np.flatnonzero(is_low)[-1]), int(is_low.argmax()) + 22)
    features = segment.features[:frames].copy()
    features[:, body.TRAJECTORY] = np.outer(np.linspace(1, 0, frames), [0, 4.2, 0])
    features[:, body.CONTACTS] = 0
    return replace(segment, features=features, core=(2, frames - 6))
