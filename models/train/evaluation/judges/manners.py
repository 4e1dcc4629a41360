"""Whether a manner shows, by how a motion differs from the same action done plainly.

This sees posture and timing, not feeling. Manners that share cues, such as sad and tired, pass for each other.
"""

import numpy as np

from ..performance import OUTWARD, Performance, elevation, length, rate, smooth, within
from .gaits import sway
from .gestures import Arms

# The least change in each measure that counts as visible. Those that are logarithms compare as ratios.
VISIBLE = {
    "gaze": 7, "stoop": 5, "hips": 0.025, "shoulders": 0.012, "hands_up": 0.07, "hands_ahead": 0.08, "hands_out": 0.04,
    "stance": 0.035, "lopsided": 0.05, "tempo": 0.15, "swing": 0.3, "bounce": 0.25, "sway": 0.35, "hip_roll": 0.3,
    "glances": 0.5, "abruptness": 0.2,
}  # fmt: skip
# A manner shows when two of its cues do. A minus means less.
CUES = {
    "sad": "-gaze stoop -tempo -swing -hands_up",
    "angry": "stoop tempo swing hands_out abruptness shoulders stance",
    "happy": "gaze -stoop bounce swing tempo hands_out",
    "tired": "-gaze stoop -tempo -hands_up -bounce sway",
    "drunk": "sway stance hands_out -tempo glances hip_roll",
    "scared": "stoop -hips shoulders hands_up glances -swing",
    "injured": "stoop -tempo lopsided -gaze -hips",
    "old": "stoop -tempo -hips -swing -bounce",
    "proud": "gaze -stoop hands_out -shoulders swing",
    "zombie": "hands_ahead hands_up -swing sway lopsided",
    "sneaky": "-hips stoop hands_up -tempo",
    "robotic": "abruptness -hip_roll -bounce -sway -glances -stoop",
    "heavy": "stance hands_out sway -tempo -hips",
    "nervous": "glances shoulders hands_up -hands_out -swing",
    "cautious": "-tempo -hips glances -swing stoop",
    "relaxed": "-tempo -stoop -shoulders -hands_up -abruptness",
    "sassy": "hip_roll -stance gaze -stoop hands_out swing",
    "childlike": "bounce swing hands_out sway glances",
    "formal": "-stoop gaze -swing -sway -hip_roll",
    "cold": "shoulders -hands_out hands_up -swing stoop",
    "graceful": "-abruptness hands_out -stance -stoop -tempo",
    "energetic": "tempo bounce swing hands_up hands_out sway",
    "shy": "-gaze -hands_out -swing -tempo stoop",
}


def measures(p: Performance) -> dict[str, float]:
    arms = Arms(p)
    hands = p.points["wrist"] - p.centre[:, None]
    shoulders = within(p.rotations["chest"], p.points["shoulder"] - p.points["neck"][:, None])
    sizes = {
        "tempo": p.energy + 0.02,
        "swing": length(arms.palm.std(0)).mean() + 0.02,
        "bounce": (p.hips - smooth(p.hips, 8)).std() + 0.003,
        "sway": sway(p) + 0.02,
        "hip_roll": elevation(p.across("hip")).std() + 0.5,
        "glances": within(p.facing, p.gaze)[:, 0].std() + 0.06,
        "abruptness": length(rate(rate(hands))).mean() / (p.hand_speed.mean() + 0.02) + 0.1,
    }
    postures = {
        "gaze": elevation(p.gaze).mean(),
        "stoop": np.degrees(np.arctan2(p.trunk[:, 2], p.trunk[:, 1])).mean(),
        "hips": p.hips.mean(),
        "shoulders": shoulders[..., 1].mean(),
        "hands_up": p.arms[..., 1].mean(),
        "hands_ahead": p.arms[..., 2].mean(),
        "hands_out": (p.arms * OUTWARD)[..., 0].mean(),
        "stance": (p.feet * OUTWARD)[..., 0].sum(1).mean(),
        "lopsided": length(np.diff(arms.palm.mean(0), axis=0))[0] / 2 + abs(p.trunk[:, 0].mean()) / 2,
    }
    return {name: float(value) for name, value in (postures | {k: np.log(v) for k, v in sizes.items()}).items()}


def shows_manner(p: Performance, plain: Performance, manner: str) -> bool:
    styled = measures(p)
    usual = measures(plain)

    def shows(cue: str) -> bool:
        name = cue.removeprefix("-")
        change = styled[name] - usual[name]
        return (change if cue == name else -change) > VISIBLE[name]

    # The arms swing with the tempo, so the two are one cue. Otherwise merely slowing down would pass for sadness.
    return len({cue.replace("swing", "tempo") for cue in CUES[manner].split() if shows(cue)}) >= 2
