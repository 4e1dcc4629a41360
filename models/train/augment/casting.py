"""Draws a step to train on, and finds the recorded segment that is nearest to it."""

from dataclasses import replace

from .. import joins
from ..library import Library, Segment
from ..vocabulary import ACTIONS, AIMED_ARMS, AIMS, BOTH_ARMS, COMPASS, HAND_SHAPES, HEADS, MANNERS, NONE, ONE_ARM, Step

# The slots that an edit can add to a take, but never take away.
_ADDED = ("pace", "stance", "manner", "aim", "left_arm", "right_arm", "head", "left_hand", "right_hand")
# The mirror image of these is a left-hander's, or has the other bad leg, which nobody asked for.
_HANDED = (
    "guard", "boxing", "archery", "golf", "bat", "violin", "shoot_basket", "sweep", "dig", "stir", "cast", "jump_kick",
    "limp",
)  # fmt: skip


def draw_step(library: Library, name: str) -> Step:
    """On the right, if the action has a side."""
    action, chance, one_of = ACTIONS[name], library.chance, library.one_of
    slots = {"side": "right"} if action.sided else {}
    if name == "other":
        return Step(name)
    is_common = action.kind == "gait" or name == "idle"
    if action.directions:
        slots["direction"] = one_of(action.directions) if chance(0.35 if is_common else 0.6) else action.directions[0]
    if action.stances and chance(0.14 if is_common else 0.24):
        slots["stance"] = one_of(action.stances)
    if action.aims and chance(0.33):
        slots["aim"] = one_of(action.aims)
    if not action.acrobatic:
        if chance(0.03 if name == "idle" else 0.16):
            slots["pace"] = one_of(("slow", "fast"))
        if chance(0.3 if action.kind == "gait" else 0.22):
            slots["manner"] = one_of(MANNERS)
        if chance(0.16 if name == "idle" else 0.1 if is_common else 0.05):
            slots["head"] = one_of(tuple(HEADS))
    if action.free_arms == "other" and chance(0.12):
        slots["left_arm"] = one_of(tuple(ONE_ARM))
    elif action.free_arms == "both" and chance(0.72 if name == "idle" else 0.34 if is_common else 0.2):
        slots |= _draw_arms(library)
    if chance(0.06):
        shape = one_of(HAND_SHAPES)
        slots |= dict.fromkeys(one_of((("left_hand",), ("right_hand",), ("left_hand", "right_hand"))), shape)
    return Step(name, **slots)


def _draw_arms(library: Library) -> dict[str, str]:
    if library.chance(0.38):
        both = library.one_of((*BOTH_ARMS, *AIMED_ARMS, "clap", "talk"))
        is_aimed = both in AIMED_ARMS and library.chance(0.4)
        return {"left_arm": both, "right_arm": both} | ({"aim": library.one_of(AIMS)} if is_aimed else {})
    first, second = (library.one_of((*ONE_ARM, "wave", "wave", "point", "on_hip")) for _ in range(2))
    if library.chance(0.5 if first in ("on_hip", "behind_back", "in_pocket", "raised", "out", "forward") else 0.12):
        return {"left_arm": first, "right_arm": first}
    if library.chance(0.15):
        return {"left_arm": first, "right_arm": second}
    return {"right_arm" if library.chance(0.6) else "left_arm": first}


def turn_between(recorded: str, wanted: str) -> float:
    """Degrees to the left."""
    return (COMPASS[wanted] - COMPASS[recorded] + 180) % 360 - 180


def cast(library: Library, step: Step) -> Segment | None:
    """A segment that shows nothing but what `step` asks for, and of those one that needs little editing."""
    own = library.by_action[step.action]
    can_mirror = not ACTIONS[step.action].sided and step.action not in _HANDED
    best: tuple[float, Segment, bool, bool] | None = None
    for index in library.random.permutation(len(own))[:60]:
        segment = own[index]
        is_mirrored = can_mirror and library.chance(0.5)
        shown = segment.step.mirrored() if is_mirrored else segment.step
        if any(getattr(shown, slot) not in (NONE, getattr(step, slot)) for slot in _ADDED):
            continue
        is_steady = ACTIONS[step.action].kind == "gait" and segment.core[0] == 0
        is_reversed = is_steady and shown.direction == "forward" and step.direction.startswith("back")
        cost = _redirection_cost("back" if is_reversed else shown.direction, step) + 0.5 * is_reversed
        cost -= sum(getattr(shown, slot) != NONE for slot in _ADDED) * library.chance(0.08)
        if best is None or cost < best[0]:
            best = (cost, segment, is_mirrored, is_reversed)
    if best is None or best[0] > 4:
        return None
    _, segment, is_mirrored, is_reversed = best
    segment = segment.mirrored() if is_mirrored else segment
    if is_reversed:
        return replace(segment, step=replace(segment.step, direction="back"), features=joins.reverse(segment.features))
    return segment


def _redirection_cost(recorded: str, step: Step) -> float:
    if recorded == step.direction or step.direction == NONE:
        return 0
    # Only what is carried by the feet can be sent another way. A fall cannot.
    if recorded not in COMPASS or len(ACTIONS[step.action].directions) < len(COMPASS):
        return 99
    if step.direction == "in_place":
        return 1 if recorded == "forward" else 3
    angle = abs(turn_between(recorded, step.direction))
    return 99 if angle > 90 else angle / 45 + 0.3 * (recorded not in ("forward", "back"))
