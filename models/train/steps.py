"""Turns the sliding that a blend leaves in planted feet into steps."""

import numpy as np

from . import body, limbs
from .body import Array

# Less than this is a shift of weight, which takes no step.
SHORTEST_STEP = 0.05
LOWEST_STEPPING_HIPS = 0.5


def replant(features: Array) -> Array:
    """The same first and last frames. Between them a foot moves only while it is off the ground."""
    frames = len(features)
    posed = body.in_place(features)
    root, to_world = body.roots(features)
    soles = np.einsum("tij,tfpj->tfpi", to_world, posed.soles()) + root[:, None, None]
    planted = posed.contacts.reshape(-1, 2, 2).copy()
    held = planted[1:] & planted[:-1]
    slip = (np.diff(soles, axis=0) * held[..., None]).sum(2) / np.maximum(held.sum(2), 1)[..., None] * [1, 0, 1]
    slid = np.cumsum(np.pad(slip, [(1, 0), (0, 0), (0, 0)]), 0)
    distances = np.linalg.norm(slid[-1], axis=-1)
    if posed.hips[:, 1].min() < LOWEST_STEPPING_HIPS or frames < 8:
        posed.contacts[1:] &= np.linalg.norm(np.diff(soles, axis=0), axis=-1).reshape(-1, 4) * body.FPS < 0.6
        return body.with_pose(features, posed)
    shifts = np.zeros((frames, 2, 3))
    swinging = np.pad(~held.any(2), [(1, 0), (0, 0)])
    stepping = [foot for foot in np.argsort(-distances) if distances[foot] > SHORTEST_STEP]
    for foot in (0, 1):
        moved = body.ease(frames, 0, frames - 1)
        if swinging[:, foot].sum() >= 4:
            moved = np.cumsum(swinging[:, foot]) / swinging[:, foot].sum()
        elif foot in stepping:
            start, end = (0.1, 0.8) if len(stepping) == 1 else ((0, 0.55), (0.45, 1))[stepping.index(foot)]
            moved = body.ease(frames, start * (frames - 1), end * (frames - 1))
            shifts[:, foot, 1] = min(0.02 + 0.15 * distances[foot], 0.08) * 4 * moved * (1 - moved)
            planted[(moved > 0.02) & (moved < 0.98), foot] = False
        shifts[:, foot] += moved[:, None] * slid[-1, foot] - slid[:, foot]
    # Blended legs are not as long as either pair, so they would hover or sink.
    height = soles[..., 1].min(2)
    fade = np.minimum(np.minimum(np.arange(frames), np.arange(frames)[::-1]) / 2, 1)[:, None]
    shifts[..., 1] -= fade * height * ((height < 0) | (~swinging & (height < 0.1)))
    shifts = body.smooth(shifts, 0.7)
    limbs.reach_ankles(posed, posed.positions()[:, body.FEET] + np.einsum("tji,tfj->tfi", to_world, shifts))
    posed.contacts = planted.reshape(-1, 4)
    return body.with_pose(features, posed)
