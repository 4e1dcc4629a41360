"""Keeps the withheld combinations, and the evaluation's prompts, out of the reader's training."""

from collections import defaultdict
from functools import cache

from ..evaluation.cases import read_cases
from ..withheld import WITHHELD
from .words import Word, split

# The actions that a tagged one may come to be read as.
_READ_AS = {
    "go": ("walk",),
    "step": ("step", "walk"),
    "turn": ("turn", "turn_around"),
    "spin": ("spin", "turn_around"),
}
_STANCES = {"crouch": "crouched", "squat": "crouched", "sit": "seated", "kneel": "kneeling"}
_HEADS = {"aside": "look_left", "back": "look_back_left", "up": "look_up", "around": "look_around"}


def _spelling(words: list[Word]) -> str:
    return " ".join(word.text for word in words if word.text[0].isalnum())


@cache
def _evaluated() -> set[str]:
    cases = (case for name in ("composed", "single", "unknown") for case in read_cases(f"{name}.txt"))
    return {_spelling(split(case.prompt)) for case in cases}


def is_evaluated(words: list[Word]) -> bool:
    """Whether the grammar has come upon a prompt of a frozen list by chance."""
    return _spelling(words) in _evaluated()


def may_be_withheld(words: list[Word]) -> bool:
    """Whether any action of the prompt and any value in it make a withheld pair, even in different steps."""
    said: dict[str, set[str]] = defaultdict(set)
    for word in words:
        for tag, value in word.tags.items():
            said[tag].add(value)
    actions = {name for action in said["action"] for name in _READ_AS.get(action, (action,))}
    if "go" in said["action"] or not actions and (said["direction"] or said["route"] or said["amount"]):
        actions |= {"walk", "jog", "run"} if "speed" in said["amount"] else {"walk"}
    said["stance"] |= {_STANCES[action] for action in actions & _STANCES.keys()}
    actions |= {
        "sit" if stance == "seated" else "kneel" if stance == "kneeling" else "crouch" for stance in said["stance"]
    }
    said["head"] = {_HEADS.get(head, head) for head in said["head"]}
    if "point" in said["arm"] and "high" in said["aim"]:
        said["arm"].add("point_up")
    # The list holds for mirror images too, so "left" stands for either side.
    ways = said["direction"]
    if (ways | said["side"] | said["aim"]) & {"left", "right", "sideways", "diagonal"}:
        said["aim"].add("left")
        ways |= {"left"} | {f"{way}_left" for way in ways} | ({"forward_left"} if "diagonal" in ways else set())
    return any(action in actions and value in said[slot] for action, slot, value in WITHHELD)
