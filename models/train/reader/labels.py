"""The tags that a word can carry, and what the rules need to know of each action."""

from dataclasses import asdict
from typing import Any

from ..vocabulary import ACTIONS, AIMED_ARMS, AIMS, BOTH_ARMS, HAND_SHAPES, LOW_STANCES, MANNERS, NONE, ONE_ARM

KNOWN_ACTIONS = {name: action for name, action in ACTIONS.items() if action.example}
ARMS = {name: example for name, example in (ONE_ARM | BOTH_ARMS).items() if not name.startswith("point_")}
LINKS = ("then", "and", "while", "after", "before")

# A word has at most one value of each tag. Sides and aims are tags of their own, so that "left" is learned once.
TAGS: dict[str, tuple[str, ...]] = {
    tag: (NONE, *values)
    for tag, values in {
        "role": (*LINKS, "subject", "object", "detail"),
        "opens": ("yes",),  # it begins a step, with no link before it
        "negated": ("yes",),
        "phase": ("start",),  # a gait begins at rest
        "action": (*KNOWN_ACTIONS, "go", "stand", "unknown"),
        "side": ("left", "right", "both"),
        "pace": ("slow", "fast"),
        "direction": ("forward", "back", "left", "right", "sideways", "diagonal", "in_place"),
        "stance": LOW_STANCES,
        "manner": MANNERS,
        "aim": AIMS,
        "arm": tuple(ARMS),
        "head": ("aside", "back", "up", "down", "around", "nod", "shake"),
        "hand": HAND_SHAPES,
        "route": ("turn", "circle", "back_and_forth", "zigzag"),
        "amount": ("count", "seconds", "distance", "speed", "turn"),
    }.items()
}

# Values that an action has without a slot: "a low sweep kick" and "slash holding a sword" ask for nothing more.
_IMPLIED = {
    "sword": "slash chop stab spin_slash sword_combo parry draw_weapon holster",
    "pistol": "draw_weapon holster",
    "shield": "shield_bash block",
    "guard": "guard boxing punch hook uppercut block",
    "carry": "pick_up put_down",
    "out": "balance_walk flap",
    "crouched": "crouch squat duck sweep_kick slide crawl crawl_prone land stand_up roll pick_up put_down",
    "seated": "sit sit_on_floor lean_seated meditate stand_up",
    "kneeling": "kneel crawl stand_up",
    "low": "sweep_kick crouch squat duck slide bow crawl crawl_prone chop pick_up put_down bend_over vault kneel lunge",
    "high": "chop uppercut jump_kick run_jump bounce stand_up get_up climb_ladder climb_stairs",
    "back": "backflip kip_up turn_around pivot get_up stand_up sit lie_down guard holster",
}
# Beside those with directions.
_TRAVELLING = ("slide", "run_jump", "vault", "swim", "ape", "cartwheel", "lunge", "jump_kick", "stop", "pivot")

FACTS: dict[str, dict[str, Any]] = {
    name: asdict(action)
    | {
        "implied": [value for value, actions in _IMPLIED.items() if name in actions.split()],
        "travels": bool(action.directions) or name in _TRAVELLING,
    }
    for name, action in KNOWN_ACTIONS.items()
}

# What a refusal can offer, as a tag, a value and a prompt.
OFFERS = [("action", name, action.example) for name, action in KNOWN_ACTIONS.items()] + [
    ("arm", name, f"stand {example}") for name, example in ARMS.items()
]


def vocabulary() -> dict[str, Any]:
    """The part of `reader.json` that training does not change."""
    return {
        "tags": [{"name": tag, "values": values} for tag, values in TAGS.items()],
        "actions": FACTS,
        "both_arms": list(BOTH_ARMS),
        "aimed_arms": AIMED_ARMS,
        "offers": [example for _, _, example in OFFERS],
    }
