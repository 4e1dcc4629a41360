"""Whether a performance does everything that a prompt asks, in order."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

import numpy as np

from ...vocabulary import ACTIONS, BOTH_ARMS, COMPASS
from ..cases import Ask
from ..performance import FPS, LEFT, RIGHT, Array, Performance, azimuth, length, rate, wrapped
from . import gaits, moves, strikes
from .gestures import gesturing_arms, moves_head
from .hands import has_shape
from .manners import shows_manner

SIDE = {"left": LEFT, "right": RIGHT}
STANCES = {"crouched": moves.is_crouched, "seated": moves.is_seated, "kneeling": moves.is_kneeling}
COUNTERS: dict[str, Callable[[Performance], int]] = {
    "jump": lambda p: len(moves.jumps(p)),
    "punch": lambda p: strikes.count_blows(strikes.thrusts(p)),
    "stab": lambda p: strikes.count_blows(strikes.thrusts(p)),
    "kick": lambda p: strikes.count_blows(strikes.kicks(p)),
    "bow": moves.bows,
    "squat": lambda p: moves.dips(p.hips, 0.22),
    "duck": lambda p: moves.dips(p.height("head"), 0.25),
    "spin": lambda p: round(abs(p.turn) / 360),
    "walk": gaits.count_steps,
}
# How much faster or slower a pace must be.
PACE_RATIO = 1.15
# A prompt of several steps is cut at multiples of this many frames.
CUT_FRAMES = 10
SHORTEST_STEP, LONGEST_TRANSITION = 2 * CUT_FRAMES, 3 * CUT_FRAMES


def does_action(p: Performance, action: str) -> bool:
    if action in gaits.GAIT_JUDGES:
        return bool(gaits.GAIT_JUDGES[action](p.steady))
    return bool((moves.MOVE_JUDGES | strikes.STRIKE_JUDGES)[action](p))


def faults(p: Performance, asks: Sequence[Ask], plain: Mapping[str, Performance]) -> list[str]:
    """What was asked and is not seen. `plain` has each action done plainly, to compare a pace or a manner with.

    The motion is cut into steps wherever that leaves the fewest faults, so the program's own timing is not needed.
    """

    @cache
    def step_faults(step: int, start: int, end: int) -> list[str]:
        return list(_step_faults(p[start:end], asks[step], plain))

    @cache
    def from_step(step: int, start: int) -> list[str]:
        if step == len(asks) - 1:
            return step_faults(step, start, len(p))
        latest = len(p) - SHORTEST_STEP * (len(asks) - step - 1)
        choices = (
            step_faults(step, start, end) + from_step(step + 1, next_start)
            for end in range(start + SHORTEST_STEP, latest + 1, CUT_FRAMES)
            for next_start in range(end, min(end + LONGEST_TRANSITION, latest) + 1, CUT_FRAMES)
        )
        return min(choices, key=len)

    # A cut could hide an overshoot, or an action that was forbidden.
    whole = [
        slot
        for ask in asks
        for slot, value in ask.slots.items()
        if slot in WHOLE_CLIP_JUDGES and not WHOLE_CLIP_JUDGES[slot](p, value)
    ]
    return from_step(0, 0) + whole


WHOLE_CLIP_JUDGES: dict[str, Callable[[Performance, str], bool]] = {
    "distance": lambda p, metres: gaits.covers(p, float(metres)),
    "not": lambda p, action: not any(does_action(part, action) for part in (p, p[: len(p) // 2], p[len(p) // 2 :])),
    "not_arm": lambda p, gesture: not gesturing_arms(p, gesture).any(),
}


def _step_faults(p: Performance, ask: Ask, plain: Mapping[str, Performance]) -> Iterator[str]:
    # A gait that has covered its distance or its steps stands for the rest of the beat.
    is_gait = ACTIONS[ask.action].kind == "gait"
    acting = _moving_part(p) if is_gait and ask.slots.keys() & {"distance", "count"} else p
    # The amount overrules the usual size of a turn.
    is_any_turn = "turn" in ask.slots and ask.action in ("turn", "turn_around", "spin")
    if not (is_any_turn or does_action(acting, ask.action)) or not _keeps_defaults(acting, ask):
        yield "action"
    for slot, value in ask.slots.items():
        if slot not in WHOLE_CLIP_JUDGES and not _shows(p if slot == "count" else acting, ask, slot, value, plain):
            yield slot


def _moving_part(p: Performance) -> Performance:
    moving = np.flatnonzero(length(p.velocity) > 0.5 * length(p.velocity).max())
    return p[: max(int(moving[-1]) if len(moving) else 0, SHORTEST_STEP)]


def _keeps_defaults(p: Performance, ask: Ask) -> bool:
    """What a prompt means without saying it: upright, straight on, and at the gait's own speed."""
    action = ACTIONS[ask.action]
    slots = ask.slots
    stands_unasked = action.stances and "stance" not in slots and ask.action not in ("sneak", *strikes.CHORES)
    if stands_unasked and (p if action.kind == "event" else p.steady).hips.max() < 0.75:
        return False
    if action.kind != "gait" or slots.get("direction") == "in_place":
        return True
    slowest, fastest = gaits.USUAL_SPEEDS.get(ask.action, (0.08, 3.5))
    if slots.keys() & {"pace", "direction", "stance", "manner", "distance", "count", "route"}:
        slowest, fastest = 0.5 * slowest, 1.3 * fastest
    goes_its_way = "direction" in slots or abs(wrapped(p.steady.bearing - COMPASS[action.directions[0]])) < 50
    is_straight = bool(slots.keys() & {"route", "turn"}) or abs(p.steady.turn) < 60
    return bool(goes_its_way and is_straight and ("speed" in slots or slowest < p.steady.speed < fastest))


def _shows(p: Performance, ask: Ask, slot: str, value: str, plain: Mapping[str, Performance]) -> bool:
    action = ask.action
    match slot.split("_")[-1]:
        case "direction":
            return _goes(p, action, value)
        case "stance":
            return _holds_stance(p, action, value)
        case "pace" | "manner" if action not in plain:
            return False
        case "pace":
            ratio = _tempo(p, action) / _tempo(plain[action], action)
            return ratio > PACE_RATIO if value == "fast" else ratio < 1 / PACE_RATIO
        case "manner":
            return shows_manner(_telling_part(p, action), _telling_part(plain[action], action), value)
        case "speed":
            return len(p) >= 2 * FPS and gaits.holds_speed(p.steady, float(value))
        case "turn":
            return abs(p.turn / float(value) - 1) <= gaits.AMOUNT_TOLERANCE
        case "route":
            return gaits.follows(p, value)
        case "count":
            return COUNTERS[action](p) == int(value)
        case "aim":
            return strikes.is_aimed(p, action, value)
        case "side":
            return _acting_side(p, action) == SIDE[value]
        case "support":
            return bool(np.median(p.steady.lift, axis=0).argmin() == SIDE[value])
        case "head":
            return moves_head(p, value)
        case "arm":
            arms = gesturing_arms(p, value)
            return bool(arms.all()) if value in BOTH_ARMS else _on_side(arms, slot)
        case "hand":
            return _on_side(has_shape(p.steady, value).mean(0) > (0.5 if ACTIONS[action].kind == "gait" else 0.2), slot)
    raise ValueError(f"no judge sees `{slot}`")


def _on_side(sides: Array, slot: str) -> bool:
    side = slot.split("_")[0]
    return bool(sides[SIDE[side]] if side in SIDE else sides.any())


def _goes(p: Performance, action: str, direction: str) -> bool:
    """Nearer to this point of the compass than to the next."""
    if ACTIONS[action].kind in ("gait", "ongoing"):
        amount, bearing = p.steady.speed / 0.15, p.steady.bearing
    else:
        part = p.points["head" if action in ("dodge", "flinch", "fall", "die") else "pelvis"]
        moved = (part - part[0]) * [1, 0, 1]
        farthest = moved[length(moved).argmax()]
        least = 0.1 if action in ("dodge", "flinch") else 0.3
        amount = float(length(moved[-1] if direction == "in_place" else farthest)) / least
        bearing = float(azimuth(farthest)) - p.opening_heading
    if direction == "in_place":
        return amount < 1
    tolerance = 22.5 if "forward_left" in ACTIONS[action].directions else 45
    return amount > 1 and bool(abs(wrapped(bearing - COMPASS[direction])) <= tolerance)


def _holds_stance(p: Performance, action: str, stance: str) -> bool:
    """For most of the time, and at the moment of a blow."""
    is_low = STANCES[stance](p)
    if action in strikes.STRIKE_JUDGES and ACTIONS[action].kind == "event":
        return bool(is_low.mean() > 0.6 and is_low[strikes.acting_limb(p, action).max(1).argmax()])
    return bool(is_low[-len(p.steady) :].mean() > 0.7)


def _tempo(p: Performance, action: str) -> float:
    if ACTIONS[action].kind == "gait":
        return p.steady.speed + 1e-6
    ends = np.concatenate([p.points["wrist"], p.points["ankle"], p.points["head"][:, None]], 1)
    return float(np.percentile(length(rate(ends)).mean(1), 97)) + 1e-6


def _telling_part(p: Performance, action: str) -> Performance:
    return p.steady if ACTIONS[action].kind in ("gait", "ongoing") else p


def _acting_side(p: Performance, action: str) -> int:
    if action in ("turn", "turn_around", "spin", "pivot", "jump_turn"):
        return LEFT if p.turn > 0 else RIGHT
    return int(strikes.acting_limb(p, action).max(0).argmax())
