"""A step as the denoiser sees it: a set of terms, each with a learned vector, which add up.

A slot's term is the same for every action, which is what carries it to combinations that training never showed. The
slots that change the action itself also have a term for each action. A side is no term: an action is learned on the
right, and mirrored for the left.
"""

from dataclasses import replace

import numpy as np

from .body import Array
from .vocabulary import ACTIONS, NONE, SLOTS, Step


def _all_terms() -> list[str]:
    terms = [f"{slot}={value}" for slot, values in SLOTS.items() for value in values if value != NONE]
    for name, action in ACTIONS.items():
        own = {"direction": action.directions[1:], "aim": action.aims}
        terms += [f"{name} {slot}={value}" for slot, values in own.items() for value in values]
    return [term for term in terms if not term.startswith("side=")]


TERMS = _all_terms()
_ROWS = {term: row for row, term in enumerate(TERMS)}


def encode_step(step: Step) -> Array:
    """Which terms a step has. What an action does unasked is no term."""
    if step.direction in ACTIONS[step.action].directions[:1]:
        step = replace(step, direction=NONE)
    named = [f"{slot}={getattr(step, slot)}" for slot in SLOTS]
    chosen = np.zeros(len(TERMS), np.float32)
    chosen[[_ROWS[term] for name in named for term in (name, f"{step.action} {name}") if term in _ROWS]] = 1
    return chosen
