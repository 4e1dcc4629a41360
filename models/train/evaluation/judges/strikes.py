"""Actions of one or two limbs: combat, sport and chores. No weapon or tool is there to be seen."""

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..performance import (
    FPS,
    SIDES,
    Array,
    Performance,
    azimuth,
    between,
    elevation,
    length,
    level,
    rate,
    spans,
    swings,
    wrapped,
)
from .gaits import Judge
from .gestures import Arms
from .hands import has_shape
from .moves import jumps


def _lately(signal: Array, frames: int = 9) -> Array:
    """The most over this frame and those just before."""
    return np.asarray(maximum_filter1d(signal, frames, axis=0, origin=(frames - 1) // 2, mode="nearest"))


def _is_upright(p: Performance) -> Array:
    return np.asarray((p.lean < 70) & (p.lift.max(1) < 0.35))[:, None]


def thrusts(p: Performance) -> Array:
    """[frames, side]: the arm has just been driven out straight, and does not merely hang."""
    reach = length(p.arms)
    is_out = (reach > 0.82 * reach.max(initial=0.5)) & between(elevation(p.arms), -55, 50)
    is_in_front = abs(azimuth(p.arms)) < 115
    return np.asarray(
        is_out & is_in_front & (_lately(rate(reach)) > 0.9) & (_lately(p.hand_speed) > 2) & _is_upright(p)
    )


def swipes(p: Performance, speed: float = 3) -> Array:
    """[frames, side]: the hand moves fast, above the hips."""
    return np.asarray((p.hand_speed > speed) & (p.arms[..., 1] > -0.35) & _is_upright(p))


def kicks(p: Performance, height: float = 0.3) -> Array:
    """[frames, side]: a nearly straight leg has just been swung out, while the other stands."""
    leg = p.points["ankle"] - p.points["hip"]
    is_out = (length(leg) > 0.7) & (length(level(leg)) > 0.45) & (p.lift > height)
    is_standing = (p.lift[:, ::-1] < 0.15) & ((p.hips > 0.6) & (length(p.velocity) < 2))[:, None]
    return np.asarray(is_out & (_lately(p.foot_speed) > 2.5) & is_standing)


def count_blows(mask: Array) -> int:
    """Frames that are under a quarter of a second apart belong to one blow."""
    return sum(len(spans(_lately(mask[:, side], 7))) for side in SIDES)


def _with_fist(p: Performance, mask: Array) -> bool:
    return bool((mask & has_shape(p, "fist")).any())


def _hooks(p: Performance) -> Array:
    is_across = abs(p.hand_velocity[..., 1]) < 0.7 * p.hand_speed
    is_elbow_up = p.height("elbow") - p.height("shoulder") > -0.17
    return np.asarray(swipes(p, 2.5) & is_across & is_elbow_up)


def _uppercuts(p: Performance) -> Array:
    return np.asarray((p.hand_velocity[..., 1] > 2) & (p.arms[..., 1] > -0.15) & (length(p.arms) < 0.48))


def _chops(p: Performance) -> Array:
    return np.asarray((p.hand_velocity[..., 1] < -2.2) & (_lately(p.arms[..., 1], 13) > 0.15))


def _slashes(p: Performance) -> bool:
    sweep = np.ptp(p.points["wrist"] - p.centre[:, None], axis=0).max(-1)
    return bool((swipes(p).any(0) & (sweep > 0.65)).any())


def throws(p: Performance) -> Array:
    """[frames, side]: the hand whips past, having been drawn back."""
    drawn_back = _lately(-p.arms[..., 2], 21) > -0.1
    return np.asarray(swipes(p) & drawn_back & (rate(p.arms[..., 2]) > 0))


def _kicks_across(p: Performance) -> bool:
    """The hips turn over, so that the leg is out to their side."""
    return bool((kicks(p) & (abs(azimuth(p.feet)) > 30)).any())


def _sweeps_leg(p: Performance) -> bool:
    leg = level(p.points["ankle"] - p.centre[:, None])
    is_low_and_out = (length(leg) > 0.55) & (p.lift < 0.35) & (p.hips < 0.62)[:, None]
    arcs = abs(wrapped(np.diff(azimuth(leg), axis=0))) * is_low_and_out[1:]
    return bool(arcs.sum(0).max() > 90)


def _kicks_in_flight(p: Performance) -> bool:
    return any(p.height("ankle")[flight].max() > 0.9 and p.lean[flight].max() < 100 for flight in jumps(p))


def _guards(p: Performance) -> bool:
    hands = Arms(p.steady).in_front(-0.42, 0.3, 0.08).any(1).mean() > 0.6
    return bool(hands and np.median(length(p.steady.across("ankle"))) > 0.3 and p.stays and not thrusts(p).any())


def _raises_hands(p: Performance, height: float, speed: float) -> bool:
    return bool(((p.arms[..., 1] > height) & (p.arms[..., 2] > 0.1) & (_lately(p.hand_speed) > speed)).any())


def reaches(p: Performance, distance: float = 0.33) -> Array:
    return length(level(p.arms)) > distance


def _visits_belt(p: Performance) -> bool:
    """A hand is at the hip or over the shoulder at one time, and held out at another."""
    arms = Arms(p)
    at_sheath = (length(arms.on_pelvis - (0, 0.05, 0)) < 0.33) | ((arms.up > 0) & (arms.ahead < 0.05))
    return bool((at_sheath.any(0) & (arms.ahead > 0.25).any(0)).any() and p.stays)


def _draws_bow(p: Performance) -> bool:
    at_cheek = length(p.palms - p.points["head"][:, None]) < 0.33
    return bool((reaches(p, 0.38) & at_cheek[:, ::-1]).any())


def _swings_with_both(p: Performance) -> bool:
    return bool(((p.hand_speed.min(1) > 1.8) & (p.hands_apart < 0.35)).any() and np.ptp(p.heading) > 45)


def _works(p: Performance, axis: int, size: float, hands: int = 1, lowest: float = -0.5) -> bool:
    """So many hands go to and fro in front of the body, along this axis of it."""
    p = p.steady
    is_working = [swings(p.arms[:, side, axis], size) >= 3 and np.median(p.arms[:, side, 1]) > lowest for side in SIDES]
    return sum(is_working) >= hands and bool(p.arms[..., 2].max() > 0.1) and p.stays


def _knocks(p: Performance) -> bool:
    ahead = p.palms @ p.facing[0, :, 2]
    return p.stays and any(swings(ahead[p.arms[:, side, 1] > -0.25, side], 0.02) >= 4 for side in SIDES)


def _holds_one_out(p: Performance) -> bool:
    return bool(np.percentile(length(level(p.steady.arms)), 20, axis=0).max() > 0.15)


def _holds_out(p: Performance, lowest: float) -> bool:
    return bool(((p.steady.arms[..., 2] > 0.12) & (p.steady.arms[..., 1] > lowest)).all(1).mean() > 0.6)


SIDEWAYS, UPWARDS, FORWARDS = range(3)
# People do these sitting, kneeling or standing.
CHORES = ("wipe", "hammer", "saw", "stir", "type", "drum", "violin", "drive", "cower")
# Of these a judge sees the family, such as a hand that works in front of the body, and not which member it is.
ROUGH_STRIKES = {
    "block", "parry", "shield_bash", "cast", "catch", "draw_weapon", "holster", "golf", "bat", "round_kick",
    "side_kick", "rest_hand", "shake_hands", "knock", "open_door", "sweep", "dig", "wipe", "hammer", "saw", "stir",
    "type", "drum", "violin", "drive",
}  # fmt: skip
STRIKE_JUDGES: dict[str, Judge] = {
    "guard": _guards,
    "boxing": lambda p: count_blows(swipes(p, 2)) >= 2 and np.median(p.arms[..., 1]) > -0.3,
    "punch": lambda p: _with_fist(p, thrusts(p)),
    "hook": lambda p: _with_fist(p, _hooks(p)),
    "uppercut": lambda p: _with_fist(p, _uppercuts(p)),
    "block": lambda p: _raises_hands(p, -0.15, 1) and p.stays,
    "kick": lambda p: kicks(p).any(),
    "round_kick": _kicks_across,
    "side_kick": _kicks_across,
    "spin_kick": lambda p: kicks(p).any() and np.ptp(p.heading) > 170,
    "kick_ball": lambda p: kicks(p, 0.15).any() and p.foot_speed.max() > 4,
    "sweep_kick": _sweeps_leg,
    "jump_kick": _kicks_in_flight,
    "slash": _slashes,
    "chop": lambda p: _chops(p).any(),
    "stab": lambda p: thrusts(p).any(),
    "spin_slash": lambda p: _slashes(p) and np.ptp(p.heading) > 240,
    "sword_combo": lambda p: _slashes(p) and count_blows(swipes(p)) >= 2,
    "parry": lambda p: _raises_hands(p, -0.25, 1) and p.stays,
    "shield_bash": lambda p: _raises_hands(p, -0.25, 1.5),
    "draw_weapon": lambda p: _visits_belt(p) and p.arms[-1, :, 2].max() > 0.1,
    "holster": lambda p: _visits_belt(p) and p.arms[-1, :, 2].max() < 0.25,
    "archery": _draws_bow,
    "cast": lambda p: (reaches(p) & (_lately(p.hand_speed) > 0.8)).any() and p.stays,
    "throw": lambda p: throws(p).any(),
    "catch": lambda p: ((p.arms[..., 2].min(1) > 0.2) & (p.hands_apart < 0.45)).any(),
    "golf": lambda p: _swings_with_both(p) and p.lean.max() > 20,
    "bat": _swings_with_both,
    "dribble": lambda p: max(swings(p.arms[:, side, 1], 0.08) for side in SIDES) >= 6 and _holds_one_out(p),
    "shoot_basket": lambda p: p.arms[..., 1].min(1).max() > 0.1 and p.hand_velocity[..., 1].max() > 1,
    "reach": lambda p: (reaches(p) | (p.arms[..., 1] > 0.3)).any() and p.stays,
    "rest_hand": lambda p: reaches(p, 0.2)[-1].any() and p[-FPS // 2 :].energy < 0.2,
    "shake_hands": lambda p: (reaches(p, 0.22) & between(p.arms[..., 1], -0.45, -0.05)).any(1).sum() > 15 and p.stays,
    "knock": _knocks,
    "open_door": lambda p: any(spans(reaches(p, 0.25)[:, side], FPS // 2) for side in SIDES),
    "sweep": lambda p: _works(p, SIDEWAYS, 0.1, 1, -0.55) or _works(p, FORWARDS, 0.1, 1, -0.55),
    "dig": lambda p: swings(p.height("wrist").mean(1), 0.15) >= 2 and p.lean.max() > 20,
    "wipe": lambda p: _works(p, SIDEWAYS, 0.08, 1, -0.25) or _works(p, UPWARDS, 0.08, 1, -0.25),
    "hammer": lambda p: _works(p, UPWARDS, 0.04),
    "saw": lambda p: _works(p, FORWARDS, 0.06),
    "stir": lambda p: _works(p, SIDEWAYS, 0.03),
    "type": lambda p: _holds_out(p, -0.42) and p.steady.hand_speed.mean() < 0.5,
    "drum": lambda p: _works(p, UPWARDS, 0.04, 2),
    "violin": lambda p: np.median(p.arms[..., 1].max(1)) > -0.2 and p.steady.hand_speed.mean() > 0.08,
    "drive": lambda p: _holds_out(p, -0.35),
}


def acting_limb(p: Performance, action: str) -> Array:
    """[frames, side]: how strongly each limb is doing the action. The greatest marks the side and the moment."""
    if "kick" in action:
        reach = length(level(p.points["ankle"] - p.centre[:, None]))
        return np.asarray(reach * (p.foot_speed.max(0) if action == "sweep_kick" else p.lift))
    if action in ("punch", "stab"):
        return np.asarray(length(p.arms) * thrusts(p))
    if action == "throw":
        return np.asarray(p.hand_speed * throws(p))
    if action in ("reach", "rest_hand", "shake_hands", "open_door", "knock", "cast", "catch", "block", "archery"):
        return length(p.arms - (0, -0.54, 0))
    if action in ("hammer", "wipe", "saw", "dribble"):
        return np.broadcast_to(p.steady.hand_speed.mean(0), (len(p), 2))
    return np.asarray(p.hand_speed * (p.arms[..., 1] > -0.35))


def is_aimed(p: Performance, action: str, aim: str) -> bool:
    strength = acting_limb(p, action)
    frame, side = np.unravel_index(strength.argmax(), strength.shape)
    if "kick" in action:
        top = p.height("ankle")[:, side].max()
        return bool(top > 1.2 if aim == "high" else top < 0.7)
    arm = p.points["wrist"][frame, side] - p.points["shoulder"][frame, side]
    line = p.hand_velocity[frame, side] if action == "throw" else arm
    turn = wrapped(azimuth(line) - p.opening_heading)
    seen = {
        "high": elevation(line) > 18,
        "low": elevation(line) < -18,
        "left": between(turn, 40, 135),
        "right": between(-turn, 40, 135),
    }
    return bool(seen[aim])
