"""Writes the trained networks as the folder that the product loads, and reads such a folder back.

The graphs are laid out by hand: traced ones are full of shape arithmetic, which a network this small feels.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import torch

from . import body, keyed, network
from .augment.chores import CHORES
from .library import STRIKES, Segment, is_ongoing, is_plain, load_segments
from .network import BLOCKS, FRAMES_A_TOKEN, HEADS, MAX_TOKENS, TIME_FREQUENCIES, WIDTH, MotionModel
from .onnx_graph import GraphBuilder, read_weights
from .signature import signature
from .terms import TERMS
from .vocabulary import ACTIONS, Step

FORMAT = 3
MODULATIONS = 6 * BLOCKS + 3
# The recorded single steps wait before they go, and the denoiser does too if it is given the time.
MAX_FRAMES = {"step": 32}
# The denoiser understates a manner, as it does anything that it averages over, so its vector is made longer.
EMPHASIS = torch.tensor([[1.2 if term.startswith("manner=") else 1.0] for term in TERMS])


def export(model: MotionModel, segments: list[Segment], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    weights = model.state_dict()
    weights["conditioner.terms"] = weights["conditioner.terms"] * EMPHASIS
    _export_conditioner(GraphBuilder(weights), folder / "conditioner.onnx")
    _export_denoiser(GraphBuilder(weights), folder / "denoiser.onnx")
    idles = [segment.features[segment.core[0]] for segment in segments if segment.step == Step()]
    manifest = {
        "format": FORMAT,
        "mean": model.mean.tolist(),
        "scale": model.scale.tolist(),
        "terms": TERMS,
        "actions": {name: _describe(name, segments) for name in ACTIONS},
        "keyed": keyed.describe(np.median(idles, 0)),
    }
    (folder / "model.json").write_text(json.dumps(manifest) + "\n", encoding="utf-8")


def _describe(name: str, segments: list[Segment]) -> dict[str, object]:
    """What the product needs to lay out several actions in one beat."""
    own = [segment for segment in segments if segment.step.action == name]
    own = [segment for segment in own if is_plain(segment.step) or is_plain(segment.step.mirrored())] or own
    speeds = [np.hypot(*segment.features[slice(*segment.core), :2].T).mean() for segment in own]
    frames = int(np.percentile([segment.core[1] for segment in own], 60)) + 8
    return {
        "frames": 0 if is_ongoing(name) else min(frames, MAX_FRAMES.get(name, frames)),
        "speed": round(float(np.median(speeds)), 2),
        "strikes": name in STRIKES,
        "signature": {} if name in CHORES else signature(name, own),
    }


def load(folder: Path) -> MotionModel:
    weights = read_weights(folder / "conditioner.onnx") | read_weights(folder / "denoiser.onnx")
    manifest = json.loads((folder / "model.json").read_text(encoding="utf-8"))
    weights |= {name: torch.tensor(manifest[name]) for name in ("mean", "scale")}
    # A term that the vocabulary has gained since starts out meaning nothing.
    learned = dict(zip(manifest["terms"], weights["conditioner.terms"], strict=True))
    weights["conditioner.terms"] = torch.stack([learned.get(term, torch.zeros(WIDTH)) for term in TERMS])
    model = MotionModel()
    model.load_state_dict(weights)
    return model.eval()


def _export_conditioner(g: GraphBuilder, path: Path) -> None:
    def silu(value: str) -> str:
        return g.op("Mul", value, g.op("Sigmoid", value))

    phases = g.op("Mul", "time", g.floats(TIME_FREQUENCIES))
    waves = g.op("Concat", g.op("Sin", phases), g.op("Cos", phases), axis=1)
    condition = g.op("Add", g.op("MatMul", "terms", g.weight("conditioner.terms")), g.linear(waves, "conditioner.time"))
    mixed = g.linear(silu(g.linear(condition, "conditioner.mix.0")), "conditioner.mix.2")
    modulation = g.linear(silu(g.op("Add", condition, mixed)), "conditioner.modulation")
    # The denoiser's `1 + scale` and `1 + gate`, done here once.
    ones = g.floats([[1], [0], [1]] * 2 * BLOCKS + [[1], [0], [0]])
    modulation = g.op("Add", g.reshape(modulation, 0, MODULATIONS, WIDTH), ones)
    outputs: dict[str, tuple[str, list[int | str]]] = {"modulation": (modulation, ["batch", MODULATIONS, WIDTH])}
    g.save(path, {"terms": ["batch", len(TERMS)], "time": ["batch", 1]}, outputs)


def _export_denoiser(g: GraphBuilder, path: Path) -> None:
    unit_scale = g.floats(np.ones(WIDTH))

    def modulate(value: str, scale: str, shift: str) -> str:
        return g.op("Add", g.op("Mul", g.op("LayerNormalization", value, unit_scale), scale), shift)

    layers = g.split("modulation", MODULATIONS, 1)
    zero, count = g.integers(0), g.op("Shape", "motion", start=1, end=2)
    from_end = g.op("Slice", g.weight("denoiser.from_end"), g.op("Neg", count), g.integers(MAX_TOKENS), zero)
    place = g.op("Add", g.op("Slice", g.weight("denoiser.from_start"), zero, count, zero), from_end)
    # Guided and unguided passes share one motion, which broadcasts over their modulations here.
    tokens = g.op("Add", g.op("Add", g.linear("motion", "denoiser.embed"), place), layers[-1])
    distances = np.arange(MAX_TOKENS) - np.arange(MAX_TOKENS)[:, None] + MAX_TOKENS - 1
    distances_flat, square = g.integers(*distances.ravel().tolist()), g.op("Concat", count, count, axis=0)
    for index in range(BLOCKS):
        block, layer = f"denoiser.blocks.{index}", layers[6 * index : 6 * index + 6]
        biases = g.op("Gather", g.weight(f"{block}.distance_bias"), distances_flat, axis=1)
        bias = g.op("Slice", g.reshape(biases, HEADS, MAX_TOKENS, -1), g.integers(0, 0), square, g.integers(1, 2))
        attended = _attend(g, g.linear(modulate(tokens, *layer[:2]), f"{block}.query_key_value"), bias)
        tokens = g.op("Add", tokens, g.op("Mul", g.linear(attended, f"{block}.attended"), layer[2]))
        hidden = g.op("Relu", g.linear(modulate(tokens, *layer[3:5]), f"{block}.expand"))
        tokens = g.op("Add", tokens, g.op("Mul", g.linear(g.op("Mul", hidden, hidden), f"{block}.contract"), layer[5]))
    points = g.op("Mul", g.linear(modulate(tokens, layers[-3], layers[-2]), "denoiser.output"), g.floats(2))
    inputs: dict[str, list[int | str]] = {
        "motion": [1, "tokens", FRAMES_A_TOKEN * network.INPUTS],
        "modulation": ["batch", MODULATIONS, WIDTH],
    }
    g.save(path, inputs, {"points": (points, ["batch", "tokens", 2 * body.FEATURES])})


def _attend(g: GraphBuilder, projected: str, bias: str) -> str:
    heads = g.op("Transpose", g.reshape(projected, 0, 0, 3 * HEADS, -1), perm=[0, 2, 1, 3])
    query, key, value = g.split(heads, 3, 1)
    scores = g.op("MatMul", query, g.op("Transpose", key, perm=[0, 1, 3, 2]))
    scores = g.op("Add", g.op("Mul", scores, g.floats((WIDTH // HEADS) ** -0.5)), bias)
    attended = g.op("MatMul", g.op("Softmax", scores, axis=-1), value)
    return g.reshape(g.op("Transpose", attended, perm=[0, 2, 1, 3]), 0, 0, WIDTH)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    model = MotionModel()
    model.load_state_dict(torch.load(arguments.work / "motion.pt")["model"])
    export(model, load_segments(arguments.work), arguments.folder)


if __name__ == "__main__":
    main()
