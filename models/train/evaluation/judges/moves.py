"""Actions of the whole body: turns, jumps, stunts, changes of stance, exercise and dance."""

import numpy as np

from ..performance import (
    FPS,
    LEFT,
    RIGHT,
    SIDES,
    Array,
    Performance,
    between,
    length,
    level,
    rate,
    smooth,
    spans,
    swings,
    within,
)
from .gaits import Judge, sway


def is_standing(p: Performance) -> Array:
    return np.asarray((p.hips > 0.74) & (p.lean < 40))


def is_seated(p: Performance) -> Array:
    feet_ahead = p.feet[..., 2].mean(1) > 0.2
    return np.asarray(between(p.hips, 0.35, 0.7) & (p.lean < 65) & feet_ahead & (p.height("knee").min(1) > 0.25))


def is_kneeling(p: Performance) -> Array:
    return np.asarray((p.height("knee").min(1) < 0.16) & (p.hips > 0.22) & (p.lean < 70))


def is_crouched(p: Performance) -> Array:
    is_on_both_knees = p.height("knee").max(1) < 0.16
    return np.asarray(between(p.hips, 0.2, 0.8) & (p.lean < 75) & (p.feet[..., 2].min(1) < 0.25) & ~is_on_both_knees)


def is_lying(p: Performance) -> Array:
    return np.asarray((p.height("head") < 0.45) & (p.hips < 0.42))


def jumps(p: Performance) -> list[slice]:
    """Flights in which the hips rise. A runner's are lower."""
    return [
        flight
        for flight in spans(p.clearance > 0.03, 5)
        if p.clearance[flight].max() > 0.08 and p.hips[flight].max() > 1.02
    ]


def _jumps_upright(p: Performance) -> bool:
    return any(flight.stop < len(p) and p.lean[flight].max() < 70 for flight in jumps(p))


def dips(signal: Array, depth: float) -> int:
    """How often it goes down by `depth` and comes back up."""
    # The added rise makes the first move an upward one, wherever the signal starts.
    return (swings(np.concatenate([[signal[0] - 2 * depth], signal]), depth) - 1) // 2


def _turns(p: Performance, least: float, most: float) -> bool:
    return bool(least < abs(p.turn) < most and p.hips.min() > 0.3 and p.lean.max() < 75)


def _peak_speed(p: Performance) -> float:
    return float(length(p.velocity).max())


def _ends_still(p: Performance) -> bool:
    return bool(length(p.velocity[-1]) < 0.3)


def _reverses(p: Performance) -> bool:
    early, late = p.velocity[: len(p) // 2], p.velocity[len(p) // 2 :]
    return bool((early @ late.T).min() < -1 and abs(p.turn) > 120)


def _tumbles(p: Performance) -> Array:
    """The angular velocity of the pelvis along its own axes, summed over the time that the trunk is off upright."""
    pelvis = p.rotations["pelvis"]
    step = pelvis[:-1].swapaxes(1, 2) @ pelvis[1:]
    turns = np.stack([step[:, 2, 1] - step[:, 1, 2], step[:, 0, 2] - step[:, 2, 0], step[:, 1, 0] - step[:, 0, 1]], 1)
    return np.asarray(np.degrees(np.arcsin(np.clip(turns / 2, -1, 1)))[p.lean[1:] > 45].sum(0))


def _cartwheels(p: Performance) -> bool:
    on_hands = (p.lean > 125) & (p.height("wrist").min(1) < 0.25)
    return bool(on_hands.any() and p.height("ankle").max(0).min() > 1.2 and p.lean[-1] < 60)


def _backflips(p: Performance) -> bool:
    return bool(_tumbles(p)[0] < -150 and (p.hips[p.lean > 130] > 0.8).any() and p.lean[-1] < 60)


def _falls(p: Performance) -> bool:
    return bool(is_lying(p)[-1] and p.height("head")[0] > 0.9 and rate(p.height("head")).min() < -1.8)


def _stands_on_one_leg(p: Performance) -> bool:
    return bool(abs(np.median(p.lift[:, LEFT] - p.lift[:, RIGHT])) > 0.08)


def _bounces(p: Performance) -> bool:
    return len(spans(p.steady.clearance > 0.015, 2)) >= 2 and swings(p.steady.hips, 0.05) >= 4


def bows(p: Performance) -> int:
    return dips(-p.trunk[:, 2], 0.3) if p.hips.min() > 0.75 else 0


def _stoops(p: Performance) -> bool:
    return bool(p.height("wrist").min() < 0.55 and is_standing(p)[-1] and p.hips.min() > 0.25 and p.lean.max() < 130)


def _lunges(p: Performance) -> bool:
    return bool(((length(level(p.across("ankle"))) > 0.6) & (p.hips < 0.74) & (p.clearance < 0.05)).any())


def _leans_on_knees(p: Performance) -> bool:
    elbows = length(p.points["elbow"][-1] - p.points["knee"][-1])
    return bool(is_seated(p)[-1] and p.lean[-1] > 20 and elbows.max() < 0.25)


def _is_overhead(p: Performance) -> Array:
    return np.asarray(p.arms[..., 1] > 0.15)


def _climbs_ladder(p: Performance) -> bool:
    hands = swings(p.arms[:, LEFT, 1] - p.arms[:, RIGHT, 1], 0.2)
    return bool(hands >= 2 and swings(p.across("ankle")[:, 1], 0.2) >= 2 and _is_overhead(p).any(1).mean() > 0.4)


def _vaults(p: Performance) -> bool:
    over = (p.clearance > 0.45) & ((p.height("wrist") - p.hips[:, None]).min(1) < 0.1)
    return bool(over.any() and length(p.travel[-1]) > 1 and p.clearance[-1] < 0.3)


def _lifts_leg_ahead(p: Performance, height: float) -> bool:
    return bool(((p.feet[..., 1] - p.feet[:, ::-1, 1] > height) & (p.feet[..., 2] > 0.05)).any())


def _flinches(p: Performance) -> bool:
    head = within(p.facing, rate(p.points["head"]))
    return bool(
        length(rate(smooth(head, 1))).max() > 5 and length(head).max() > 0.6 and p.hips[-1] > 0.65 and _ends_still(p)
    )


def _dances(p: Performance) -> bool:
    return p.steady.energy > 0.35 and swings(p.steady.hips, 0.02) >= 3 and p.steady.speed < 0.7 and p.hips.min() > 0.4


def _is_calm(p: Performance) -> bool:
    return bool(p.stays and np.percentile(p.steady.foot_speed, 90) < 0.6 and np.ptp(p.steady.hips) < 0.17)


def _arms_cycle(p: Performance, axis: int, size: float) -> bool:
    return min(swings(p.arms[:, side, axis], size) for side in SIDES) >= 3


# Of these a judge sees the family, such as dancing, and not which member it is.
ROUGH_MOVES = {
    "dance", "salsa", "ballet", "chicken_dance", "robot", "yoga", "stretch", "ape", "swim", "die", "pick_up",
    "put_down", "step_up", "flinch", "dizzy",
}  # fmt: skip
MOVE_JUDGES: dict[str, Judge] = {
    "idle": _is_calm,
    "climb_ladder": _climbs_ladder,
    "hang": lambda p: _is_overhead(p.steady).mean() > 0.7 and p.stays and p.steady.energy < 0.5,
    "vault": _vaults,
    "step_up": lambda p: _lifts_leg_ahead(p, 0.15) and length(p.travel[-1]) > 0.2 and _ends_still(p),
    "step_over": lambda p: _lifts_leg_ahead(p, 0.25) and length(p.travel[-1]) > 0.5,
    "swim": lambda p: (_arms_cycle(p, 2, 0.25) or _arms_cycle(p, 0, 0.25)) and p.arms[..., 1].max() > -0.15,
    "ape": lambda p: np.median(p.height("head")) < 1.4 and p.energy > 0.4,
    "flap": lambda p: _arms_cycle(p, 1, 0.2) and np.median(p.hands_apart) > 0.8,
    "stop": lambda p: _peak_speed(p) > 0.7 and _ends_still(p) and is_standing(p)[-1],
    "pivot": _reverses,
    "step": lambda p: 0.2 < length(p.travel[-1]) < 1.6 and _ends_still(p) and not jumps(p),
    "dash": lambda p: _peak_speed(p) > 2 and length(p.travel).max() > 1 and p.lean.max() < 80,
    "turn": lambda p: _turns(p, 40, 140),
    "turn_around": lambda p: _turns(p, 140, 220),
    "spin": lambda p: _turns(p, 300, 1500),
    "jump": _jumps_upright,
    "jump_turn": lambda p: any(np.ptp(p.heading[flight]) > 60 for flight in jumps(p)) and abs(p.turn) > 80,
    "run_jump": lambda p: any(length(p.velocity[flight]).min() > 1.5 for flight in jumps(p)),
    "take_off": lambda p: rate(p.hips).max() > 1.2 and p.clearance.max() > 0.1,
    "airborne": lambda p: np.median(p.steady.clearance) > 0.08,
    "land": lambda p: rate(p.hips).min() < -1 and p.hips.min() < 0.82 and is_standing(p)[-1],
    "bounce": lambda p: _bounces(p) and p.stays and not _stands_on_one_leg(p.steady),
    "hop": lambda p: _bounces(p) and _stands_on_one_leg(p.steady),
    "jumping_jacks": lambda p: _arms_cycle(p, 1, 0.5) and swings(length(p.across("ankle")), 0.2) >= 3,
    "cartwheel": _cartwheels,
    "backflip": _backflips,
    "handstand": lambda p: spans((p.lean > 140) & (p.height("ankle").min(1) > 1), FPS // 2),
    "roll": lambda p: length(_tumbles(p)) > 130 and (p.hips[p.lean > 80] < 0.5).any() and p.hips[-1] > 0.4,
    "roll_over": lambda p: is_lying(p)[-1] and np.ptp(p.rotations["chest"][is_lying(p), 1, 2]) > 1.2,
    "slide": lambda p: spans((p.hips < 0.45) & (length(p.velocity) > 1) & (p.feet[..., 2].max(1) > 0.3), 6),
    "kip_up": lambda p: is_lying(p).any() and rate(p.hips).max() > 1.2 and is_standing(p)[-1],
    "duck": lambda p: dips(p.height("head"), 0.25) and p.hips.min() < 0.85 and p.lift.max() < 0.3,
    "dodge": lambda p: length(level(rate(p.points["head"]))).max() > 0.6 and p.hips[-1] > 0.6 and _ends_still(p),
    "flinch": _flinches,
    "fall": _falls,
    "die": _falls,
    "lie_down": lambda p: is_lying(p)[-1] and p.height("head")[0] > 0.7 and rate(p.height("head")).min() > -2.5,
    "get_up": lambda p: p.hips[0] < 0.35 and is_standing(p)[-1],
    "sit": lambda p: is_seated(p)[-5:].all(),
    "sit_on_floor": lambda p: p.hips[-1] < 0.25 and p.lean[-1] < 55,
    "lean_seated": _leans_on_knees,
    "stand_up": lambda p: p.hips[0] < 0.72 and p.hips[-1] > 0.85 and p.lean[-1] < 25,
    "crouch": lambda p: is_crouched(p)[-5:].all() and p.hips[-1] < 0.68 and _ends_still(p),
    "kneel": lambda p: is_kneeling(p)[-5:].all(),
    "squat": lambda p: dips(p.hips, 0.22) and length(p.across("ankle"))[p.hips.argmin()] < 0.75 and not jumps(p),
    "lunge": _lunges,
    "pick_up": _stoops,
    "put_down": _stoops,
    "bend_over": lambda p: ((p.lean > 60) & (p.hips > 0.72)).any() and p.lean.max() < 150,
    "bow": lambda p: bows(p) and p.stays,
    "curtsey": lambda p: dips(p.hips, 0.08) and p.stays and (p.feet[:, LEFT, 0] - p.feet[:, RIGHT, 0]).min() < 0.08,
    "push_up": lambda p: swings(p.height("neck")[(p.lean > 60) & (p.hips < 0.55)], 0.12) >= 3,
    "stretch": lambda p: p.stays and (_is_overhead(p).all(1) | (p.hands_apart > 1.1)).mean() > 0.15,
    "yoga": lambda p: p.stays and (~is_standing(p) | _is_overhead(p).any(1) | (p.lift.max(1) > 0.2)).mean() > 0.3,
    "meditate": lambda p: p.hips[-1] < 0.35 and p.lean[-1] < 35 and p[-FPS:].energy < 0.2,
    "twist": lambda p: swings(p.heading, 30) >= 3 and p.stays,
    "swing_arms": lambda p: (_arms_cycle(p, 2, 0.2) or _arms_cycle(p, 0, 0.2)) and p.stays,
    "balance": lambda p: _stands_on_one_leg(p.steady) and p.stays and not _bounces(p),
    "dance": _dances,
    "salsa": _dances,
    "ballet": lambda p: p.energy > 0.35 and p.hands_apart.max() > 1 and p.hips.min() > 0.4,
    "chicken_dance": _dances,
    "robot": lambda p: p.hand_speed.mean() > 0.1 and np.median(length(p.arms)) < 0.48 and is_standing(p).all(),
    "cower": lambda p: (p.steady.height("head") < 1.45).mean() > 0.5 and np.median(p.steady.arms[..., 1]) > -0.3,
    "pant": lambda p: p.stays and np.median(p.steady.lean) > 20 and p.hips[-1] > 0.6,
    "dizzy": lambda p: p.stays and sway(p.steady) > 0.06,
}
