"""Draws training windows: a step, what led into it, and the values that the model is given."""

from dataclasses import dataclass, replace

import numpy as np

from . import body, joins, limbs
from .augment import strides
from .augment.arm_poses import BEGUN
from .augment.casting import cast, draw_step
from .augment.perform import missing_from, perform, tempo_and_stride
from .body import Array
from .directions import STEERED, direct
from .lead_ins import LYING_HIPS, RISING, LeadIns, lies, stands
from .library import CONTEXT_FRAMES, Library, Segment, is_ongoing
from .vocabulary import ACTIONS, NONE, Step
from .withheld import is_withheld

# Once done, there is nothing to do again.
ARRIVING = (*RISING, "stop")
# These mean the same once the first frames show where the body is.
SYNONYMS = {"stand_up": RISING, "get_up": RISING, "roll_over": ("roll_over", "roll_over", "roll")}


@dataclass
class Window:
    features: Array
    given: Array  # [frames, directions.MASKS]
    step: Step


class WindowSampler:
    def __init__(self, segments: list[Segment], seed: int) -> None:
        self.library = Library(segments, seed)
        self.random = self.library.random
        self.lead_ins = LeadIns(self.library)

    def draw(self, frames: int) -> Window:
        library = self.library
        while True:
            action = library.any_action()
            # A second chance, so that long actions are not crowded out by short ones.
            for _ in range(4):
                recorded = library.one_of(library.by_action[action])
                step = recorded.step if library.chance(0.1) else draw_step(library, action)
                segment = None if is_withheld(step) else cast(library, step)
                window = None if segment is None else self.make(segment, step, frames, library.chance(0.55))
                if window is not None and not _snaps(window.features):
                    self.lead_ins.endings.append(window.features[-CONTEXT_FRAMES:])
                    return window

    def make(self, segment: Segment, step: Step, frames: int, continues: bool) -> Window | None:
        """`continues` is whether the window opens on the end of another beat."""
        name, chance = step.action, self.library.chance
        action = ACTIONS[name]
        tempo, stride = tempo_and_stride(missing_from(segment.step, step))
        is_steered = (name in STEERED and chance(0.45)) or (action.kind == "gait" and chance(0.2))
        if is_steered and action.kind == "gait":
            urge = self.random.uniform(-1, 0.55) * (1 if name == "walk" else 0.6)
            tempo, stride = tempo * (1 + (0.35 if name == "walk" else 0.15) * urge), stride * (1 + 0.42 * urge)
        is_over = continues and (action.kind == "pose" or name in ARRIVING) and chance(0.12)
        is_led = continues and not is_over and name != "other" and chance(0.62 if is_ongoing(name) else 0.85)
        is_start = is_led and is_ongoing(name) and segment.core[0] > CONTEXT_FRAMES and segment.step == step
        cut = self._cut(segment, frames, tempo * self.random.uniform(0.95, 1.05), is_over, is_start)
        if cut is None:
            return None
        features, core, spare = cut
        # Only a gait that goes straight can be sent another way, and a curve is a route, which is given.
        curves = action.kind == "gait" and abs(features[:, 2].sum()) / body.FPS > 0.3 + frames / 400
        if curves and (segment.step.direction != step.direction or abs(stride - 1) > 0.3):
            return None
        phase = self.random.uniform(0, 4) if continues and not is_led else 0
        plain = features
        features = perform(self.library, plain, segment.step, step, stride, core, phase)
        if curves and abs(stride - 1) > 0.02:
            features = strides.plant(features)
        is_begun = name == "idle" and ({step.left_arm, step.right_arm} & BEGUN or step.head.startswith("look_"))
        stays = is_led and step.stance != NONE and _can_stay(step) and chance(0.6)
        if stays or (is_begun and (not continues or (is_led and chance(0.5)))):
            features = self._begin(features, step, CONTEXT_FRAMES if continues else 2)
        elif is_led and not is_start:
            if (led := self._lead_into(step, features, spare)) is None:
                return None
            features = led
        elif not continues and not is_ongoing(name) and spare > 10 and stands(features[0]) and _is_mid_gesture(plain):
            features = joins.join(self.lead_ins.at_rest(features[0])[-2:], features)[:frames]
        # A gesture after sitting down is made sitting, though its prompt does not say so.
        if continues and (stays or not is_led) and _can_stay(step) and chance(0.5):
            step = replace(step, stance=NONE)
        if continues and name in SYNONYMS and chance(0.4):
            step = replace(step, action=self.library.one_of(SYNONYMS[name]))
        features, given, step = direct(self.library, features, step, continues, is_steered or curves)
        return Window(features, given, step)

    def _begin(self, features: Array, step: Step, frames: int) -> Array:
        """From the same legs, with the arms and the head at rest."""
        rest = self.lead_ins.at_rest(features[0])[-frames:]
        if step.stance != NONE:
            rest = perform(
                self.library, self.library.pick("idle").features[:20], Step(), Step(stance=step.stance), 1, (0, 0), 0
            )[:frames]
            legs = body.STANCE + body.columns([body.HIPS, *range(body.THIGHS[0], len(body.JOINTS))])
            rest[:, legs] = features[0, legs]
        return joins.join(rest, features)[: len(features)]

    def _lead_into(self, step: Step, features: Array, spare: int) -> Array | None:
        if spare < CONTEXT_FRAMES - 4:
            return None
        past = self.lead_ins.before(step.action, features, min(spare, len(features) * 2 // 3))
        # No blend gets a body off the floor: it would float up.
        if lies(past[-1]) and features[0, body.HIPS_HEIGHT_FEATURE] - 0.15 > LYING_HIPS:
            return None
        first = past[CONTEXT_FRAMES - 1]
        # These are done where the body is, so they must not be seen to make it stand first.
        if step.stance == NONE and _can_stay(step) and LYING_HIPS < first[body.HIPS_HEIGHT_FEATURE] < 0.64:
            return None
        if step.action == "roll" and lies(first):
            return None
        # A moment to arrive, or the blend would swallow the wind-up.
        pause = 0 if is_ongoing(step.action) or not stands(features[0]) else min(spare - len(past), 6)
        joined = joins.join(past, np.concatenate([joins.still(features[0], max(pause, 0)), features]))[: len(features)]
        if np.linalg.norm(past[-1, :2] - features[0, :2]) > 0.6 and joined[:, body.HIPS_HEIGHT_FEATURE].min() > 0.6:
            acceleration = body.smooth(np.gradient(joined[:, :2], axis=0), 4) * body.FPS
            within = body.ease(len(joined), len(past) - 1, len(past) + 6) - body.ease(
                len(joined), len(past) + 18, len(past) + 34
            )
            joined = strides.lean_into(joined, acceleration * within[:, None])
        return joined

    def _cut(
        self, segment: Segment, frames: int, rate: float, is_over: bool, is_start: bool
    ) -> tuple[Array, tuple[float, float], int] | None:
        """The action, its core, and how many frames could go before it without pushing it out of the window."""
        start, end = segment.core
        if is_start:
            first, spare = 0.0, 0
        elif is_ongoing(segment.step.action):
            first, spare = start + self.random.uniform(0, max(end - start - 1 - frames * rate, 0)), frames
        elif is_over:
            first, spare = min(end + self.random.uniform(6, 20), len(segment.features) - 30), frames
        else:
            first = self.random.uniform(0, 0.15 * start)
            needed = end + 8 - first
            if needed > frames * rate:
                first = 0.5 * start
                needed = end + 4 - first
                if needed > frames * rate * 1.25:
                    return None
                rate = max(rate, needed / frames)
            spare = int(frames - needed / rate)
        most = (len(segment.features) - 1 - first) / frames
        if most < 0.85 * rate and is_ongoing(segment.step.action):
            return None
        rate = min(rate, most)
        core = ((start - first) / rate, (end - first) / rate)
        return body.retime(segment.features, first + rate * np.arange(frames)), core, spare


def _can_stay(step: Step) -> bool:
    """Whether it is a gesture or a chore, which is done in whatever stance the body is in."""
    is_gesture = (step.left_arm, step.right_arm, step.head) != (NONE, NONE, NONE)
    return "seated" in ACTIONS[step.action].stances and (step.action != "idle" or is_gesture)


def _is_mid_gesture(features: Array) -> bool:
    """Whether a hand opens too high for someone who was standing about, though not on guard."""
    hands = body.reaches(features[:1])[0, :2, 1]
    return bool(hands.max() > 1.15 and hands.min() < 1.0)


def _snaps(features: Array) -> bool:
    speeds = limbs.turn_speeds(body.in_place(features).rotations)
    return not bool(speeds.max() < 1.3 * limbs.FASTEST_RADIANS_A_FRAME)
