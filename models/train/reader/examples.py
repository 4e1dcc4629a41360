"""Prompts from the grammar, with MiniLM's states, kept on disk in shards."""

import pickle
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from .grammar import Grammar
from .inflect import stem
from .labels import TAGS
from .minilm import MiniLm
from .words import Word

SHARD_PROMPTS = 10_000
Example = tuple[list[Word], NDArray[np.float16]]


@dataclass
class Bucket:
    """Prompts of one length, so that nothing is padded."""

    states: Tensor
    rows: Tensor
    tags: Tensor
    losses: Tensor  # each prompt's, when it was last seen


def shard(work: Path, seed: int) -> list[Example]:
    path = work / f"prompts-{seed}.pickle"
    if not path.exists():
        encoder = MiniLm(is_exact=False)
        grammar = Grammar(seed, encoder.english())
        prompts = [grammar.prompt() for _ in range(SHARD_PROMPTS)]
        states = encoder.encode([[word.text for word in words] for words in prompts])
        path.write_bytes(
            pickle.dumps([(words, it.astype(np.float16)) for words, it in zip(prompts, states, strict=True)])
        )
    examples: list[Example] = pickle.loads(path.read_bytes())
    return examples


def buckets(examples: list[Example], stems: list[str]) -> list[Bucket]:
    row_of = {name: row for row, name in enumerate(stems)}
    rows = {text: row_of.get(stem(text), 0) for text in {word.text for words, _ in examples for word in words}}
    columns = {tag: column for column, tag in enumerate(TAGS)}
    by_length = defaultdict(list)
    for example in examples:
        by_length[len(example[0])].append(example)
    found = []
    for length, members in by_length.items():
        tags = np.zeros((len(members), length, len(TAGS)), np.int16)
        for member, (words, _) in enumerate(members):
            for place, word in enumerate(words):
                for tag, value in word.tags.items():
                    tags[member, place, columns[tag]] = TAGS[tag].index(value)
        states = torch.from_numpy(np.stack([states for _, states in members]))
        known = torch.tensor([[rows[word.text] for word in words] for words, _ in members])
        found.append(Bucket(states, known, torch.from_numpy(tags), torch.ones(len(members))))
    return found
