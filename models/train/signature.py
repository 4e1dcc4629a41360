"""What marks each action out in the recorded motion. `models/builtin/review/` measures a sample the same way."""

import numpy as np

from . import body
from .body import Array
from .library import Segment, is_ongoing
from .vocabulary import ACTIONS

# Below these, a measure says nothing of an action. Metres, seconds and radians.
NOTABLE = {
    "hand_speed": 1.8, "foot_speed": 2.5, "energy": 0.35, "hand_travel": 0.4, "foot_lift": 0.22, "knee_lift": 0.16,
    "flight": 0.1, "sink": 0.14, "lean": 0.55,
}  # fmt: skip
WINDOW_FRAMES = 75
MARGIN_FRAMES = 10
# A sample must show this share of what all but the weakest takes do. A long take has lulls, so more of those are weak.
SHARE = 0.72
WEAK_EVENTS, WEAK_STRETCHES = 25, 55
# The others are by the way, as the arms are in a kick.
TELLING_MEASURES = 2


def measures(features: Array) -> dict[str, float]:
    points = body.in_place(features).positions()
    hips = points[:, body.HIPS]
    speeds = np.linalg.norm(np.diff(points - hips[:, None], axis=0), axis=-1) * body.FPS
    arms = points[:, body.HANDS] - points[:, body.SHOULDERS]
    ankles = points[:, body.FEET, 1] - 0.08
    trunk = body.unit(points[:, body.NECK] - hips)
    found = {
        "hand_speed": speeds[:, body.HANDS].max(),
        "foot_speed": speeds[:, body.FEET].max(),
        "energy": speeds[:, [*body.HANDS, *body.FEET, body.HEAD]].mean(),
        "hand_travel": np.linalg.norm(arms - (0, -0.54, 0), axis=-1).max(),
        "foot_lift": ankles.max(),
        "knee_lift": (points[:, body.KNEES, 1] - hips[:, 1:2]).max(0).min() + body.THIGH,
        "flight": ankles.min(1).max(),
        "sink": body.HIPS_HEIGHT - hips[:, 1].min(),
        "lean": np.arccos(trunk[:, 1].min()),
    }
    return {name: float(value) for name, value in found.items()}


def signature(action: str, segments: list[Segment]) -> dict[str, float]:
    """The least that a sample must show, of the measures that are most notable in these segments."""

    def stretch(segment: Segment) -> Array:
        first, end = segment.core
        if is_ongoing(action):
            return segment.features[first : min(end, first + WINDOW_FRAMES)]
        return segment.features[max(first - MARGIN_FRAMES, 0) : end + MARGIN_FRAMES]

    found = [measures(stretch(segment)) for segment in segments]
    weak = WEAK_STRETCHES if ACTIONS[action].kind == "ongoing" else WEAK_EVENTS
    least = {name: float(np.percentile([it[name] for it in found], weak)) for name in NOTABLE}
    if not is_ongoing(action):
        # A mean says little of an event, which may be followed by any length of rest.
        del least["energy"]
    telling = sorted(least, key=lambda name: NOTABLE[name] / max(least[name], 1e-6))[:TELLING_MEASURES]
    return {name: round(SHARE * least[name], 3) for name in telling if least[name] > NOTABLE[name]}
