"""Rules for fighting and sport."""

from dataclasses import replace

import numpy as np

from ..body import Array
from ..signals import LEFT, RIGHT, Signals, least, length, mean, most, rate, span
from .edits import face_strike, face_target, straighten
from .rules import Rule, event, ongoing


def _kicks(s: Signals, height: float) -> Array:
    foot = s.feet[:, RIGHT]
    return np.asarray((foot[:, 1] > height) & (most(length(rate(foot)), 11) > 2.5) & (s.feet[:, LEFT, 1] < 0.25))


def _punches(s: Signals) -> Array:
    arm = s.arms[:, RIGHT]
    is_out = (length(arm) > 0.495) & (abs(arm[:, 1]) < 0.17) & (arm[:, 2] > 0.35)
    is_steady = (s.speed < 0.7) & (least(s.hips, 31) > 0.78) & (abs(s.turned(31)) < 0.7)
    return np.asarray(is_out & (most(rate(length(arm)), 9) > 1.5) & is_steady)


def _acts(s: Signals) -> Array:
    """The one move of a take that starts and ends at rest."""
    effort = mean(length(rate(s.points)).mean(1), 5)
    return span(effort > 0.4 * effort.max())


def _drill(action: str, name: str, **slots: str) -> list[Rule]:
    """A martial artist's single move, where `name` holds `*` for the side. Left ones are mirrored."""

    def rule(side: str) -> Rule:
        takes = rf"Male2_[EG]\d+_{name.replace('*', side)}(T2)? "
        return replace(event(action, takes, _acts, (12, 14), 2, [face_target], 50, **slots), is_left=side == "Left")

    return [rule("Right"), rule("Left")] if "*" in name else [rule("")]


def _right_kick(action: str, name: str) -> Rule:
    return event(action, rf"Male2_G\d+_{name}", lambda s: s.feet[:, RIGHT, 1] > 0.6, (22, 26), 2, [face_target])


def _guards(s: Signals) -> Array:
    return np.asarray((s.busy_hands < 0.8) & (s.arms[..., 1].min(1) > -0.3) & (s.speed < 0.3) & (s.hips > 0.75))


def _has_hands_up(s: Signals) -> Array:
    return np.asarray(s.arms[..., 1].min(1) > -0.3)


RULES = [
    ongoing("guard", r"Male2_(E8_Bounce|D[1-4]_|D9_Warm)|fighting idle", _guards, 44, [face_target]),
    event("guard", r"Male2_D(1|9)_(Stand|Warm)", lambda s: span(_guards(s)), (30, 0), 30, [face_target]),
    ongoing(
        "boxing",
        r"^cmu.*(boxing|punching$)",
        lambda s: (s.busy_hands > 0.9) & (mean(s.arms[..., 1].min(1)) > -0.25) & (most(s.flight, 31) < 0.08),
        90,
        limit=16,
    ),
    *(
        ongoing(
            "walk",
            rf"Male2_E\d_{name}",
            lambda s: (mean(s.speed, 31) > 0.4) & _has_hands_up(s),
            40,
            [face_target, straighten],
            direction=way,
            arms="guard",
        )
        for name, way in (("(Quick)?Advance", "forward"), ("(Quick)?Retreat", "back"))
    ),
    *_drill("punch", "(Jab|Cross)*"),
    *_drill("punch", "Body(Jab|Cross)*", aim="low"),
    event("punch", r"/144_(13|14|20|21)|/143_23|/14_0[123]", _punches, (12, 12), edits=[face_strike], limit=8),
    *_drill("hook", "Hook*"),
    *_drill("hook", "BodyHook*", aim="low"),
    *_drill("uppercut", "Uppercut*"),
    *_drill("block", "Block*Middle"),
    *_drill("block", "Block(*|Middle)High", aim="high"),
    *_drill("block", "Block*Low", aim="low"),
    *_drill("dodge", "Dodge*"),
    *_drill("duck", "Duck*"),
    _right_kick("kick", "(Front|Push)Kick"),
    event("kick", r"Male2_G\d+_Axe", lambda s: s.feet[:, RIGHT, 1] > 0.6, (22, 26), 2, [face_target], aim="high"),
    event(
        "kick",
        r"^cmu.*(front.?kick|/143_24|/106_14)",
        lambda s: _kicks(s, 0.7),
        (16, 18),
        edits=[face_strike],
        limit=10,
    ),
    event("kick", r"/74_0[3-6]", lambda s: _kicks(s, 0.4), (18, 18), edits=[face_strike], aim="low"),
    _right_kick("round_kick", "Roundhouse"),
    event("round_kick", r"mawashigeri", lambda s: _kicks(s, 0.7), (18, 20), edits=[face_strike], limit=4),
    _right_kick("side_kick", "Sidekick"),
    event("side_kick", r"yokogeri", lambda s: _kicks(s, 0.7), (18, 20), edits=[face_strike], limit=4),
    _right_kick("spin_kick", "(SpinningBack|ReverseSpin)"),
    event(
        "jump_kick",
        r"jump kick|jump and spin kick|jump with kick",
        lambda s: span(s.feet[..., 1].max(1) > 1.0),
        (22, 22),
    ),
    event("kick_ball", r"soccer", lambda s: _kicks(s, 0.3) & (s.feet[:, RIGHT, 2] > 0.25), (24, 16)),
    ongoing("archery", r"/79_86", lambda s: most(s.arms[..., 1].min(1), 41) > -0.2),
    event(
        "throw",
        r"^cmu.*(throw(?! punch|n| it)|baseball pitch|/79_91)",
        lambda s: (
            (rate(s.hands[:, RIGHT, 2]) > 2.5) & (most(s.arms[:, RIGHT, 1], 11) > 0.18) & (s.arms[:, LEFT, 1] < 0)
        ),
        (24, 22),
        limit=24,
    ),
    event(
        "catch",
        r"^cmu.*catch(?!es)",
        lambda s: (
            (s.arms[..., 2].min(1) > 0.28)
            & (s.hands_apart < 0.4)
            & (s.arms[..., 1].min(1) > -0.2)
            & (most(s.speed, 31) < 0.7)
        ),
        (14, 16),
        limit=20,
    ),
    event("golf", r"/6[34]_\S+ swing", lambda s: s.hand_speed.min(1) > 2, (36, 24)),
    event("bat", r"baseball swing", lambda s: s.hand_speed.max(1) > 2, (24, 20)),
    ongoing("dribble", r"forward dribble|bouncing basketball", lambda s: mean(abs(rate(s.arms[:, RIGHT, 1]))) > 0.7),
    event("shoot_basket", r"free throw|jump shot|dribble, shoot", lambda s: s.arms[..., 1].min(1) > 0.2, (24, 20)),
]
