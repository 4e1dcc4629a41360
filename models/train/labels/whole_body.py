"""Rules for jumps, changes of posture, exercise and dance."""

import numpy as np

from .. import body
from ..body import Array
from ..signals import LEFT, Signals, between, falls, later, least, mean, most, rate, rises
from .edits import face_target, from_apex, hurry, keep_facing, reverse_as, straighten, until_apex
from .rules import always, event, ongoing


def _jumps(s: Signals, height: float = 0.1) -> Array:
    return np.asarray((s.flight > 0.03) & (most(s.flight, 15) > height) & (least(s.upright, 41) > 0.3))


def _jumps_straight(s: Signals) -> Array:
    return np.asarray(_jumps(s) & (abs(s.turned(31)) < 0.6))


def _jumps_up(s: Signals, lowest: float, highest: float) -> Array:
    return np.asarray(_jumps_straight(s) & (most(s.speed, 21) < 0.55) & between(most(s.hips, 21), lowest, highest))


def _jumps_ahead(s: Signals) -> Array:
    return np.asarray(_jumps_straight(s) & (s.forward > 0.9) & (later(s.speed, -26) < 0.6))


def _moves(s: Signals) -> Array:
    return s.busy_hands > 0.45


def _seated(s: Signals) -> Array:
    return np.asarray(between(s.hips, 0.35, 0.68) & (s.upright > 0.7) & (s.feet[..., 2].min(1) > 0.1) & (s.speed < 0.2))


def _sits(s: Signals) -> Array:
    stays_up = (later(s.upright, 30) > 0.9) & (later(s.hips, 30) < 0.68)
    # Some clamber onto a stool, or fold double to look for it.
    is_plain = (least(s.upright, 61) > 0.6) & (most(s.feet[..., 1].max(1), 61) < 0.25)
    is_straight = most(abs(s.turned(41)), 41) < 0.8
    return np.asarray(s.goes_down(0.62) & most(_seated(s), 61) & is_straight & stays_up & is_plain)


def _crouched(s: Signals) -> Array:
    return np.asarray(between(s.hips, 0.25, 0.62) & (s.upright > 0.45) & (s.speed < 0.3))


def _crouches(s: Signals) -> Array:
    return np.asarray(s.goes_down(0.55) & most(_crouched(s), 21))


def _lies_down(s: Signals) -> Array:
    return falls(s.head[:, 1], s.head[0, 1] - 0.1, 0.3)


def _stoops(s: Signals) -> Array:
    return np.asarray((s.hands[..., 1].min(1) < 0.45) & (s.speed < 0.5))


def _bounces(s: Signals) -> Array:
    feet_level = mean(abs(np.diff(s.feet[..., 1])[:, 0])) < 0.06
    return np.asarray((mean(s.flight > 0.03, 31) > 0.25) & (s.speed < 0.5) & feet_level)


def _hops(s: Signals) -> Array:
    return np.asarray((least(-np.diff(s.feet[..., 1])[:, 0], 15) > 0.06) & (most(s.flight, 21) > 0.02))


JUMP_UP = r"^cmu\S+ ((high )?jump(, balance)?$|jumping heights)"
JUMP_AHEAD = r"^cmu.*(jump|hop forward)"
PICK_UP = (
    r"^(cmu|accad)(?!.*(/137_|run|walk)).*(pick.* ?up|bend, lift|scoop|lift box|box lift|lifting up)"
    r"|/69_(6[89]|7)|normal pick up"
)
CROUCH = r"accad\S* (crouch|walk to crouch)$|_crouch_in"
LIE_DOWN = r"crouch to lie|lay down"

RULES = [
    event("jump", JUMP_UP, lambda s: _jumps_up(s, 1.15, 1.42), (24, 20), 6),
    event("jump", JUMP_UP, lambda s: _jumps_up(s, 1.38, 2), (26, 22), 6, aim="high"),
    event("jump", JUMP_UP + "|2 jump", lambda s: _jumps_up(s, 1.0, 1.17), (18, 16), 4, aim="low"),
    event("jump", JUMP_AHEAD, _jumps_ahead, (26, 22), 5, limit=30, direction="forward"),
    event(
        "jump",
        JUMP_AHEAD,
        lambda s: _jumps_ahead(s) & (most(s.forward, 21) < 1.6),
        (26, 22),
        5,
        [reverse_as("jump", direction="back")],
        10,
    ),
    event(
        "jump",
        r"jump(ing)? sideways|angle jumps",
        lambda s: _jumps(s, 0.06) & (s.leftward < -0.6),
        (14, 14),
        direction="right",
    ),
    event("take_off", JUMP_UP, lambda s: _jumps_up(s, 1.25, 2), (24, 0), 8, [until_apex], 16),
    event("land", JUMP_UP, lambda s: _jumps_up(s, 1.25, 2), (0, 28), 8, [from_apex], 16),
    event(
        "jump_turn",
        r"^cmu.*(jump|hop.* turn|/91_(5[3-9]|6[01]))",
        lambda s: _jumps(s) & (s.turned(31) < -2.4),
        (18, 18),
    ),
    event(
        "run_jump",
        r"^(cmu|accad).*(run.*(jump|leap|hop)|walk to leap)",
        lambda s: _jumps(s, 0.22) & (s.forward > 1.6),
        (20, 16),
        8,
    ),
    ongoing("bounce", r"jump up and down|jumping on|2 jump|hop, walk", _bounces, edits=[straighten]),
    ongoing("hop", r"on (one|left) foot", lambda s: _hops(s) & (s.speed < 0.3), 30, [straighten]),
    ongoing(
        "hop", r"on (one|left) foot", lambda s: _hops(s) & (s.forward > 0.35), 30, [straighten], direction="forward"
    ),
    ongoing(
        "jumping_jacks",
        r"^cmu.*jumping jacks",
        lambda s: (most(s.arms[..., 1].min(1), 37) > 0.25) & (s.busy_hands > 2) & (s.upright > 0.9),
        30,
    ),
    event("cartwheel", r"^(?!.*(dance|flip)).*cart ?wheel", lambda s: s.inverted, (26, 24), 6),
    event("backflip", r"/(87_0[34]|88_01) ", lambda s: s.inverted, (28, 34), edits=[keep_facing]),
    event("roll", r"dive over roll", lambda s: s.upright < 0.1, (14, 24), edits=[keep_facing]),
    event(
        "duck", r"duck to avoid|avoid attacker", lambda s: (s.head[:, 1] < 1.2) & (s.speed < 0.6), (12, 14), 6, [hurry]
    ),
    event("fall", r"rugpull|peelslip", lambda s: s.goes_down(0.25), (22, 26)),
    event("lie_down", LIE_DOWN, _lies_down, (10, 24), edits=[hurry]),
    event("get_up", LIE_DOWN, _lies_down, (10, 24), edits=[hurry, reverse_as("get_up")]),
    event(
        "get_up",
        r"lay down and get up|lie to crouch",
        lambda s: rises(s.head[:, 1], 0.3, s.head[-1, 1] - 0.1),
        (10, 8),
        edits=[hurry],
    ),
    event("sit", r"^cmu.*\bsit", _sits, (24, 30), limit=10),
    event("sit", r"_sit_down_chair_0", lambda s: s.goes_down(0.62), (26, 50)),
    event("sit_on_floor", r"lay down", lambda s: s.goes_down(0.17), (6, 10), edits=[hurry]),
    event(
        "stand_up",
        r"^cmu.*(\bsit|from chair)",
        lambda s: s.comes_up(0.62) & (most(s.speed, 61) < 0.6),
        (20, 16),
        limit=12,
    ),
    event("stand_up", r"_sit_stand_up_chair_0|_crouch_out|crouch to ready", lambda s: s.comes_up(0.62), (30, 24)),
    event("crouch", CROUCH, _crouches, (14, 24)),
    event("stand_up", CROUCH, _crouches, (14, 24), edits=[reverse_as("stand_up")]),
    event("crouch", r"ready to crouch", _crouches, (14, 24), edits=[face_target]),
    event("squat", r"squats", _crouched, (18, 18), 6),
    event("lunge", r"lunges", lambda s: (s.hips < 0.68) & (s.upright > 0.7), (20, 20), 6),
    event("pick_up", PICK_UP, _stoops, (24, 28), 5, [hurry]),
    event(
        "put_down",
        r"accad.*(pick ?up box|lift)|/115_|/26_(09|1)",
        _stoops,
        (26, 26),
        5,
        [hurry, reverse_as("put_down")],
    ),
    event("put_down", r"put down box to walk", _stoops, (26, 20), 5),
    event("bend_over", r"jacks.*bend over", lambda s: (s.upright < 0.3) & (s.hips > 0.75), (20, 20), 5),
    event("bow", r"^(cmu|accad|mesh2)(?!\S*/111).*(\bbow$|bow to ready)", lambda s: s.upright < 0.85, (18, 20)),
    event("curtsey", r"curtsey", lambda s: (s.hips < s.hips.max() - 0.1) & (least(s.hips, 31) < 0.72), (16, 16)),
    ongoing("push_up", r"mesh2motion\w*/pushup", always, 20),
    ongoing("meditate", r"mesh2motion\w*/meditate", always, 20),
    ongoing(
        "stretch",
        r"^cmu.*stretch(ing| and yawn| -|es$)",
        lambda s: (most(s.arms[..., 1].min(1), 41) > 0.15) & (s.speed < 0.3) & (s.busy_hands < 1.6) & (s.hips > 0.8),
    ),
    ongoing("stretch", r"[fm]_idle_stretch_arms", lambda s: most(s.busy_hands, 41) > 0.3),
    ongoing("yoga", r"yoga|sun salutation", lambda s: s.speed < 0.3, 120),
    ongoing(
        "handstand",
        r"handstand|stand on one hand",
        lambda s: (s.upright < -0.7) & (s.feet[..., 1].min(1) > 1),
        30,
        [keep_facing],
    ),
    ongoing(
        "twist",
        r"side twists",
        lambda s: (
            (mean(abs(rate(s.rotations[:, body.CHEST, 0, 2])) + abs(s.turn)) > 1)
            & (s.upright > 0.9)
            & (most(s.feet[..., 1].max(1), 21) < 0.17)
        ),
    ),
    ongoing("swing_arms", r"accad\S* swing", lambda s: s.busy_hands > 0.3),
    ongoing("balance", r"balance on one leg", lambda s: s.feet[:, LEFT, 1] > 0.22),
    ongoing(
        "dance",
        r"^cmu.*charleston|/(106_12|111_05|113_04|120_0[567]|55_02|143_35)|^(quaternius|mesh2motion)\w*/dance|_dancing_",
        lambda s: _moves(s) & (mean(abs(rate(s.hips)), 45) > 0.1),
        28,
    ),
    ongoing("salsa", r"/6[01]_0[1-6]", _moves, 90),
    ongoing("ballet", r"/05_.*dance", _moves, 90),
    ongoing("chicken_dance", r"chicken dance", _moves, 90),
    ongoing("swim", r"/(79|80)_\S+ swimming", _moves),
    ongoing("ape", r"gorilla|monkey \(", lambda s: _moves(s) & (s.hips < 0.8), 90, limit=12),
    ongoing(
        "flap", r"bird|pterosaur|dragon", lambda s: (mean(s.hands_apart) > 1.0) & (s.busy_hands > 0.8), 60, limit=12
    ),
]
