"""Rules for standing, sitting, gestures and chores."""

import numpy as np

from ..body import Array
from ..signals import LEFT, RIGHT, Signals, between, least, length, mean, most, rate, span
from .edits import hurry
from .rules import MOCAP, always, event, ongoing


def _stands_at_ease(s: Signals) -> Array:
    apart = s.feet[:, LEFT] - s.feet[:, RIGHT]
    is_square = between(apart[:, 0], 0.12, 0.38) & (abs(apart[:, 2]) < 0.15) & (s.gaze[:, 2] > 0.9)
    is_quiet = (s.speed < 0.08) & (s.busy_hands < 0.2) & (abs(s.turn) < 0.2)
    return np.asarray(is_square & is_quiet & s.arms_down.all(1) & (s.upright > 0.98) & (s.hips > 0.9))


def _mimes(s: Signals) -> Array:
    return np.asarray((s.busy_hands > 0.2) & (most(s.arms[..., 1].max(1), 21) > -0.36) & (s.speed < 0.45))


def _lifts_a_hand(s: Signals) -> Array:
    return span(s.arms[..., 1].max(1) > -0.36)


def _at_face(s: Signals) -> Array:
    return np.asarray((length(s.hands[:, RIGHT] - s.head) < 0.3) & (s.hands[:, LEFT, 1] < s.hands[:, RIGHT, 1] - 0.15))


def _waves(s: Signals) -> Array:
    swing = mean(abs(rate(s.arms[:, RIGHT, 0])))
    return np.asarray((mean(s.arms[:, RIGHT, 1], 9) > -0.02) & (swing > 0.2) & (s.arms[:, LEFT, 1] < -0.25))


def _reaches(s: Signals, lowest: float, highest: float) -> Array:
    is_out = (s.arms[:, RIGHT, 2] > 0.36) & (s.arms[:, LEFT, 2] < 0.2) & (s.speed < 0.4)
    return np.asarray(is_out & between(most(s.hands[:, RIGHT, 1], 21), lowest, highest))


def _uses_right_hand(s: Signals) -> Array:
    is_out = s.arms[..., 2].max(0)
    return np.asarray(span(s.arms[:, RIGHT, 2] > 0.22) & (is_out[RIGHT] > is_out[LEFT]))


STANDING = r"rocketbox/[fm]_"
REACHING = r"/144_2[2-5]|/15_06|quaternius\w*/(interact|pickup_table)"

RULES = [
    ongoing("idle", STANDING + r"idle_(breathe|neutral|move_01)", always),
    ongoing(
        "idle",
        r"accad\S* (stand|sway)$|standing|/140_0[67]|normal wait|wait for bus|waiting|stand still|_Wait",
        _stands_at_ease,
        70,
        limit=16,
    ),
    ongoing("idle", r"_sit_chair_breathe|quaternius\w*/sitting_idle", always, stance="seated"),
    ongoing("idle", r"rocketbox/._crouch_idle|quaternius\w*/crouch_idle", always, stance="crouched"),
    *(
        ongoing("idle", takes, lambda s: (s.speed < 0.2) & (s.hips > 0.7), 60, manner=manner)
        for manner, takes in {
            "nervous": "_idle_nervous",
            "angry": "_idle_angry",
            "sad": "listen_sad|/79_71",
            "drunk": "drunk wait",
            "old": "old man wait",
            "sassy": "sexy lady wait",
            "graceful": "graceful lady wait",
            "heavy": "strong man wait",
        }.items()
    ),
    ongoing("idle", r"/79_68|freezing", lambda s: s.arms[..., 1].min(1) > -0.35, manner="cold"),
    ongoing("idle", r"quaternius2/zombie_idle", always, manner="zombie"),
    ongoing(
        "idle",
        STANDING + r"idle_look_around|accad\S* look",
        lambda s: most(s.gaze[:, 0], 75) - least(s.gaze[:, 0], 75) > 0.5,
        60,
        head="look_around",
    ),
    ongoing("idle", r"_sit_chair_idle_look_around", always, stance="seated", head="look_around"),
    ongoing("idle", STANDING + "wave|wave hello|/143_25", _waves, 24, right_arm="wave"),
    ongoing(
        "idle",
        STANDING + "claphands",
        lambda s: most(s.hands_apart < 0.22, 15) & (s.arms[..., 1].min(1) > -0.36),
        arms="clap",
    ),
    ongoing(
        "idle",
        STANDING + r"cheer|very happy|/80_43|mesh2motion\w*/victory",
        lambda s: most(s.arms[..., 1].min(1), 31) > 0.05,
        36,
        arms="cheer",
    ),
    ongoing(
        "idle",
        r"conversation - explain|conversation gestures|/138_\S+ story|idle talking$|teaching",
        lambda s: s.standing & _mimes(s),
        80,
        limit=20,
        arms="talk",
    ),
    ongoing("idle", r"sitting talking", always, stance="seated", arms="talk"),
    ongoing("idle", r"quarrel|arguing|upset", lambda s: s.standing & _mimes(s), 60, arms="argue"),
    ongoing(
        "idle",
        STANDING + "gestic_shrug_02|/(106_21|111_25|113_16)",
        lambda s: most(s.arms[..., 1].min(1) > -0.4, 25),
        30,
        arms="shrug",
    ),
    ongoing(
        "idle",
        STANDING + r"gestic_laugh_(loud|extreme)|/(79_70|80_44)",
        lambda s: most(s.busy_hands, 31) > 0.12,
        60,
        arms="laugh",
    ),
    ongoing("idle", r"eating", _mimes, 60, arms="eat"),
    ongoing("idle", STANDING + "idle_yawn", _lifts_a_hand, 30, arms="yawn"),
    ongoing("idle", STANDING + "idle_cough", _lifts_a_hand, 30, arms="cough"),
    ongoing("idle", r"flexing", _mimes, arms="flex"),
    ongoing("idle", r"textmessage", lambda s: s.arms[..., 1].min(1) > -0.36, arms="texting"),
    ongoing("idle", r"take_picture", lambda s: s.arms[..., 1].min(1) > -0.15, arms="photo"),
    ongoing("idle", r"idle_foldarms", always, arms="folded"),
    ongoing("idle", r"quaternius\w*/pistol_idle", always, arms="pistol"),
    ongoing("idle", r"quaternius\w*/pistol_reload", always, arms="reload_pistol"),
    ongoing(
        "idle",
        r"_drink_drinking|/79_(3[89]|4[01])|/13_09|/14_37",
        lambda s: most(_at_face(s), 25) & s.standing,
        right_arm="drink",
    ),
    ongoing("idle", r"answering|talkingphone", _at_face, right_arm="phone"),
    ongoing("idle", STANDING + "idle_scratch_head", lambda s: s.arms[:, RIGHT, 1] > 0.05, 24, right_arm="scratch_head"),
    ongoing("idle", STANDING + "gestic_thoughtful", _at_face, right_arm="on_chin"),
    event("reach", REACHING, lambda s: _reaches(s, 0.95, 1.55), (18, 20), 5, limit=20),
    event("reach", REACHING, lambda s: _reaches(s, 1.55, 3), (18, 20), 5, limit=10, aim="high"),
    event("reach", REACHING, lambda s: _reaches(s, 0, 0.9), (18, 20), 5, limit=10, aim="low"),
    event(
        "shake_hands",
        r"shak(e|ing) hands|hand shake",
        lambda s: (s.arms[:, RIGHT, 2] > 0.25) & (s.arms[:, LEFT, 2] < 0.15) & (s.speed < 0.4),
        (12, 16),
        12,
        [hurry],
    ),
    event("knock", r"_knock_door", _uses_right_hand, (16, 20), 12, [hurry]),
    event("open_door", r"_try_door", _uses_right_hand, (16, 20), 12, [hurry]),
    ongoing("cower", r"/79_73", lambda s: s.arms[..., 1].min(1) > -0.3),
    ongoing("dizzy", r"dizzy", always),
    ongoing("sweep", r"^cmu.*(sweep|mop floor|broom|rak(e|ing))", lambda s: s.busy_hands > 0.3, 80, limit=16),
    ongoing(
        "wipe",
        r"(wash(ing)?( a)?|cleaning) window",
        lambda s: (s.arms[:, RIGHT, 1] > -0.15) & (mean(s.hand_speed[:, RIGHT]) > 0.5),
        limit=16,
    ),
    ongoing("dig", r"^cmu.*digging", lambda s: s.busy_hands > 0.3),
    ongoing(
        "hammer",
        r"^cmu.*(hammering|bang on)",
        lambda s: (
            (mean(s.hand_speed[:, RIGHT]) > 0.22) & (mean(s.hand_speed[:, RIGHT]) > 1.5 * mean(s.hand_speed[:, LEFT]))
        ),
    ),
    ongoing(
        "saw",
        r"^cmu.*(sawing|slicing)",
        lambda s: (mean(s.hand_speed[:, RIGHT]) > 0.3) & (mean(s.hand_speed[:, RIGHT]) > mean(s.hand_speed[:, LEFT])),
    ),
    ongoing("stir", r"mixing batter", _mimes),
    ongoing("type", r"typing|piano", lambda s: s.arms[..., 2].min(1) > 0.15),
    ongoing("drum", r"drum", _mimes),
    ongoing("violin", r"violin", lambda s: s.arms[..., 1].max(1) > -0.15),
    ongoing("drive", r"^cmu.*driving", lambda s: s.arms[..., 2].min(1) > 0.15),
    ongoing("drive", r"quaternius\w*/driving", always, stance="seated"),
    ongoing("other", MOCAP, lambda s: s.busy_hands > 0.15, 160, limit=700),
]
