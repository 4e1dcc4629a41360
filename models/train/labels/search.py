"""Runs every rule over the corpus."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..body import Array
from ..library import Segment
from . import clips, combat, gestures, locomotion, whole_body
from .finish import close_hands, lengthen, run_on
from .rules import Rule, edited, find

RULES = [*locomotion.RULES, *whole_body.RULES, *combat.RULES, *gestures.RULES]


class CleanTake(NamedTuple):
    id: str
    description: str
    features: Array


def label(takes: Sequence[CleanTake], random: np.random.Generator) -> list[Segment]:
    found: dict[int, list[Segment]] = {id(rule): [] for rule in RULES}
    for take in takes:
        for rule, segment in find(RULES, *take):
            found[id(rule)].append(segment)
    whole = [rule for rule in RULES if rule not in locomotion.OPENINGS]
    segments = [segment for rule in whole for segment in _best(rule, found[id(rule)], random)]
    segments += clips.cut({take.id: take.features for take in takes})
    segments = [lengthen(close_hands(segment), random) for segment in segments]
    steady = list(segments)
    for rule in locomotion.OPENINGS:
        gaits = [segment for segment in steady if segment.step == rule.step]
        segments += [run_on(close_hands(opening), gaits) for opening in _best(rule, found[id(rule)], random) if gaits]
    return segments


def _best(rule: Rule, segments: list[Segment], random: np.random.Generator) -> Iterator[Segment]:
    """Up to the rule's limit. Takes with live wrists are the likelier to be kept."""
    ranks = random.random(len(segments)) + [0.3 * segment.source.startswith("cmu") for segment in segments]
    return (edited(segments[index], rule.edits) for index in np.argsort(ranks)[: rule.limit])
