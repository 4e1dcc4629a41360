"""The tagger: a few layers of attention over the words' states, and one softmax for each tag."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..onnx_graph import GraphBuilder, read_weights
from .labels import TAGS
from .minilm import STATE_WIDTH

WIDTH = 160
LEXICON_WIDTH = 48
HEADS = 4
BLOCKS = 3
# Words further apart than this look alike to attention.
REACH = 12
MAX_WORDS = 128
SIZES = [len(values) for values in TAGS.values()]


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.attend = nn.Linear(WIDTH, 3 * WIDTH)
        self.merge = nn.Linear(WIDTH, WIDTH)
        self.widen = nn.Linear(WIDTH, 2 * WIDTH)
        self.narrow = nn.Linear(2 * WIDTH, WIDTH)
        # The heads begin by looking at the word before, the word after, all before and all after.
        offsets = torch.arange(-REACH, REACH + 1.0)
        near = [-1.5 * (offsets - side).abs() for side in (-1, 1)]
        far = [-0.2 * offsets.abs() - 3 * (offsets * side < 0) for side in (-1, 1)]
        self.places = nn.Parameter(torch.stack(near + far))

    def forward(self, words: Tensor, offsets: Tensor) -> Tensor:
        parts = self.attend(_normed(words)).unflatten(-1, (3, HEADS, -1))
        queries, keys, values = parts.permute(2, 0, 3, 1, 4)
        scores = queries @ keys.mT * (WIDTH // HEADS) ** -0.5 + self.places[:, offsets]
        words = words + self.merge((scores.softmax(-1) @ values).transpose(1, 2).flatten(2))
        changed: Tensor = words + self.narrow(self.widen(_normed(words)).relu())
        return changed


class Tagger(nn.Module):
    def __init__(self, rows: int) -> None:
        """`rows` is the size of the lexicon. Row 0 stands for every word that is not in it."""
        super().__init__()
        self.lexicon = nn.Parameter(torch.randn(rows, LEXICON_WIDTH) * 0.1)
        self.enter = nn.Linear(STATE_WIDTH + LEXICON_WIDTH, WIDTH)
        self.blocks = nn.ModuleList(Block() for _ in range(BLOCKS))
        self.leave = nn.Linear(WIDTH, sum(SIZES))

    def forward(self, states: Tensor, rows: Tensor) -> tuple[Tensor, ...]:
        """The logits of each tag, for prompts of equal length."""
        places = torch.arange(rows.shape[1])
        offsets = (places - places[:, None]).clamp(-REACH, REACH) + REACH
        words = self.enter(torch.cat([states, functional.embedding(rows, self.lexicon)], -1))
        for block in self.blocks:
            words = block(words, offsets)
        return tuple(self.leave(_normed(words)).split(SIZES, -1))


def _normed(words: Tensor) -> Tensor:
    return functional.layer_norm(words, (WIDTH,))


def read_exported(path: Path) -> dict[str, Tensor]:
    """Undoes `export`."""
    weights = {name: weight for name, weight in read_weights(path).items() if not name.startswith("offers")}
    near = slice(MAX_WORDS - 1 - REACH, MAX_WORDS + REACH)
    return weights | {name: table[:, near] for name, table in weights.items() if name.endswith("places")}


def export(tagger: Tagger, offers: Tensor, centre: Tensor, path: Path) -> None:
    """The output has, for each word, the likelihoods of each tag and then its nearness to each of `offers`."""
    weights = tagger.state_dict() | {"offers.weight": offers, "offers.bias": -offers @ centre}
    every_offset = torch.arange(1 - MAX_WORDS, MAX_WORDS).clamp(-REACH, REACH) + REACH
    weights |= {name: table[:, every_offset] for name, table in weights.items() if name.endswith("places")}
    g = GraphBuilder(weights)

    def normed(value: str) -> str:
        return g.op("LayerNormalization", value, g.floats([1] * WIDTH), g.floats([0] * WIDTH))

    def heads(value: str, *order: int) -> str:
        return g.op("Transpose", g.reshape(value, -1, HEADS, WIDTH // HEADS), perm=order)

    places = g.op("Slice", g.integers(*range(MAX_WORDS)), g.integers(0), g.op("Shape", "rows"))
    offsets = g.op("Sub", g.op("Add", places, g.integers(MAX_WORDS - 1)), g.reshape(places, -1, 1))
    known = g.op("Gather", g.weight("lexicon"), g.op("Cast", "rows", to=7))
    words = g.linear(g.op("Concat", "states", known, axis=1), "enter")
    for block in (f"blocks.{index}" for index in range(BLOCKS)):
        queries, keys, values = g.split(g.linear(normed(words), f"{block}.attend"), 3, 1)
        scores = g.op("MatMul", heads(queries, 1, 0, 2), heads(keys, 1, 2, 0))
        scores = g.op("Mul", scores, g.floats((WIDTH // HEADS) ** -0.5))
        scores = g.op("Add", scores, g.op("Gather", g.weight(f"{block}.places"), offsets, axis=1))
        attended = g.op("MatMul", g.op("Softmax", scores, axis=-1), heads(values, 1, 0, 2))
        attended = g.reshape(g.op("Transpose", attended, perm=(1, 0, 2)), -1, WIDTH)
        words = g.op("Add", words, g.linear(attended, f"{block}.merge"))
        wide = g.op("Relu", g.linear(normed(words), f"{block}.widen"))
        words = g.op("Add", words, g.linear(wide, f"{block}.narrow"))
    logits = g.linear(normed(words), "leave")
    ends = torch.tensor([0, *SIZES]).cumsum(0).tolist()
    tags = [g.op("Slice", logits, *map(g.integers, (*ends[index : index + 2], 1))) for index in range(len(SIZES))]
    output = g.op("Concat", *(g.op("Softmax", tag, axis=-1) for tag in tags), g.linear("states", "offers"), axis=1)
    shape: list[int | str] = ["words", sum(SIZES) + len(offers)]
    g.save(path, {"states": ["words", STATE_WIDTH], "rows": ["words"]}, {"output": (output, shape)})
