"""The labelled segments, and random choices among them."""

import pickle
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from . import body, joins
from .body import Array
from .vocabulary import ACTIONS, NONE, Step

T = TypeVar("T")

LONGEST_WINDOW = 160
CONTEXT_FRAMES = 8
SEGMENT_FRAMES = 240
STRIKES = (
    "punch", "hook", "uppercut", "block", "kick", "round_kick", "side_kick", "spin_kick", "sweep_kick", "jump_kick",
    "slash", "chop", "stab", "spin_slash", "sword_combo", "parry", "shield_bash",
)  # fmt: skip
_RARE = (
    "moonwalk ape flap yoga twist swing_arms salsa ballet chicken_dance robot golf bat dribble shoot_basket curtsey "
    "sweep dig wipe saw stir type drum violin drive meditate dizzy"
)
# How often an action is drawn, where that is not 1. Every gesture is `idle` with an arm or the head.
_WEIGHTS = {
    "idle": 26, "walk": 24, "run": 9, "jog": 7, "other": 4, "jump": 4.5, "sit": 3.5, "dash": 3.5, "step": 3, "sneak": 3,
    "punch": 3.5, "crouch": 2.5, "slash": 3, "kick": 2.5, "guard": 2.5, "get_up": 2.5, "stand_up": 2, "roll": 3,
    "march": 2, "limp": 2, "sprint": 2, "turn": 2, "turn_around": 2, "spin": 2, "chop": 2.5, "flinch": 2, "fall": 2,
    "die": 2, "pick_up": 2.5, "kneel": 2, "sweep_kick": 2.5, "backflip": 2, "slide": 2.5, "kip_up": 2.5, "vault": 2,
    "reach": 2, "stop": 2, "throw": 2, "dance": 2, "lean_seated": 1.5, "stab": 1.5, "spin_slash": 1.5, "dodge": 1.5,
    "round_kick": 1.5, "tiptoe": 1.5, "stagger": 1.5, "hop": 1.5, "skip": 1.5, "sword_combo": 1.5, "lie_down": 1.5,
    "hook": 2, "uppercut": 2, "handstand": 1.5, "cartwheel": 1.5, "lunge": 1.5, "bow": 1.5, "squat": 1.5,
} | dict.fromkeys(_RARE.split(), 0.5)  # fmt: skip


@dataclass
class Segment:
    step: Step
    features: Array  # sided actions are stored on the right
    core: tuple[int, int]  # the frames that a window must hold
    source: str

    def mirrored(self) -> "Segment":
        return replace(self, step=self.step.mirrored(), features=body.mirror(self.features))


def load_segments(work: Path) -> list[Segment]:
    segments: list[Segment] = pickle.loads((work / "segments.pickle").read_bytes())
    return segments


def is_ongoing(action: str) -> bool:
    return ACTIONS[action].kind in ("gait", "ongoing")


class Library:
    """An event here is followed by enough of something else to fill any window."""

    def __init__(self, segments: list[Segment], seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.by_action: dict[str, list[Segment]] = defaultdict(list)
        self.gestures: dict[tuple[str, str], list[Segment]] = defaultdict(list)
        for segment in segments:
            step = segment.step
            is_gesture = step.action == "idle" and (step.left_arm, step.right_arm) != (NONE, NONE)
            if is_gesture and step.stance == NONE:
                self.gestures[step.left_arm, step.right_arm].append(segment)
            elif not is_gesture:
                self.by_action[step.action].append(segment)
        self.actions = sorted(self.by_action)
        weights = np.array([_WEIGHTS.get(action, 1) for action in self.actions])
        self._shares_so_far = np.cumsum(weights / weights.sum())
        self._plain = {
            action: [segment for segment in own if is_plain(segment.step)] or own
            for action, own in self.by_action.items()
        }
        self._lengthen()

    def chance(self, probability: float) -> bool:
        return bool(self.random.random() < probability)

    def any_action(self) -> str:
        return self.actions[int(np.searchsorted(self._shares_so_far[:-1], self.random.random()))]

    def one_of(self, choices: Sequence[T]) -> T:
        return choices[int(self.random.integers(len(choices)))]

    def pick(self, *actions: str) -> Segment:
        """One of these actions, with no manner, stance or layer if there is such a take."""
        return self.one_of(self._plain[self.one_of([action for action in actions if action in self._plain])])

    def maybe_mirror(self, features: Array) -> Array:
        return body.mirror(features) if self.chance(0.5) else features

    def _lengthen(self) -> None:
        aftermaths = [self.pick(action) for action in ("idle", "guard", "walk", "jog", "run") * 12]
        signatures = [joins.signature(segment.features[segment.core[0] :][:30]) for segment in aftermaths]
        openings = np.concatenate(signatures)
        is_guard = np.repeat([segment.step.action == "guard" for segment in aftermaths], 30)
        for action, own in self.by_action.items():
            for segment in own:
                features = segment.features
                if ACTIONS[action].kind == "event" and features[-1, body.HIPS_HEIGHT_FEATURE] > 0.7:
                    costs = joins.distances(joins.signature(features[-2:])[1:], openings)[0]
                    costs[is_guard & (action not in (*STRIKES, "dodge", "dash", "kip_up", "duck"))] = np.inf
                    chosen, frame = divmod(int((costs * self.random.uniform(1, 1.15, len(costs))).argmin()), 30)
                    features = joins.join(features, aftermaths[chosen].features[aftermaths[chosen].core[0] + frame :])
                if not is_ongoing(action):
                    missing = max(SEGMENT_FRAMES - len(features), 0) + 12
                    segment.features = joins.join(features, joins.still(features[-1], missing))[:SEGMENT_FRAMES]


def is_plain(step: Step) -> bool:
    usual = (NONE, *ACTIONS[step.action].directions[:1])
    return step.direction in usual and step == Step(step.action, step.side, direction=step.direction)
