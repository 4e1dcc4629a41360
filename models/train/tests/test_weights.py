"""The committed weights follow values that they are given. Run with -s to see the errors."""

import numpy as np
import pytest
import torch
from train import body
from train.directions import GIVEN_POSE, GIVEN_REACHES, GIVEN_TRAJECTORY, MASKS
from train.export import load
from train.library import CONTEXT_FRAMES
from train.parity import WEIGHTS
from train.sampler import sample
from train.terms import encode_step
from train.vocabulary import Step

FRAMES = 96


@pytest.fixture(scope="module")
def generate():
    model = load(WEIGHTS)

    @torch.inference_mode()
    def run(action, seed, known=None, given=None):
        terms = torch.from_numpy(encode_step(action if isinstance(action, Step) else Step(action)))
        noise = torch.randn(FRAMES, body.FEATURES, generator=torch.Generator().manual_seed(seed))
        if known is None:
            known, given = torch.zeros_like(noise), torch.zeros(FRAMES, MASKS)
        return sample(model, terms, noise, known, given)

    return run


def pose_error(first, second):
    """The mean distance between joints, relative to the root."""
    poses = [body.decode(frame[None].numpy().copy()).positions() for frame in (first, second)]
    return float(np.linalg.norm(poses[0] - poses[1], axis=-1).mean())


@pytest.mark.parametrize(
    ("frames", "checked"),
    [(slice(0, CONTEXT_FRAMES), CONTEXT_FRAMES - 1), (slice(-CONTEXT_FRAMES, None), -CONTEXT_FRAMES), (48, 48)],
    ids=["first frames", "last frames", "a key pose"],
)
def test_given_poses_are_followed(generate, frames, checked):
    given = torch.zeros(FRAMES, MASKS)
    given[frames, GIVEN_POSE] = 1
    given[frames, GIVEN_TRAJECTORY] = float(isinstance(frames, slice))
    errors = []
    for seed, action in enumerate(["walk", "run", "dance", "boxing", "sneak", "jump"]):
        known = generate(action, seed)
        tries = [generate(action, seed + 10, known, given), generate(action, seed + 10)]
        errors.append([pose_error(features[checked], known[checked]) for features in tries])
    with_them, without = np.mean(errors, 0)
    print(f"{with_them * 100:.1f} cm when given, {without * 100:.1f} cm when not")
    assert with_them < 0.4 * without


def test_a_given_trajectory_is_followed(generate):
    given, errors = torch.zeros(FRAMES, MASKS), []
    given[:, GIVEN_TRAJECTORY] = 1
    for seed, (action, speed, turn) in enumerate([("walk", 1.0, 0.5), ("walk", 1.4, -0.4), ("run", 3.0, 0.3)]):
        known = generate(action, seed).clone()
        known[:, body.TRAJECTORY] = torch.tensor([0, speed, turn])
        tries = [generate(action, seed + 10, known, given), generate(action, seed + 10), known]
        *paths, wanted = (body.decode(features.numpy()).hips[:, [0, 2]] for features in tries)
        errors.append([np.linalg.norm(path - wanted, axis=-1).mean() for path in paths])
    with_it, without = np.mean(errors, 0)
    print(f"{with_it * 100:.1f} cm when given, {without * 100:.1f} cm when not")
    assert with_it < 0.4 * without


def test_given_reaches_are_followed(generate):
    errors = []
    cases = [(Step(right_arm="point"), "idle", 1), (Step(right_arm="wave"), "walk", 1), ("sit", "sit", 4)]
    for seed, (source, action, part) in enumerate(cases):
        known, given = generate(source, seed), torch.zeros(FRAMES, MASKS)
        given[60:80, GIVEN_REACHES.start + part] = 1
        tries = [generate(action, seed + 10, known, given), generate(action, seed + 10), known]
        *places, wanted = (body.reaches(features[60:80].numpy())[:, part] for features in tries)
        errors.append([np.linalg.norm(place - wanted, axis=-1).mean() for place in places])
    with_it, without = np.mean(errors, 0)
    print(f"{with_it * 100:.1f} cm when given, {without * 100:.1f} cm when not")
    assert with_it < 0.4 * without
