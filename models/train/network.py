"""The denoiser: a small transformer over four-frame tokens that predicts clean motion."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from . import body
from .directions import GIVEN_REACHES, MASKS
from .library import LONGEST_WINDOW
from .terms import TERMS

WIDTH, BLOCKS, HEADS = 192, 6, 4
FRAMES_A_TOKEN = 4
MAX_TOKENS = LONGEST_WINDOW // FRAMES_A_TOKEN
TIME_FREQUENCIES = torch.logspace(0, 1.6, 16)
# For each frame: the features, the masks, and a place for each reaching joint.
INPUTS = body.FEATURES + MASKS + 3 * len(body.REACHING)
MASK, REACH_SCALE = 4.0, 8.0

# Features are multiplied by these, so that what an animator notices first rises out of the noise first.
_JOINT_SCALES = [4, 3, 4, 2, 3] + [2.5, 3.5, 3.5, 2] * 2 + [5, 4.5, 3] * 2
FEATURE_SCALE = np.concatenate([[4, 3.5, 2.5, 20, 16, 20], np.repeat(_JOINT_SCALES, 6), [2] * 4]).astype(np.float32)


class Conditioner(nn.Module):
    """Turns a step's terms and the noise level into a scale, a shift and a gate for every layer.

    It does not see the motion, so sampling runs it once for all steps.
    """

    def __init__(self) -> None:
        super().__init__()
        self.terms = nn.Parameter(torch.randn(len(TERMS), WIDTH) * 0.5)
        self.time = nn.Linear(32, WIDTH)
        self.mix = nn.Sequential(nn.Linear(WIDTH, 2 * WIDTH), nn.SiLU(), nn.Linear(2 * WIDTH, WIDTH))
        self.modulation = zeroed(nn.Linear(WIDTH, (6 * BLOCKS + 3) * WIDTH))

    def forward(self, terms: Tensor, time: Tensor) -> Tensor:
        """No terms at all is the unguided pass."""
        phases = time[:, None] * TIME_FREQUENCIES
        condition = terms @ self.terms + self.time(torch.cat([phases.sin(), phases.cos()], -1))
        modulation: Tensor = self.modulation(functional.silu(condition + self.mix(condition)))
        return modulation


def zeroed(layer: nn.Linear) -> nn.Linear:
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


def modulate(tokens: Tensor, scale: Tensor, shift: Tensor) -> Tensor:
    return torch.addcmul(shift, functional.layer_norm(tokens, (WIDTH,)), 1 + scale)


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.query_key_value = nn.Linear(WIDTH, 3 * WIDTH, bias=False)
        self.attended = zeroed(nn.Linear(WIDTH, WIDTH, bias=False))
        self.expand = nn.Linear(WIDTH, 4 * WIDTH, bias=False)
        self.contract = zeroed(nn.Linear(4 * WIDTH, WIDTH, bias=False))
        # A learned bias by distance. Heads start out looking back, ahead, nearby and everywhere.
        ahead = torch.arange(1.0 - MAX_TOKENS, MAX_TOKENS)
        looks = [-1.2 * (ahead + 1).abs(), -1.2 * (ahead - 1).abs(), -0.35 * ahead.abs(), -0.03 * ahead.abs()]
        self.distance_bias = nn.Parameter(torch.stack(looks).clamp(min=-8))

    def forward(self, tokens: Tensor, modulation: tuple[Tensor, ...], distances: Tensor) -> Tensor:
        batch, count, _ = tokens.shape
        projected = self.query_key_value(modulate(tokens, *modulation[:2]))
        query, key, value = projected.view(batch, count, 3, HEADS, -1).permute(2, 0, 3, 1, 4)
        bias = self.distance_bias[:, distances][None]
        attended = (query @ key.transpose(2, 3) * (WIDTH // HEADS) ** -0.5 + bias).softmax(-1) @ value
        tokens = torch.addcmul(tokens, self.attended(attended.transpose(1, 2).flatten(2)), 1 + modulation[2])
        hidden = self.expand(modulate(tokens, *modulation[3:5])).relu()
        return torch.addcmul(tokens, self.contract(hidden * hidden), 1 + modulation[5])


class Denoiser(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Linear(FRAMES_A_TOKEN * INPUTS, WIDTH)
        self.from_start = nn.Parameter(torch.randn(MAX_TOKENS, WIDTH) * 0.1)
        self.from_end = nn.Parameter(torch.randn(MAX_TOKENS, WIDTH) * 0.05)
        self.blocks = nn.ModuleList(Block() for _ in range(BLOCKS))
        self.output = zeroed(nn.Linear(WIDTH, 2 * body.FEATURES))

    def forward(self, motion: Tensor, modulation: Tensor) -> Tensor:
        """`motion` is [batch, frames, INPUTS].

        Gives one spline control point for every two frames, so that tokens meet without a seam.
        """
        batch, frames, _ = motion.shape
        count = frames // FRAMES_A_TOKEN
        layers = modulation.view(batch, -1, 1, WIDTH).unbind(1)
        place = self.from_start[:count] + self.from_end[MAX_TOKENS - count :]
        tokens = self.embed(motion.reshape(batch, count, -1)) + place + layers[-1]
        distances = torch.arange(count) - torch.arange(count)[:, None] + MAX_TOKENS - 1
        for index, block in enumerate(self.blocks):
            tokens = block(tokens, layers[6 * index : 6 * index + 6], distances)
        # Rounding to bfloat16 here would show as jitter.
        with torch.autocast("cpu", enabled=False):
            points: Tensor = self.output(modulate(tokens, layers[-3], layers[-2]))
        return 2 * points.view(batch, 2 * count, -1)


def subdivide(points: Tensor) -> Tensor:
    """A quadratic B-spline, two frames a control point."""
    before = torch.cat([2 * points[:, :1] - points[:, 1:2], points[:, :-1]], 1)
    after = torch.cat([points[:, 1:], 2 * points[:, -1:] - points[:, -2:-1]], 1)
    return torch.stack([points.lerp(before, 0.25), points.lerp(after, 0.25)], 2).flatten(1, 2)


class MotionModel(nn.Module):
    mean: Tensor
    scale: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.conditioner = Conditioner()
        self.denoiser = Denoiser()
        self.register_buffer("mean", torch.zeros(body.FEATURES))
        self.register_buffer("scale", torch.from_numpy(FEATURE_SCALE))

    def predict(self, noisy: Tensor, known: Tensor, given: Tensor, reaches: Tensor, modulation: Tensor) -> Tensor:
        """The clean motion, all scaled. Where `given` is set, the model sees `known` and `reaches` (in metres)."""
        seen = torch.where(feature_mask(given), known, noisy)
        places = REACH_SCALE * (reaches - torch.from_numpy(body.USUAL_REACHES)) * given[..., GIVEN_REACHES, None]
        motion = torch.cat([seen, MASK * given, places.flatten(-2)], -1).expand(len(modulation), -1, -1)
        return subdivide(self.denoiser(motion, modulation))


def feature_mask(given: Tensor) -> Tensor:
    return given[..., (torch.arange(body.FEATURES) >= body.TRAJECTORY.stop).long()] > 0
