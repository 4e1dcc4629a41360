"""A rule labels the frames where a take's description and a kinematic test agree."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import binary_closing

from .. import body
from ..body import Array
from ..library import Segment
from ..signals import Signals
from ..vocabulary import ACTIONS, Step

Test = Callable[[Signals], Array]
Edit = Callable[[Segment], Segment]

MOCAP = r"^(cmu|accad|rocketbox|o3de|100style)"
# Takes that rest on something other than the floor, or only calibrate the cameras.
UNUSABLE = (
    r"playground|uneven|ladder|stairs|ledge|slope|climb|steps$|high stool|ropes|ball walk|ball mount|beam|platform"
    r"|motorcycle|calibration|t-?pose|lost marker|/(107|108|125|126|134)_|o3de/jumps"
)
# Cleaning takes the ground's rise out of a take, so these are learned as seen from the ground beneath them.
ON_STEPS = {"step_up", "climb_stairs"}
GLITCH_METRES = 0.16


def step_of(action: str, arms: str | None = None, **slots: str) -> Step:
    """A step with what its action does unasked written out. `arms` fills both arm slots."""
    known = ACTIONS[action]
    unasked = {"side": "right"} if known.sided else {}
    unasked |= {"direction": known.directions[0]} if known.directions else {}
    unasked |= {"left_arm": arms, "right_arm": arms} if arms else {}
    return Step(action, **(unasked | slots))


@dataclass(frozen=True)
class Rule:
    """A step that has a side is tested on the right, in each take and in its mirror image."""

    step: Step
    takes: str  # a pattern searched for in "id description"
    test: Test
    margins: tuple[int, int]  # frames kept before and after those that pass
    shortest: int
    edits: Sequence[Edit]
    limit: int  # the most segments to keep
    is_left: bool | None = None  # the side that the take's name gives, where `test` cannot tell

    def reads(self, text: str) -> bool:
        return bool(re.search(self.takes, text, re.IGNORECASE))


def ongoing(
    action: str,
    takes: str,
    test: Test,
    shortest: int = 40,
    edits: Sequence[Edit] = (),
    limit: int = 50,
    **slots: str,
) -> Rule:
    return Rule(step_of(action, **slots), takes, test, (0, 0), shortest, edits, limit)


def event(
    action: str,
    takes: str,
    test: Test,
    margins: tuple[int, int],
    shortest: int = 2,
    edits: Sequence[Edit] = (),
    limit: int = 50,
    **slots: str,
) -> Rule:
    return Rule(step_of(action, **slots), takes, test, margins, shortest, edits, limit)


def always(s: Signals) -> Array:
    return s.always


def find(rules: Sequence[Rule], take_id: str, description: str, features: Array) -> Iterator[tuple[Rule, Segment]]:
    text = f"{take_id} {description}"
    is_off_floor = re.search(UNUSABLE, text, re.IGNORECASE)
    wanted = [rule for rule in rules if rule.reads(text) and (not is_off_floor or rule.step.action in ON_STEPS)]
    if not wanted:
        return
    versions = [features]
    if any(rule.is_left or rule.step != rule.step.mirrored() for rule in wanted):
        versions.append(body.mirror(features))
    signals = [Signals(version) for version in versions]
    glitches = np.linalg.norm(np.diff(signals[0].points, 2, axis=0), axis=-1).max(1) > GLITCH_METRES
    for rule in wanted:
        is_sided = rule.step != rule.step.mirrored()
        for image in range(1 + is_sided) if rule.is_left is None else [int(rule.is_left)]:
            version, signal = versions[image], signals[image]
            for start, end in _runs(rule, rule.test(signal)):
                first = max(start - rule.margins[0], 0)
                last = min(end + rule.margins[1], len(features))
                is_athletic = np.ptp(signal.hips[first:last]) > 0.6
                if not take_id.startswith("cmu") or glitches[first:last].sum() <= (10 if is_athletic else 3):
                    yield rule, Segment(rule.step, version[first:last], (start - first, end - first), take_id)


def edited(segment: Segment, edits: Sequence[Edit]) -> Segment:
    for edit in edits:
        segment = edit(replace(segment))
    return segment


def _runs(rule: Rule, passes: Array) -> Iterator[tuple[int, int]]:
    bridged = passes | binary_closing(passes, np.ones(5 if any(rule.margins) else 7, bool))
    edges = np.flatnonzero(np.diff(bridged.astype(int), prepend=0, append=0)).reshape(-1, 2)
    return ((start, end) for start, end in edges.tolist() if end - start >= rule.shortest)
