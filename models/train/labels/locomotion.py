"""Rules for gaits, and for their starts, stops and turns."""

import numpy as np

from ..body import Array
from ..signals import Signals, between, falls, later, least, mean, most, rate, rises
from ..vocabulary import COMPASS
from .edits import exact_turn, face_target, limp_on_right, straighten
from .rules import Rule, Test, event, ongoing

PLAIN_WALK = (
    r"/(0[2578]|12|16|35|37|38|39|45|46|47|69)_\S+ (slow )?walk|accad\S* walk$|normal ?walk|casual ?(quick)?walk"
    r"|walkstraight|slowwalk|walk slow|walk fast|quickwalk|brisk|rushed|/143_32|/144_3[34]|/106_(19|25)|regularwalk"
    r"|_walk_neutral|o3de/(?!crouch|push)"
)
TURNING_WALK = (
    r"accad\S* walk (to )?turn|walk forward,? turn|/16_\S+ walk|/69_(2\d|3[0-3])|/143_(29|38)|o3de/(walk|circ|snake)"
)
PLAIN_RUN = (
    r"^(cmu|accad)(?!.*(careful|box|duck|over|wide leg|cross leg|jacks|/11[13]_|side step))"
    r".*(\brun\b|jog|running(straight|noball|wide|tig)|runthrough|startrun)|_run_(neutral|fast|slow)|o3de/(?!crouch|push)"
)
ROAMING = r"navigate|sideway|side ?step|o3de/(?!crouch)|^(cmu|accad)(?!.*(bent|toes|crouch)).*(walk|run|steps) ?back"


def _goes(direction: str = "forward", slowest: float = 0.2, fastest: float = 9, turn: float = 0.45) -> Test:
    return lambda s: between(s.towards(COMPASS[direction]), slowest, fastest) & (abs(mean(s.turn, 31)) < turn)


def _is_walking(s: Signals) -> Array:
    return np.asarray((s.hips > 0.84) & (s.upright > 0.95) & (most(s.flight, 21) < 0.03) & s.arms_down.all(1))


def _is_running(s: Signals) -> Array:
    return np.asarray((most(s.flight, 21) < 0.25) & (s.hips > 0.74))


def _gait(action: str, takes: str, test: Test | None = None, shortest: int = 40, limit: int = 24, **slots: str) -> Rule:
    goes = _goes(slots.get("direction", "forward"))
    passes: Test = goes if test is None else lambda s: goes(s) & test(s)
    return ongoing(action, takes, passes, shortest, [straighten], limit, **slots)


def _walk(takes: str, slowest: float, fastest: float, shortest: int = 50, limit: int = 40, **slots: str) -> Rule:
    return _gait("walk", takes, lambda s: between(s.speed, slowest, fastest) & _is_walking(s), shortest, limit, **slots)


def _run(action: str, takes: str, slowest: float, fastest: float, shortest: int = 28, **slots: str) -> Rule:
    return _gait(action, takes, lambda s: between(s.speed, slowest, fastest) & _is_running(s), shortest, 40, **slots)


def _starts(speed: float, direction: str = "forward") -> Test:
    """The first steady frames after setting off from a stand."""

    def test(s: Signals) -> Array:
        rising = rises(s.speed, 0.08, speed) & (abs(s.turned(41)) < 0.5) & (s.hips > 0.74)
        arrived = later(rising, -1) & ~rising & (s.towards(COMPASS[direction]) > 0)
        return np.asarray(arrived & later(s.speed < 0.08, -START_FRAMES))

    return test


START_FRAMES = 40
STYLES = {
    "sad": r"sad ?walk|depressed|mope|/142_15",
    "angry": r"with anger|sternwalk|angry walk",
    "happy": r"happy.*walk|excitedwalk|elated|/142_0[89]|jauntily",
    "drunk": r"drunk ?walk|walk drunk",
    "scared": r"scaredwalk|/142_1[67]",
    "injured": r"walk (injured|bruised)|hurtstomach",
    "old": r"old man walk|elderly|achey",
    "proud": r"macho|confident|self-assured|lavish|/142_04",
    "zombie": r"^cmu.*(zombie|mummy|frankenstein)|zombie_walk",
    "sneaky": r"/142_22|mickey sneak",
    "robotic": r"stiff walk|stiff arms|/120_21",
    "heavy": r"heavyset|strong man walk",
    "cautious": r"careful ?walk",
    "relaxed": r"stroll|/142_13|walk cool|coolwalk",
    "sassy": r"sexy.*walk|/142_18|attitudewalk|walk extremefemale",
    "childlike": r"/142_01",
    "graceful": r"graceful lady walk",
    "energetic": r"bouncy walk",
    "shy": r"shywalk|/142_19",
}
_ASIDE = ("forward_right", "right", "back_right", "back")

GAITS = [
    _walk(PLAIN_WALK, 1.0, 1.65),
    _walk(r"_walk_neutral|o3de/(?!crouch|push)", 1.0, 1.7, 70),
    _walk(PLAIN_WALK + "|_walk_slow", 0.35, 0.95, 60, pace="slow"),
    _walk(PLAIN_WALK + "|_walk_fast", 1.65, 2.4, 34, pace="fast"),
    *(_walk(ROAMING, 0.45, 1.5, 45, 24, direction=direction) for direction in _ASIDE),
    *(_gait("walk", takes, shortest=50, limit=12, manner=manner) for manner, takes in STYLES.items()),
    _gait("walk", r"walk crouched|knees bent|o3de/crouch", lambda s: s.hips < 0.76, stance="crouched"),
    _gait("walk", r"backwards crouched|o3de/crouch", lambda s: s.hips < 0.78, stance="crouched", direction="back"),
    _gait(
        "walk",
        r"walk with box|walk and carry|put down box to walk",
        lambda s: (s.arms[..., 2].min(1) > 0.12) & (s.upright > 0.9),
        arms="carry",
    ),
    _run("jog", PLAIN_RUN, 1.9, 3.0, 34),
    _run("jog", r"_run_(neutral|slow)|o3de/(jog|circ|free|mix)", 1.9, 3.0, 50),
    *(_run("jog", ROAMING + "|defensive", 1.4, 3.0, 24, direction=direction) for direction in _ASIDE),
    _run("jog", r"run injured", 1, 9, manner="injured"),
    _run("jog", r"run with box", 1.5, 9, arms="carry"),
    _run("run", PLAIN_RUN, 3.0, 4.6, 26),
    _run("run", r"run back", 1.9, 9, 22, direction="back"),
    _run("sprint", PLAIN_RUN, 4.3, 9, 22),
    _gait("march", r"^cmu.*march(?<!zombie march)", lambda s: most(s.feet[..., 1], 51).min(1) > 0.33),
    _gait(
        "sneak",
        r"^cmu(?!.*(limp|mickey)).*(sneak|stealth|creeping walk|silent walk)",
        lambda s: (mean(s.hips) < 0.87) & (mean(s.forward, 31) > 0.5),
    ),
    _gait("sneak", r"/77_1[45]", direction="right"),
    _gait("tiptoe", r"walk on toes$"),
    _gait("tiptoe", r"backwards on toes$", direction="back"),
    ongoing("limp", r"limp(ing|$)|hurtleg|badleg|hobble|painfulleftknee", _goes(), edits=[straighten, limp_on_right]),
    ongoing("stagger", r"drunk ?walk|stumblewalk|walk drunk", lambda s: mean(s.forward, 41) > 0.25, 60),
    _gait("skip", r"accad.*skip", lambda s: (s.forward > 0.9) & (most(s.flight, 21) > 0.04), 30),
    _gait("balance_walk", r"arms out, balancing"),
    ongoing(
        "push",
        r"push(ing on)? heavy",
        lambda s: (s.upright < 0.95) & (s.arms[..., 2].min(1) > 0.1) & (s.forward > 0.1),
        edits=[straighten],
    ),
    ongoing("pull", r"(pull|drag) heavy", lambda s: s.forward < -0.1, edits=[straighten]),
    ongoing(
        "crawl",
        r"^(cmu|accad)(?!.*back).*crawl",
        lambda s: between(s.hips, 0.38, 0.62) & (s.upright < 0.6) & (s.forward > 0.08),
        edits=[straighten],
    ),
    ongoing(
        "crawl",
        r"accad.*crawl back",
        lambda s: between(s.hips, 0.38, 0.62) & (s.forward < -0.08),
        edits=[straighten],
        direction="back",
    ),
    ongoing(
        "crawl_prone",
        r"accad.*crawl( forward)?$",
        lambda s: (mean(s.hips) < 0.38) & (s.forward > 0.06),
        edits=[straighten],
    ),
    ongoing(
        "crawl_prone",
        r"accad.*crawl back",
        lambda s: (mean(s.hips) < 0.38) & (s.forward < -0.06),
        edits=[straighten],
        direction="back",
    ),
    ongoing("moonwalk", r"moonwalk", lambda s: s.forward < -0.15, edits=[straighten]),
    ongoing(
        "jog",
        r"jacks.*jog",
        lambda s: (
            (mean(abs(rate(s.feet[..., 1])).sum(1)) > 1) & (s.hands_apart < 0.65) & (s.speed < 0.4) & (s.upright > 0.9)
        ),
        edits=[straighten],
        direction="in_place",
    ),
]

# These run on into a steady gait of the same step.
OPENINGS = [
    event(
        "walk",
        r"stand to walk$|walk start|o3de/(walk|mixed)|start walk stop|walk stop walk|/82_(08|11|13)",
        _starts(0.95),
        (START_FRAMES, 4),
        1,
        limit=24,
    ),
    event("walk", r"stand to walk back", _starts(0.6, "back"), (START_FRAMES, 4), 1, direction="back"),
    event(
        "jog", r"startjog|stand to run$|run start|o3de/(jog|acc|mixed)", _starts(1.9), (START_FRAMES, 2), 1, limit=16
    ),
    event("jog", r"stand to run back", _starts(1.4, "back"), (START_FRAMES, 2), 1, direction="back"),
    event("run", r"startrun|(stand|start) to run$|run start|o3de/(run|acc|mixed)", _starts(2.6), (START_FRAMES, 4), 1),
    event("sprint", r"startrun|(stand|start) to run$|run start", _starts(3.0), (START_FRAMES, 6), 1),
    event(
        "walk",
        TURNING_WALK,
        lambda s: (abs(mean(s.turn)) > 0.45) & (least(s.forward, 51) > 0.4) & most(_is_walking(s), 9),
        (24, 24),
        20,
        limit=30,
    ),
    event(
        "walk",
        TURNING_WALK,
        lambda s: (
            (abs(s.turned(61)) > 2.4)
            & (later(s.forward, -40) > 0.7)
            & (later(s.forward, 40) > 0.7)
            & (most(s.speed, 101) < 1.8)
        ),
        (48, 48),
        limit=20,
    ),
    event(
        "jog",
        PLAIN_RUN,
        lambda s: (abs(mean(s.turn)) > 0.5) & (least(s.forward, 31) > 1.7) & (s.forward < 3),
        (14, 14),
        16,
        limit=24,
    ),
    event(
        "run", PLAIN_RUN, lambda s: (abs(mean(s.turn)) > 0.45) & (least(s.forward, 21) > 2.8), (10, 10), 12, limit=16
    ),
]


def _stops(speed: float) -> Test:
    return lambda s: (
        falls(s.forward, speed, 0.1) & (later(s.speed, 36) < 0.25) & (abs(s.turned(41)) < 0.6) & (s.hips > 0.7)
    )


def _turns(s: Signals, least_angle: float, most_angle: float) -> Array:
    """A turn to the right on the spot, with no other turn just before or after it."""
    turning = most(s.turn < -0.35, 7)
    edges = np.flatnonzero(np.diff(turning.astype(int), prepend=0, append=0)).reshape(-1, 2)
    for start, end in edges.tolist():
        angle = -s.turn[start:end].sum() / 30
        is_still = s.speed[max(start - 6, 0) : end + 8].max() < 0.55 and s.hips[start:end].min() > 0.84
        turning[start:end] = is_still and least_angle < angle < most_angle and end - start < 80
    return turning


def _steps_high(s: Signals) -> Array:
    """A foot comes down ahead of the body and well above the other."""
    return np.asarray(((s.feet[..., 1] > 0.22) & (s.feet[..., 2] > 0.12) & (rate(s.feet[..., 1]) < 0.1)).any(1))


TURNING = r"turn in place|/76_10|_turn_(left|right)_\d+ |o3de/(turnon|walkstop)"
MANOEUVRES = [
    event(
        "stop",
        r"(walk|run|jog)\w*,? ?(to |sudden |quick )*(stop|stand)$|o3de/(walkstop|mixed|acc)",
        _stops(0.9),
        (24, 20),
        limit=30,
    ),
    event("stop", r"(run|jog)\w*,? ?(to |sudden |quick )*(stop|stand)$|o3de/(mixed|acc)", _stops(2.2), (16, 20)),
    event(
        "pivot",
        r"o3de/(jog|run)pivot|run (turn around|change direction)",
        lambda s: (s.turn < -1.5) & (least(s.turned(41), 21) < -2.4) & (most(s.forward, 61) > 1.8),
        (20, 22),
        8,
        [exact_turn(np.pi)],
    ),
    event(
        "step",
        r"sidestep to (the )?(right|left)$|sidestep to right then",
        lambda s: s.leftward < -0.15,
        (8, 12),
        8,
        direction="right",
    ),
    event(
        "step",
        r"/83_(18|21|63)",
        lambda s: (s.leftward < -0.1) & (s.forward > 0.1),
        (12, 14),
        8,
        direction="forward_right",
    ),
    event(
        "step",
        r"Male2_E(9|10)_SideStep",
        lambda s: (s.leftward < -0.1) & (s.speed > 0.25),
        (12, 16),
        6,
        [face_target],
        direction="right",
        arms="guard",
    ),
    event("turn", TURNING, lambda s: _turns(s, 1.25, 2.0), (6, 10), 14, [exact_turn(np.pi / 2)]),
    event("turn_around", TURNING, lambda s: _turns(s, 2.6, 3.7), (6, 10), 20, [exact_turn(np.pi)]),
    event("step_up", r"/83_(2[5-9]|3[0-5])", lambda s: _steps_high(s) & (later(s.speed, 50) < 0.2), (16, 40)),
    ongoing(
        "climb_stairs",
        r"stairs|walk up.*step",
        lambda s: most(_steps_high(s), 31) & (s.forward > 0.25),
        36,
        [straighten],
    ),
    event(
        "step_over",
        r"^(?!.*stool).*step(ping)? over",
        lambda s: (s.feet[..., 1].max(1) > 0.42) & (s.forward > 0.3),
        (20, 24),
    ),
]

RULES = [*GAITS, *OPENINGS, *MANOEUVRES]
