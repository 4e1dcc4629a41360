"""What comes before an action in a training window: the end of another beat, and a way from there."""

from collections import deque

import numpy as np

from . import body, joins
from .body import Array
from .library import CONTEXT_FRAMES, STRIKES, Library

LYING_HIPS = 0.28
RISING = ("stand_up", "get_up", "kip_up")
FALLS = ("fall", "fall", "die")
# No blend is ballistic, so a beat that starts in one of these first plays it out.
IN_FLIGHT = ("jump", "jump", "run_jump", "jump_turn", "jump_kick", "backflip", "roll")


def stands(frame: Array) -> bool:
    both_feet_down = frame[body.CONTACTS].reshape(2, 2).max(1).min() > 0.5
    return bool(both_feet_down and frame[body.HIPS_HEIGHT_FEATURE] > 0.82 and np.hypot(frame[0], frame[1]) < 0.3)


def lies(frame: Array) -> bool:
    return bool(frame[body.HIPS_HEIGHT_FEATURE] < LYING_HIPS)


class LeadIns:
    def __init__(self, library: Library) -> None:
        self.library = library
        # The ends of windows that were drawn lately, so that any combination can come before any other.
        self.endings = deque([library.pick("idle").features[:CONTEXT_FRAMES]], 200)

    def before(self, name: str, features: Array, room: int) -> Array:
        """At most about `room` frames that `features` can be joined onto."""
        library = self.library
        if name in RISING or name == "roll_over":
            return self._down_like(features, room)
        if name == "lean_seated":
            return self._seated_like(features, room)
        if name in ("land", "airborne"):
            return self._nearest([self._moment("airborne"), self._after("take_off", 0)], features)
        kind = library.random.random()
        is_upright = features[0, body.HIPS_HEIGHT_FEATURE] > 0.7
        if kind < 0.12 and room >= 36 and is_upright and (rising := self._rising(room)) is not None:
            return rising
        if kind > 0.93 and is_upright and len(landing := self._playing_out(IN_FLIGHT, 6)) <= room:
            return landing
        # A combo goes from one follow-through into the next wind-up.
        if name in (*STRIKES, "guard", "step") and kind < 0.5:
            return self._after(library.one_of((*STRIKES, "dash", "dash", "spin", "spin", "guard")), 6)
        if kind > 0.72:
            return self.at_rest(features[0]) if stands(features[0]) else self._moment("idle")
        return self._nearest([library.one_of(self.endings) for _ in range(library.random.integers(1, 3))], features)

    def at_rest(self, frame: Array) -> Array:
        """Standing idle on the very feet of `frame`: an action that needs no step should take none."""
        upper_body = body.columns(range(body.SPINE, body.THIGHS[0]))
        rest = joins.still(frame, CONTEXT_FRAMES)
        rest[:, upper_body] = self._moment("idle")[:, upper_body]
        return rest

    def _moment(self, name: str) -> Array:
        features = self.library.pick(name).features
        first = self.library.random.integers(len(features) - CONTEXT_FRAMES)
        return self.library.maybe_mirror(features[first : first + CONTEXT_FRAMES])

    def _after(self, name: str, settling: int) -> Array:
        segment = (
            self.library.pick(name, name, "idle") if name not in self.library.by_action else self.library.pick(name)
        )
        end = int(
            np.clip(segment.core[1] + self.library.random.integers(settling + 1), CONTEXT_FRAMES, len(segment.features))
        )
        return segment.features[end - CONTEXT_FRAMES : end]

    def _rising(self, room: int) -> Array | None:
        rise = self.library.pick("stand_up", "stand_up", "get_up")
        needed = rise.core[1] + 2
        rate = max(1.15, needed / (room - CONTEXT_FRAMES))
        if rate >= 2.2:
            return None
        rising = self.library.maybe_mirror(body.retime(rise.features, np.arange(0, needed, rate)))
        return joins.join(self._down_like(rising, 0), rising)

    def _playing_out(self, names: tuple[str, ...], settling: int) -> Array:
        """From a context that ends in the middle of an event, to a little after that event."""
        segment = self.library.pick(*names)
        start, end = segment.core
        first = max(int(self.library.random.integers(start, end)) - CONTEXT_FRAMES + 1, 0)
        return self.library.maybe_mirror(segment.features[first : max(end + settling, first + CONTEXT_FRAMES)])

    def _down_like(self, features: Array, room: int) -> Array:
        """The end of a fall, a sit or the like, about as low as `features` begins."""
        library = self.library
        if lies(features[0]) and library.chance(0.3):
            falling = self._nearest([self._playing_out(FALLS, 12) for _ in range(2)], features)
            if len(falling) <= room:
                return falling
        names: tuple[str, ...] = ("sit", "crouch", "kneel", "lean_seated", "slide")
        if lies(features[0]):
            names = (*FALLS, "lie_down", "roll_over", "sit_on_floor")
        held = [library.one_of(library.by_action[library.pick(*names).step.action]) for _ in range(4)]
        return self._nearest([segment.features[-CONTEXT_FRAMES:] for segment in held], features)

    def _seated_like(self, features: Array, room: int) -> Array:
        sits = [self.library.pick("sit") for _ in range(3)]
        if self.library.chance(0.3) and sits[0].core[1] + 10 <= room:
            return sits[0].features[: sits[0].core[1] + 10]
        return self._nearest([sit.features[-CONTEXT_FRAMES:] for sit in sits], features)

    def _nearest(self, endings: list[Array], features: Array) -> Array:
        opening = joins.signature(features[:2])[0]
        endings = [self.library.maybe_mirror(ending) for ending in endings]
        return min(endings, key=lambda ending: float(np.linalg.norm(joins.signature(ending[-2:])[1] - opening)))
