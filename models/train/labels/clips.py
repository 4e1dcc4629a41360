"""Game clips that are one action from end to end."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from .. import body, joins, limbs
from ..body import Array
from ..library import Segment
from ..vocabulary import Step
from .edits import in_the_air, mirror, retimed, skid
from .rules import Edit, edited, step_of

# Games strike within two or three frames. These are about what an athlete can do.
FASTEST_RADIANS_A_FRAME = 0.5
FASTEST_HIPS_METRES_A_FRAME = 0.16
TEMPOS = (0.72, 0.84, 0.95)


@dataclass(frozen=True)
class Clip:
    step: Step
    takes: Sequence[str]  # played one after another
    edits: Sequence[Edit] = ()


def _clips(action: str, pack: str, names: str, edits: Sequence[Edit] = (), **slots: str) -> list[Clip]:
    """One clip a word of `names`, in which `+` joins takes."""
    step = step_of(action, **slots)
    return [Clip(step, [pack + part for part in name.split("+")], edits) for name in names.split()]


MELEE, SHOOTER = "prisbrey/melee_", "prisbrey/shooter_"
CLIPS = [
    *_clips("slash", "quaternius2/Sword_Regular_", "A+A_Rec"),
    *_clips("slash", "quaternius/", "Sword_Attack_RM"),
    *_clips("slash", MELEE + "root-", "Slash1 Slash2"),
    *_clips("sword_combo", "quaternius2/Sword_Regular_", "Combo A+B+B_Rec"),
    *_clips("spin_slash", "quaternius2/Sword_Regular_", "C"),
    *_clips("spin_slash", MELEE + "root-", "HeavySpin"),
    *_clips("parry", "quaternius2/", "Sword_Block"),
    *_clips("shield_bash", MELEE + "root-", "ShieldBash", [mirror]),
    *_clips("throw", "quaternius2/", "OverhandThrow"),
    *_clips("throw", "mesh2motion/", "Throw_Object"),
    *_clips("cast", "quaternius/Spell_Simple_", "Enter+Shoot+Shoot+Exit"),
    *_clips("flinch", "quaternius2/", "Idle_Shield_Break"),
    *_clips("die", "quaternius/", "Death01"),
    *_clips("die", "quaternius_modular/", "Death"),
    *_clips("die", "prisbrey/", "melee_Die1 shooter_root-die2", direction="forward"),
    *_clips("get_up", "quaternius2/", "LayToIdle"),
    *_clips("land", "quaternius/", "Jump_Land"),
    *_clips("airborne", "", "quaternius/Jump_Loop stride/Jump_Loop", [in_the_air]),
    *_clips("slide", "quaternius2/Slide", "_Start++_Exit", [skid]),
    *_clips("roll", "quaternius/", "Roll_RM"),
    *_clips("sit", "quaternius/", "Sitting_Enter"),
    *_clips("stand_up", "quaternius/", "Sitting_Exit"),
]


def cut(takes: Mapping[str, Array]) -> Iterator[Segment]:
    for clip in CLIPS:
        # A pack's figure faces +Z whatever its trunk does.
        parts = [_facing_first_gaze(takes[take]) for take in clip.takes]
        features = reduce(joins.join, parts)
        whole = Segment(clip.step, features, (len(features) // 8, len(features) * 3 // 4), clip.takes[0])
        for tempo in TEMPOS:
            yield edited(retimed(whole, _human_times(features, tempo)), clip.edits)


def _facing_first_gaze(features: Array) -> Array:
    motion = body.decode(features)
    x, _, z = np.cross(motion.rotations[[0, -1], body.HEAD, :, 0].sum(0), [0, 1, 0])
    return body.encode(motion, np.full(len(features), np.arctan2(x, z)))


def _human_times(features: Array, tempo: float) -> Array:
    """Times that play a clip at `tempo`, and slower still wherever it is faster than a body."""
    motion = body.decode(features)
    turning = limbs.turn_speeds(motion.rotations).max(1) / FASTEST_RADIANS_A_FRAME
    moving = np.linalg.norm(np.diff(motion.hips, axis=0), axis=-1) / FASTEST_HIPS_METRES_A_FRAME
    durations = body.smooth(np.maximum(np.maximum(turning, moving), 1 / tempo), 1)
    clock = np.concatenate([[0], np.cumsum(durations)])
    return np.asarray(np.interp(np.arange(clock[-1]), clock, np.arange(len(clock))))
