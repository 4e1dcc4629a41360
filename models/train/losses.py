"""What the denoiser is asked to get right."""

import numpy as np
import torch
from torch import Tensor

from . import body
from .directions import GIVEN_POSE, GIVEN_REACHES
from .muon import HAS_BFLOAT16
from .network import MotionModel, feature_mask
from .terms import encode_step
from .windows import Window

_AXES = body.columns(joint for joint in range(len(body.JOINTS)) if joint not in body.HANDS)


def sole_speeds(features: Tensor) -> Tensor:
    """Each heel's and ball's velocity in m/s. With bone axes as features, forward kinematics is a sum."""
    axes = torch.unflatten(features[..., body.ROTATIONS], -1, (-1, 2, 3))
    x, y = axes.unbind(-2)
    hip_joints = features[..., None, body.HIPS_OFFSET] + x[:, :, :1] * torch.from_numpy(body.OFFSETS[body.THIGHS, :1])
    legs = body.THIGH * y[:, :, body.THIGHS] + body.SHIN * y[:, :, body.KNEES] + body.ANKLE_HEIGHT * y[:, :, body.FEET]
    heels = hip_joints - legs
    balls = heels + body.BALL_AHEAD * torch.linalg.cross(x[:, :, body.FEET], y[:, :, body.FEET])
    soles = torch.stack([heels, balls], 3).flatten(2, 3)
    sideways, forward, turn = features[:, 1:, None, body.TRAJECTORY].unbind(-1)
    before = soles[:, :-1]
    carried = torch.stack([sideways + turn * before[..., 2], 0 * before[..., 1], forward - turn * before[..., 0]], -1)
    return soles.diff(dim=1) * body.FPS + carried


def liveliness(clean: Tensor) -> Tensor:
    """A weight for each frame that favours the moments of a window in which something happens."""
    movement = torch.gradient(clean[..., body.ROTATIONS], dim=1)[0].norm(dim=-1)[:, None] + 1
    movement = torch.nn.functional.avg_pool1d(movement, 9, 1, 4, count_include_pad=False).transpose(1, 2)
    weights: Tensor = movement / movement.mean(1, keepdim=True)
    return weights


def key_pose_weight(given: Tensor) -> Tensor:
    """A lone given pose is one frame in a hundred, and would otherwise be cheap to ignore."""
    poses = given[:, None, :, GIVEN_POSE]
    lone = poses * (torch.nn.functional.avg_pool1d(poses, 3, 1, 1) < 0.5)
    spread: Tensor = torch.nn.functional.conv1d(lone, torch.tensor([[[2.0, 5, 12, 5, 2]]]), padding=2)
    return spread.transpose(1, 2)


def reach_loss(predicted: Tensor, features: Tensor, given: Tensor) -> Tensor:
    misses = ((predicted - features) @ torch.from_numpy(body.REACH_MATRIX)).view(*given.shape[:2], -1, 3)
    masks = given[..., GIVEN_REACHES]
    return 12 * (misses.square().sum(-1) * masks).sum((1, 2)) / (masks.sum((1, 2)) + 8)


def limb_loss(predicted: Tensor, features: Tensor) -> Tensor:
    """Hands must be in the right place, and no axis may shrink: one that passes near zero flips its limb."""
    misses = (predicted - features) @ torch.from_numpy(body.REACH_MATRIX[:, :6])
    axes = torch.unflatten(predicted[..., _AXES], -1, (-1, 3))
    shrinkage: Tensor = (0.9 - axes.norm(dim=-1)).relu().square().mean((1, 2))
    return 3 * misses.square().mean((1, 2)) + 4 * shrinkage


def batch_loss(model: MotionModel, windows: list[Window]) -> tuple[Tensor, Tensor]:
    features = torch.from_numpy(np.stack([window.features for window in windows]))
    given = torch.from_numpy(np.stack([window.given for window in windows]))
    clean = (features - model.mean) * model.scale
    # Mostly high noise, where the action is decided.
    times = torch.sigmoid(-1.3 + 1.3 * torch.randn(len(windows))) * (torch.rand(len(windows)) > 0.06)
    noisy = torch.randn_like(clean).lerp(clean, times[:, None, None])
    reaches = (features @ torch.from_numpy(body.REACH_MATRIX)).view(*given.shape[:2], -1, 3)
    terms = torch.from_numpy(np.stack([encode_step(window.step) for window in windows]))
    modulation = model.conditioner(terms * (torch.rand(len(windows), 1) > 0.07), times)
    with torch.autocast("cpu", enabled=HAS_BFLOAT16):
        predicted = model.predict(noisy, clean, given, reaches, modulation)
    error = (predicted - clean) * (liveliness(clean) + key_pose_weight(given)).sqrt()
    # Errors of pose dwarf errors of movement, and a wave is almost all movement.
    pose_error = error[..., : body.CONTACTS.start]
    change_errors = [(pose_error[:, gap:] - pose_error[:, :-gap]).square().mean((1, 2)) for gap in (1, 4)]
    fit = error.square().mean((1, 2)) + 5 * change_errors[0] + change_errors[1]
    planted = features[:, 1:, body.CONTACTS] * features[:, :-1, body.CONTACTS]
    unscaled = predicted / model.scale + model.mean
    # A trajectory that is given replaces the model's own, so the feet must hold to that one.
    played = torch.where(feature_mask(given) & (torch.arange(body.FEATURES) < body.TRAJECTORY.stop), features, unscaled)
    slip = (sole_speeds(played).square().sum(-1) + 0.01).sqrt()
    skate = (slip * planted).mean((1, 2))
    # While the noise hides which foot is down, the mean of the possible motions has to slide.
    loss = fit + 0.9 * times.clamp(max=0.3) * skate + reach_loss(unscaled, features, given)
    loss = loss + times.clamp(max=0.4) * limb_loss(unscaled, features)
    return (loss / (1 - times).clamp(min=0.25) ** 1.5).mean(), fit.mean().detach()
