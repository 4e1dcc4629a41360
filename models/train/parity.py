"""Records what PyTorch makes of the committed weights, for `models/builtin/parity.rs` to compare with."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import torch

from . import body
from .directions import MASKS
from .export import load
from .reader.minilm import MiniLm
from .sampler import sample
from .terms import encode_step
from .vocabulary import Step

WEIGHTS = Path(__file__).parents[1] / "weights"
FIXTURE = Path(__file__).parents[1] / "fixtures" / "pytorch.json"
PROMPT, FRAMES = "run left", 32


@torch.inference_mode()
def record() -> dict[str, Any]:
    model = load(WEIGHTS)
    terms = torch.from_numpy(encode_step(Step("run", direction="left")))
    index = torch.arange(FRAMES * body.FEATURES).view(FRAMES, -1)
    noise = (index**3 % 10007 * 7919 % 10007) / 10007 * 3.5 - 1.75
    given = torch.zeros(FRAMES, MASKS)
    free = sample(model, terms, noise, torch.zeros_like(noise), given)
    given[:8, :2] = given[-8:, :2] = given[8:12, 0] = given[16, 1] = given[18:22, 3] = given[20, 6] = 1
    motion = body.decode(free.numpy())
    arrays = {
        "states": MiniLm().encode([PROMPT.split()])[0],
        "terms": terms.numpy(),
        "free": free.numpy(),
        "constrained": sample(model, terms, noise, free.flip(0), given).numpy(),
        "reaches": body.reaches(free.flip(0).numpy()),
        "last_positions": motion.positions()[-1],
        "encoded": body.encode(motion),
    }
    rounded = {name: np.round(array.astype(float), 5).ravel().tolist() for name, array in arrays.items()}
    return {"prompt": PROMPT, "given": given.bool().tolist()} | rounded


if __name__ == "__main__":
    FIXTURE.write_text(json.dumps(record(), separators=(",", ":")) + "\n", encoding="utf-8")
