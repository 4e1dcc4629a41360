import numpy as np
import pytest
import torch
from scipy.spatial.transform import Rotation
from train import body, joins, limbs
from train.authored import moves
from train.authored.catalogue import KEYED
from train.authored.keys import animate
from train.clean import clean
from train.corpus import Take
from train.losses import sole_speeds
from train.reader.labels import KNOWN_ACTIONS
from train.reader.patterns import phrases


def random_motion(seed, frames=60):
    random = np.random.default_rng(seed)
    turns = body.smooth(random.normal(size=(frames, len(body.JOINTS), 3)), 5)
    rotations = Rotation.from_rotvec(turns.reshape(-1, 3)).as_matrix().reshape(frames, -1, 3, 3)
    hips = np.cumsum(body.smooth(random.normal(size=(frames, 3)), 5) * 0.1, 0) + [0, 1, 0]
    headings = body.yaw(np.linspace(0, random.uniform(-4, 4), frames))
    return body.Motion(hips, headings[:, None] @ rotations, random.random((frames, 4)) > 0.5)


def pairwise_distances(motion):
    points = motion.positions()[::10].reshape(-1, 3)
    return np.linalg.norm(points[:, None] - points, axis=-1)


@pytest.mark.parametrize("seed", range(5))
def test_features_keep_the_motion_up_to_where_it_starts(seed):
    motion = random_motion(seed)
    decoded = body.decode(body.encode(motion))
    assert np.allclose(pairwise_distances(decoded), pairwise_distances(motion), atol=1e-3)
    assert np.allclose(decoded.hips[:, 1], motion.hips[:, 1], atol=1e-4)
    assert (decoded.contacts == motion.contacts).all()


@pytest.mark.parametrize("seed", range(5))
def test_mirrored_features_are_the_reflected_motion(seed):
    features = body.encode(random_motion(seed))
    reflected = body.decode(features).positions()[:, body.MIRRORED_JOINTS] * [-1, 1, 1]
    assert np.allclose(body.decode(body.mirror(features)).positions(), reflected, atol=1e-4)


def test_the_skate_loss_measures_the_speed_of_the_soles():
    features = body.encode(random_motion(0))
    expected = np.linalg.norm(np.diff(body.decode(features).soles(), axis=0), axis=-1).reshape(-1, 4) * body.FPS
    assert np.allclose(sole_speeds(torch.from_numpy(features)[None])[0].norm(dim=-1), expected, atol=0.1)


def test_a_join_has_no_jump_and_ends_on_the_second_piece():
    random = np.random.default_rng(0)
    past, future = body.encode(animate(moves.KNEEL, random))[:30], body.encode(animate(moves.CHOP, random))[12:]
    joined = joins.join(past, future)
    steps = abs(np.diff(joined[:, body.ROTATIONS], axis=0)).max(1)
    assert steps[len(past) - 1] < 1.5 * steps[: len(past) - 1].max()
    assert (joined[-10:] == future[-10:]).all()


def test_cleaning_grounds_a_hovering_take_and_stills_its_feet():
    frames = 60
    rotations = np.tile(np.eye(3, dtype=np.float32), (frames, len(body.JOINTS), 1, 1))
    motion = body.Motion(np.tile([0.0, 1.0, 0.0], (frames, 1)), rotations, np.zeros((frames, 4)))
    shaky_ankles = (
        motion.positions()[:, body.FEET]
        + [0, 0.04, 0]
        + 0.02 * np.sin(np.arange(frames) / 4)[:, None, None] * [1, 0, 0]
    )
    cleaned = clean(Take("made/up", "", motion, shaky_ankles))
    assert cleaned.contacts.all()
    assert abs(cleaned.soles()[..., 1]).max() < 0.005
    assert np.ptp(cleaned.soles()[..., 0], axis=0).max() < 0.005


def test_every_action_has_wordings():
    assert {phrase.tags.get("action") for phrase in phrases("actions")} >= set(KNOWN_ACTIONS)


def test_reaches_are_where_forward_kinematics_puts_them():
    features = body.encode(random_motion(3))
    assert np.allclose(body.reaches(features), body.in_place(features).positions()[:, body.REACHING], atol=0.03)


@pytest.mark.parametrize("seed", range(5))
def test_a_wrist_arrives_at_its_target_and_the_feet_stay(seed):
    motion, hand = random_motion(seed), seed % 2
    before = motion.positions()
    target = before[:, body.SHOULDERS[hand]] + 0.35 * body.unit(np.random.default_rng(seed).normal(size=3))
    limbs.reach_wrist(motion, hand, target, np.array([0.3, -1, -0.5]))
    after = motion.positions()
    assert np.median(np.linalg.norm(after[:, body.HANDS[hand]] - target, axis=-1)) < 1e-3
    assert np.allclose(after[:, body.FEET], before[:, body.FEET], atol=1e-4)


@pytest.mark.parametrize(("step", "keys"), KEYED, ids=[step.action for step, _ in KEYED])
def test_a_keyed_move_stays_above_the_floor_and_no_joint_snaps(step, keys):
    motion = animate(keys, np.random.default_rng(0))
    assert motion.soles()[..., 1].min() > -0.02
    assert limbs.turn_speeds(motion.rotations).max() < 1.2
