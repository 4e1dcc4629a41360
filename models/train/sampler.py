"""The sampler in PyTorch: the reference for `models/builtin/sampler.rs`, and its benchmark peer."""

import torch
from torch import Tensor

from . import body
from .directions import GIVEN_POSE
from .network import MotionModel

STEPS, GUIDANCE = 10, 2.0
# Late steps only add detail, which guidance would exaggerate.
GUIDED_UNTIL = 0.5
# Beside a given pose, guidance would yank the body into the action.
GUIDANCE_RAMP_FRAMES = 24
# The network all but ignores a lone pose that the step does not call for. So its predictions are drawn to that pose
# over some frames, and the last steps are left to make that natural.
PULLED_UNTIL, PULL_FRAMES = 0.7, 20


@torch.inference_mode()
def sample(
    model: MotionModel,
    terms: Tensor,
    noise: Tensor,
    known: Tensor,
    given: Tensor,
    steps: int = STEPS,
    guidance: float = GUIDANCE,
) -> Tensor:
    """One window of features. `noise` and `known` are [frames, features] and `given` is [frames, masks].

    The places that are given for reaching joints are those that they have in `known`.
    """
    times = (torch.arange(steps + 1) / steps) ** 2
    passes_terms = torch.stack([terms, torch.zeros_like(terms)]).repeat(steps, 1)
    modulations = model.conditioner(passes_terms, times[:-1].repeat_interleave(2)).view(steps, 2, -1)
    scaled = (known - model.mean) * model.scale
    reaches = (known @ torch.from_numpy(body.REACH_MATRIX)).view(len(known), -1, 3)
    from_given = (torch.arange(len(given))[:, None] - given[:, GIVEN_POSE].nonzero().T).abs()
    nearest = torch.cat([from_given, torch.full((len(given), 1), GUIDANCE_RAMP_FRAMES)], 1).amin(1, keepdim=True)
    strength = 1 + (guidance - 1) * nearest / GUIDANCE_RAMP_FRAMES
    poses = torch.nn.functional.pad(given[:, GIVEN_POSE], (1, 1))
    lone = (poses[1:-1] - poses[:-2] - poses[2:] > 0).nonzero()[:, 0].tolist()
    state = noise
    for step, (time, next_time) in enumerate(zip(times.tolist(), times[1:].tolist(), strict=False)):
        passes = 2 if time < GUIDED_UNTIL and guidance != 1 else 1
        clean = model.predict(state, scaled, given, reaches, modulations[step, :passes])
        target = clean[-1].lerp(clean[0], strength)
        for frame in lone if time < PULLED_UNTIL else []:
            nearness = (1 - (torch.arange(len(given))[:, None] - frame).abs() / PULL_FRAMES).clamp(min=0)
            miss = (scaled[frame] - target[frame]) * (torch.arange(body.FEATURES) >= body.TRAJECTORY.stop)
            target = target + nearness**2 * (3 - 2 * nearness) * miss
        state = state.lerp(target, (next_time - time) / (1 - time))
    return state / model.scale + model.mean
