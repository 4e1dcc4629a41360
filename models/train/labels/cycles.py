"""Repeats the takes that are a single cycle, so that they clean and label like any other."""

import re
from dataclasses import replace

import numpy as np

from ..body import Array, Motion
from ..corpus import Take


def tile(take: Take) -> Take:
    """A cycle that was keyed in place gets the travel that its feet imply."""
    motion = take.motion
    period = len(motion.hips) - 1
    is_gait = re.search("walk|run", take.id, re.IGNORECASE) and "loop" in take.note.split("; ")
    if not is_gait or period > 120:
        return take
    travel = (motion.hips[-1] - motion.hips[0]) * [1, 0, 1]
    cycle, frame = np.divmod(np.arange(150), period)
    shift: Array = np.outer(cycle, travel)
    if implied := re.search(r"feet imply x (\S+) z (\S+)", take.note):
        shift = np.outer(np.arange(len(frame)) / 30, [float(implied[1]), 0, float(implied[2])])
    shift = shift.astype(np.float32)
    tiled = Motion(motion.hips[frame] + shift, motion.rotations[frame], motion.contacts[frame], motion.hands[frame])
    return replace(take, motion=tiled, ankles=take.ankles[frame] + shift[:, None])
