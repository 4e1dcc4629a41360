"""Which step each authored move shows, and its segments."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from .. import body, joins, limbs
from ..body import Array
from ..labels.edits import at_rate
from ..labels.finish import lengthen
from ..labels.rules import step_of
from ..library import Segment, is_ongoing, is_plain
from ..vocabulary import COMPASS, NONE, Step
from . import cycles, derived, moves
from .keys import Keys, animate

PERFORMANCES = 6
LONGEST_RISE_FRAMES = 72
WAYS = ("forward", "left", "back")  # The mirror image gives the right.

KEYED: list[tuple[Step, Keys]] = [
    (step_of("kneel"), moves.KNEEL),
    (step_of("spin"), moves.SPIN),
    (step_of("sweep_kick"), moves.SWEEP_KICK),
    (step_of("kip_up"), moves.KIP_UP),
    (step_of("roll", direction="back"), moves.BACK_ROLL),
    (step_of("roll", direction="left"), moves.SIDE_ROLL),
    (step_of("vault"), moves.VAULT),
    (step_of("hang"), cycles.HANG),
    (step_of("chop"), moves.CHOP),
    (step_of("climb_ladder"), cycles.LADDER),
    (step_of("robot"), cycles.ROBOT),
    (step_of("pant"), cycles.PANT),
    (step_of("fall", direction="forward"), moves.FALL_FORWARD),
    (step_of("fall", direction="left"), moves.FALL_LEFT),
    (step_of("die", direction="left"), moves.FALL_LEFT),
    *[(step_of("step", direction=way), moves.step(COMPASS[way])) for way in WAYS],
    *[(step_of("dash", direction=way), moves.bound(COMPASS[way], 1.8)) for way in WAYS],
    *[(step_of("dodge", direction=way), moves.bound(COMPASS[way], 0.8)) for way in WAYS[1:]],
    *[(step_of("flinch", direction=way), moves.hit(COMPASS[way], NONE)) for way in WAYS],
    *[(step_of("flinch", direction="back", aim=aim), moves.hit(COMPASS["back"], aim)) for aim in ("high", "low")],
]
# Each is made from a recording of the second action.
DERIVED: list[tuple[str, str, Callable[[Array, np.random.Generator], Array]]] = [
    ("rest_hand", "idle", derived.rest_hand),
    ("draw_weapon", "idle", derived.draw_weapon),
    ("holster", "idle", derived.holster),
    ("lean_seated", "sit", derived.lean_seated),
    ("roll_over", "lie_down", derived.roll_over),
]


def make(recorded: Sequence[Segment], random: np.random.Generator) -> Iterator[Segment]:
    def any_plain(action: str) -> Array:
        own = [segment for segment in recorded if segment.step.action == action and is_plain(segment.step)]
        return own[random.integers(len(own))].features

    def segment(step: Step, features: Array) -> Segment:
        start = 0 if is_ongoing(step.action) else 5
        return lengthen(Segment(step, features, (start, len(features) * 4 // 5), "authored"), random)

    for _ in range(PERFORMANCES):
        for step, keys in KEYED:
            motion = animate(keys, random)
            features = body.encode(motion, None if step.action == "spin" else np.zeros(len(motion.hips)))
            yield segment(step, _out_of(any_plain("jog"), features) if step.action == "vault" else features)
        for action, source, derive in DERIVED:
            yield segment(step_of(action), derive(any_plain(source), random))
    walks = [it.features for it in recorded if it.step == step_of("walk") and it.core[0] == 0]
    straight = [walk for walk in walks if abs(walk[:, 2]).mean() < 0.15]
    for index in random.choice(len(straight), 2 * PERFORMANCES, replace=False):
        features = derived.sneak(straight[index], random)
        yield Segment(step_of("sneak"), features, (0, len(features)), "authored")
    yield from stabs(recorded)


def stabs(recorded: Sequence[Segment]) -> Iterator[Segment]:
    """The corpus's one stab is a leap of two metres. A straight punch has a thrust's turn of the hips and its reach."""
    for punch in recorded:
        if punch.step == step_of("punch"):
            yield Segment(step_of("stab"), derived.stab(punch.features), punch.core, punch.source)


def end_slides_crouching(recorded: Sequence[Segment]) -> None:
    """A recorded slide is cut while it is still on the floor."""
    crouches = [segment for segment in recorded if segment.step == step_of("crouch")]
    for slide, crouch in zip((it for it in recorded if it.step.action == "slide"), crouches, strict=False):
        joined = joins.join(slide.features[: slide.core[1]], crouch.features[crouch.core[1] :])
        # The blend swings the leading leg through the floor, so its foot is drawn back along it instead.
        posed = body.in_place(joined)
        ankles = posed.positions()[:, body.FEET]
        ankles[..., 1] -= posed.soles()[..., 1].min(2).clip(max=0)
        limbs.reach_ankles(posed, ankles)
        slide.features = body.with_pose(joined, posed)
        slide.core = (slide.core[0], slide.core[1] + 20)


def end_rises_standing(recorded: Sequence[Segment]) -> None:
    """The recorded ways up from face down stop at a crouch."""
    stands = [segment.features[: segment.core[1] + 12] for segment in recorded if segment.step == step_of("stand_up")]
    for rise in (segment for segment in recorded if segment.step.action == "get_up"):
        if rise.features[-1, body.HIPS_HEIGHT_FEATURE] < 0.7:
            ending = joins.signature(rise.features[-2:])[1:]
            costs = [joins.distances(ending, joins.signature(stand[:-24]))[0] for stand in stands]
            stand, cost = min(zip(stands, costs, strict=True), key=lambda pair: pair[1].min())
            rise.features = joins.join(rise.features, stand[cost.argmin() :])
            rise.core = (rise.core[0], len(rise.features) - 10)
        hurried = at_rate(max(rise.core[1] / LONGEST_RISE_FRAMES, 1))(rise)
        rise.features, rise.core = hurried.features, hurried.core


def _out_of(gait: Array, move: Array) -> Array:
    """`move`, after the half second of `gait` that leads into it best."""
    end = 60 + int(joins.distances(joins.signature(gait[60:120]), joins.signature(move[:2])[:1]).argmin())
    return joins.join(gait[end - 15 : end + 1], move)
