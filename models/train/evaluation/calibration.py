"""Tries the judges on real takes, chosen by their sources' own descriptions."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .cases import Ask
from .judges.manners import shows_manner
from .judges.verdict import does_action, faults
from .performance import FPS, Performance, length
from .recorded import Take, read_takes

# A pattern for the titles of each action's takes.
ACTION_TAKES = {
    "idle": r"^rocketbox\S+ idle (neutral|breathe)|^accad\S+ stand$",
    "walk": r"^(accad|o3de|cmu_amc)\S+ walk( backwards)?$",
    "run": r"^(accad|o3de|cmu_amc)\S+ (run|jog)( back(wards)?)?$",
    "march": r"^cmu/\S+ march(ing)?$",
    "sneak": r"^cmu/\S+ (creeping walk|sneaky$|mickey sneak)",
    "tiptoe": r"^cmu/\S+ walk (backwards )?on toes$",
    "limp": r"^cmu/\S+ (limp|hurtleg|dragbadleg|painfulleftknee)",
    "stagger": r"^cmu/\S+ (drunk ?walk|stumblewalk)",
    "skip": r"^accad\S+ skip(ping)?$",
    "hop": r"^cmu/\S+ hop on left foot",
    "jump": r"^cmu\S+ (jump|high jump|forward jump)$",
    "turn": r"^rocketbox\S+ turn (left|right) (60|90|120)$",
    "turn_around": r"^rocketbox\S+ turn (left|right) 180$",
    "cartwheel": r"^(accad|cmu/)\S+ cartwheels?$",
    "sit": r"^rocketbox\S+ sit down chair",
    "stand_up": r"^rocketbox\S+ stand up chair",
    "crouch": r"^rocketbox\S+ crouch in|^accad\S+ (fighting stance to )?crouch$",
    "squat": r"^cmu/\S+ alternating squats",
    "lunge": r"^cmu/\S+ lunges",
    "bow": r"^(accad|cmu/|mesh2motion_f)\S+ (walk to )?bow$",
    "duck": r"^accad\S+ duck|^cmu/\S+ duck to avoid",
    "fall": r"^cmu/\S+ (rugpull|fall on face)|^quaternius_f\S+ death",
    "punch": r"^accad\S+ (jab|cross) punch|^quaternius_f\S+ punch (jab|cross)",
    "hook": r"^accad\S+ (body )?hook punch",
    "uppercut": r"^accad\S+ uppercut",
    "kick": r"^accad\S+ (front|push|axe) kick",
    "round_kick": r"^accad\S+ roundhouse",
    "side_kick": r"^accad\S+ side kick",
    "slash": r"^cmu\S+ swordplay|^quaternius\w+/\S+ sword (regular )?attack$",
    "throw": r"^cmu/\S+ (throw(ing)?( ball)?|baseball pitch)$|^quaternius2\S+ overhand throw",
}
GESTURE_TAKES = {
    "arm=wave": r"^rocketbox\S+ wave",
    "arm=clap": r"^rocketbox\S+ clap",
    "arm=drink": r"^rocketbox\S+ drink",
    "arm=scratch_head": r"^rocketbox\S+ idle scratch head",
    "arm=photo": r"^rocketbox\S+ take picture",
    "arm=folded": r"^quaternius2\S+ idle fold arms",
    "arm=phone": r"^quaternius2\S+ idle talking phone",
    "arm=pistol": r"^(quaternius_f|torque)\S+ pistol (crouch )?idle",
    "arm=rifle": r"^torque\S+ rifle (crouch )?idle",
    "arm=thumbs_up": r"^quaternius2\S+ yes",
    "arm=carry": r"^accad\S+ (walk|run) with box",
    "head=look_around": r"^rocketbox\S+ idle look around|^accad\S+ look around",
    "head=shake": r"^quaternius2\S+ idle no|^mesh2motion_f\S+ reject",
}
# One performer's plain walks, and the same performer's walks in a manner.
MANNER_TAKES = {
    r"^cmu/91_(02|29|31|34) ": {
        "sad": "91_1[34]", "drunk": "91_09", "shy": "91_20", "scared": "91_32", "injured": "91_2[456]",
        "old": "91_21", "zombie": "91_05", "sassy": "91_30", "cautious": "91_18", "heavy": "91_33",
    },
    r"^cmu/137_29 ": {"drunk": "137_16", "graceful": "137_24", "old": "137_33", "sassy": "137_38", "heavy": "137_42"},
    r"^cmu/104_(02|19) ": {"happy": "104_11", "energetic": "104_12", "angry": "104_28", "zombie": "104_41"},
}  # fmt: skip

Row = tuple[str, list[bool], list[bool]]


def _sees(name: str, p: Performance) -> bool:
    if name in ACTION_TAKES:
        return does_action(p, name)
    slot, value = name.split("=")
    return slot not in faults(p, [Ask("idle", {slot: value})], {})


def judge_rows(corpus: Path) -> Iterator[Row]:
    """Each judge's verdicts on takes of its own kind, and on all the others. Any 4 s of a take may pass it."""
    patterns = ACTION_TAKES | GESTURE_TAKES
    windows = {
        name: [take.windows(FPS)[:20] for take in read_takes(corpus, pattern)] for name, pattern in patterns.items()
    }
    for name in patterns:
        own = [any(_sees(name, window) for window in take) for take in windows[name]]
        others = [_sees(name, take[len(take) // 2]) for kind in patterns if kind != name for take in windows[kind]]
        yield name, own, others


def _straightest_stretch(take: Take) -> Performance:
    return max(take.windows(FPS // 2), key=lambda window: float(length(window.travel[-1])))


def manner_row(corpus: Path) -> Row:
    """The others are the performer's plain walks, each against another."""
    own: list[bool] = []
    others: list[bool] = []
    for pattern, manners in MANNER_TAKES.items():
        plain, *rest = (_straightest_stretch(take) for take in read_takes(corpus, pattern))
        for manner, number in manners.items():
            styled = map(_straightest_stretch, read_takes(corpus, f"^cmu/{number} "))
            own += [shows_manner(walk, plain, manner) for walk in styled]
            others += [shows_manner(walk, plain, manner) for walk in rest]
    return "manners", own, others


def pooled(rows: list[Row]) -> tuple[float, float]:
    """Each judge counts alike, however many takes it has."""
    own, others = np.mean([[np.mean(row[1]), np.mean(row[2])] for row in rows], axis=0)
    return float(own), float(others)
