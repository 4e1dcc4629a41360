"""Keys for work that repeats. The denoiser gives the stance, but averages over the phases of so small a cycle."""

from dataclasses import dataclass, replace

from .arm_poses import AHEAD, DOWN, IN, UP, Gesture, Key, Vector, cycle

_LOW, _TUCKED = (0.45, -1, -0.2), (0.35, -0.6, -0.8)


@dataclass(frozen=True)
class Chore:
    """What one arm does."""

    gesture: Gesture
    strikes: bool = False  # it rebounds from the second key
    lag: float = 0.0  # in cycles
    swirl: Vector = (0, 0, 0)  # metres by which it bows out on the way there, and in on the way back
    rock: Vector = (0, 0, 0)  # the trunk's pitch, yaw and roll from one key to the other


def _steadying(wrist: Vector) -> Chore:
    return Chore(Gesture(Key("level", wrist, _LOW, (-0.4, -0.2, 1), DOWN, "cupped")))


_DRUMMING = Chore(
    cycle(
        Key("level", (0.2, 0.03, 0.28), _LOW, (-0.2, 0.7, 0.7), DOWN, "grip"), 0.5, (0.17, -0.11, 0.34), (-0.3, 0, 1)
    ),
    strikes=True,
    rock=(0, 0.04, 0),
)
_SWINGING = Chore(
    cycle(Key("chest", (0.27, -0.25, -0.2), _TUCKED, (0, -1, -0.4), IN, "relaxed"), 1.2, (0.2, -0.03, 0.42), AHEAD),
    rock=(0, 0.12, 0),
)
_COWERING = Chore(Gesture(Key("head", (0.09, 0.06, 0.19), (0.5, -1, 0.5), (-0.4, 1, -0.3), IN, "cupped")))
# Radians by which the trunk heaves with each cycle of a gesture, for each arm.
HEAVES = {"cough": 0.16, "laugh": 0.05, "cry": 0.04}
# The left arm's and the right's.
CHORES: dict[str, tuple[Chore | None, Chore | None]] = {
    "hammer": (
        _steadying((0.1, -0.15, 0.35)),
        Chore(
            cycle(
                Key("level", (0.23, 0.17, 0.27), _LOW, (-0.1, 0.9, 0.4), IN, "grip"),
                0.66,
                (0.13, -0.1, 0.37),
                (-0.3, -0.1, 1),
            ),
            strikes=True,
            rock=(0.07, 0.08, 0),
        ),
    ),
    "saw": (
        _steadying((0.2, -0.17, 0.35)),
        Chore(
            cycle(Key("level", (0.21, -0.03, 0.14), _TUCKED, (0, -0.5, 1), IN, "grip"), 0.85, (0.14, -0.14, 0.4)),
            rock=(0.06, 0.22, 0),
        ),
    ),
    "stir": (
        _steadying((0.17, -0.17, 0.3)),
        Chore(
            cycle(Key("level", (0.15, -0.05, 0.33), (1, -0.6, 0), (-0.5, 0, 1), IN, "grip"), 0.95, (0.01, -0.05, 0.33)),
            swirl=(0, 0, 0.06),
            rock=(0, 0.07, 0),
        ),
    ),
    "wipe": (
        None,
        Chore(
            cycle(
                Key("level", (0.36, 0.29, 0.4), _LOW, (0.3, 1, 0.2), AHEAD, "flat"),
                1.1,
                (0.03, 0.31, 0.44),
                (-0.4, 1, 0.2),
            ),
            swirl=(0, 0.08, 0),
            rock=(0, 0.2, -0.04),
        ),
    ),
    "drum": (replace(_DRUMMING, lag=0.5), _DRUMMING),
    "dribble": (
        None,
        Chore(
            cycle(
                Key("level", (0.3, -0.05, 0.28), _TUCKED, (0, 0.35, 1), DOWN, "open"),
                0.55,
                (0.3, -0.21, 0.32),
                (0, -0.5, 1),
            ),
            rock=(0.05, 0, 0),
        ),
    ),
    "swing_arms": (replace(_SWINGING, lag=0.5), _SWINGING),
    "cower": (_COWERING, _COWERING),
    "knock": (
        None,
        Chore(
            cycle(Key("level", (0.18, 0.29, 0.3), _LOW, UP, AHEAD, "fist"), 0.36, (0.16, 0.28, 0.4), (0, 0.8, 0.6)),
            strikes=True,
            rock=(0.015, 0.02, 0),
        ),
    ),
}
