import hashlib
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from train.evaluation import calibration, realism
from train.evaluation.cases import PROMPTS, Ask, read_cases
from train.evaluation.judges import gaits, gestures, manners, moves, strikes
from train.evaluation.judges.hands import has_shape
from train.evaluation.judges.verdict import faults
from train.evaluation.performance import FPS, OUTWARD, Performance, swings
from train.vocabulary import ACTIONS, BOTH_ARMS, COMPASS, MANNERS, ONE_ARM
from train.withheld import WITHHELD

CORPUS = Path(__file__).parents[4] / "shared" / "corpus"
LISTS = ("composed.txt", "single.txt", "unknown.txt")
STANDING = {
    "pelvis": (0, 0.98, 0), "chest": (0, 1.37, 0), "neck": (0, 1.51, 0), "head": (0, 1.62, 0),
    "collar": (0.03, 1.44, 0), "shoulder": (0.18, 1.44, 0), "elbow": (0.2, 1.16, 0), "wrist": (0.22, 0.9, 0),
    "hip": (0.09, 0.94, 0), "knee": (0.09, 0.51, 0), "ankle": (0.09, 0.08, 0),
}  # fmt: skip


def standing(seconds):
    """A puppet whose points the functions below move."""
    frames = round(seconds * FPS)
    rest = {joint: np.array(point, float) * (OUTWARD if point[0] else 1) for joint, point in STANDING.items()}
    points = {joint: np.repeat(point[None], frames, 0) for joint, point in rest.items()}
    return Performance(points, {joint: np.tile(np.eye(3), (*it.shape[:-1], 1, 1)) for joint, it in points.items()})


def shifted(p, offsets):
    points = {joint: (track.swapaxes(0, -2) + offsets).swapaxes(0, -2) for joint, track in p.points.items()}
    return Performance(points, p.rotations)


def walking(speeds, degrees=0):
    p = standing(len(speeds) / FPS)
    way = np.array([np.sin(np.radians(degrees)), 0, np.cos(np.radians(degrees))])
    p.points["ankle"] += 0.3 * np.sin(np.arange(len(p)) * 2 * np.pi / 33)[:, None, None] * np.array([way, -way])
    return shifted(p, np.cumsum(speeds)[:, None] / FPS * way)


def jumping(count):
    arc = np.maximum(0.3 - 4.9 * (np.arange(-22, 23) / FPS) ** 2, 0)
    return shifted(standing(1.5 * count), np.tile(arc, count)[:, None] * [0, 1, 0])


def bowing():
    p = standing(2)
    p.points["neck"][:, 2] = 0.4 * np.sin(np.linspace(0, np.pi, len(p))) ** 2
    return p


def in_turn(first, second):
    second = shifted(second, first.travel[-1:] + first.centre[:1] - second.centre[:1])
    return Performance(
        {joint: np.concatenate([track, second.points[joint]]) for joint, track in first.points.items()},
        {joint: np.concatenate([track, second.rotations[joint]]) for joint, track in first.rotations.items()},
    )


def missing(p, action, **slots):
    return faults(p, [Ask(action, {slot: str(value) for slot, value in slots.items()})], {})


def test_the_frozen_lists_are_unchanged():
    digests = [hashlib.sha256((PROMPTS / name).read_text("utf-8").encode()).hexdigest()[:12] for name in LISTS]
    assert digests == ["9ae41f2b40f7", "79c297290dd0", "956220921fb2"]
    assert len(read_cases("composed.txt")) >= 200


def test_the_development_lists_give_away_no_frozen_prompt_or_withheld_combination():
    development = [case for name in LISTS for case in read_cases(f"development/{name}")]
    frozen = {case.prompt.lower() for name in LISTS for case in read_cases(name)}
    assert not frozen & {case.prompt.lower() for case in development}
    for ask in (ask for case in development for ask in case.asks):
        for slot, value in ask.slots.items():
            mirrored = value.replace("left", "?").replace("right", "left").replace("?", "right")
            assert not {(ask.action, slot.split("_")[-1], it) for it in (value, mirrored)} & WITHHELD


def test_the_whole_vocabulary_has_judges():
    assert {*gaits.GAIT_JUDGES, *moves.MOVE_JUDGES, *strikes.STRIKE_JUDGES} == set(ACTIONS) - {"other"}
    assert set(gestures.ARM_JUDGES) == {*ONE_ARM, *BOTH_ARMS}
    assert set(manners.CUES) == set(MANNERS)


def test_standing_still_passes_for_nothing_else():
    p = standing(4)
    assert [action for action in ACTIONS if action != "other" and not missing(p, action)] == ["idle"]
    assert [gesture for gesture in gestures.ARM_JUDGES if not missing(p, "idle", arm=gesture)] == []
    assert not any(manners.shows_manner(p, p, manner) for manner in MANNERS)


def test_standing_still_does_no_modified_prompt():
    cases = [case for case in read_cases("composed.txt") if case.group != "negation"]
    plain = dict.fromkeys(ACTIONS, standing(4))
    assert all(faults(standing(case.seconds), case.asks, plain) for case in cases)


@pytest.mark.parametrize("direction", COMPASS)
def test_a_walk_goes_one_way_only(direction):
    p = walking([1.2] * 120, COMPASS[direction])
    assert [way for way in (*COMPASS, "in_place") if not missing(p, "walk", direction=way)] == [direction]


def test_a_speed_must_hold_in_every_stride():
    assert missing(walking([1.53] * 120), "walk", speed=1.5) == []
    assert missing(walking([1.56] * 120), "walk", speed=1.5) == ["speed"]
    assert missing(walking(np.linspace(1.1, 1.75, 120)), "walk", speed=1.5) == ["speed"]


def test_an_overshoot_is_seen_when_another_action_follows():
    asks = [Ask("walk", {"distance": "3"}), Ask("bow")]
    assert faults(in_turn(walking([1.0] * 91), bowing()), asks, {}) == []
    assert faults(in_turn(walking([1.0] * 110), bowing()), asks, {}) == ["distance"]


def test_a_count_is_exact():
    assert [count for count in range(1, 6) if not missing(jumping(3), "jump", count=count)] == [3]


def test_order_and_negation_matter():
    p = in_turn(jumping(1), bowing())
    assert not faults(p, [Ask("jump"), Ask("bow")], {})
    assert faults(p, [Ask("bow"), Ask("jump")], {})
    assert missing(p, "bow", **{"not": "jump"}) == ["not"]


def test_a_gesture_is_on_its_own_side():
    p = standing(4)
    p.points["wrist"][:, 0] = (0.3, 1.95, 0.1)
    assert missing(p, "idle", left_arm="raised") == []
    assert missing(p, "idle", right_arm="raised") == ["right_arm"]


def test_a_fist_is_told_from_an_open_hand():
    p = standing(1)
    p.points["finger"] = np.tile(np.arange(3)[:, None] * [0.03, 0, 0], (len(p), 2, 5, 1, 1))
    p.rotations["finger"] = np.tile(np.eye(3), (len(p), 2, 5, 3, 1, 1))
    p.rotations["finger"][:, 0] = Rotation.from_euler("z", [[-80], [-170], [-240]], degrees=True).as_matrix()
    assert has_shape(p, "fist")[0].tolist() == [True, False]
    assert has_shape(p, "open")[0].tolist() == [False, True]


def test_a_flipped_forearm_is_a_snap():
    p = standing(1)
    assert not realism.is_snap(realism.largest_step(p))
    p.rotations["elbow"][15:, 1] = Rotation.from_euler("x", 120, degrees=True).as_matrix()
    assert realism.largest_step(p)[0] == pytest.approx(120)
    assert realism.is_snap(realism.largest_step(p))


def test_skate_is_the_speed_of_a_sliding_stance():
    assert realism.skate(shifted(standing(2), np.arange(60)[:, None] * [0.05 / FPS, 0, 0])) == pytest.approx(5)


@pytest.mark.parametrize("seed", range(5))
def test_swings_ignore_ripples(seed):
    ripples = np.random.default_rng(seed).uniform(-0.2, 0.2, 300)
    assert swings(ripples, 0.5) == 0
    assert swings(np.cos(np.linspace(0, 6 * np.pi, 300)) + ripples, 0.5) == 6


@pytest.mark.skipif(not CORPUS.is_dir(), reason="there is no ../shared")
def test_the_judges_recognise_real_takes():
    own, others = calibration.pooled([*calibration.judge_rows(CORPUS), calibration.manner_row(CORPUS)])
    assert own > 0.85
    assert others < 0.12
