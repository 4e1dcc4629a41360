"""Writes the beetle's takes beside this file: a walk in place, an idle and a rear. Lengths are centimetres."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

FPS = 30
HEIGHT = 20.0
# Out and up, for each bone of a left leg.
FEMUR, TIBIA, TARSUS = (22.0, 12.0), (12.0, -24.0), (8.0, -8.0)
# How far forward each pair of legs joins the body, and where its foot stands.
LEGS = {"front": (24.0, 46.0), "middle": (10.0, 10.0), "hind": (-4.0, -26.0)}
STANCE_WIDTH = 42.0
HIP_WIDTH = 6.0
SIDES = {"L": 1, "R": -1}


@dataclass
class Pose:
    pitch: float = 0.0
    rise: float = 0.0
    nod: float = 0.0
    look: float = 0.0
    wag: float = 0.0
    # How far a foot is ahead of its place, and above the floor.
    foot: Callable[[str, int], tuple[float, float]] = lambda leg, side: (0.0, 0.0)


def chain(names: list[str], offsets: list[tuple[float, float, float]]) -> str:
    channels = "CHANNELS 3 Yrotation Zrotation Xrotation"
    joints = (
        f"JOINT {name}\n{{\nOFFSET {x:g} {y:g} {z:g}\n{channels}\n"
        for name, (x, y, z) in zip(names, offsets, strict=True)
    )
    return "".join(joints) + "End Site\n{\nOFFSET 0 0 0\n}\n" + "}\n" * len(names)


def hierarchy() -> str:
    text = "HIERARCHY\nROOT thorax\n{\nOFFSET 0 0 0\n"
    text += "CHANNELS 6 Xposition Yposition Zposition Yrotation Zrotation Xrotation\n"
    text += chain(["chest", "head", "horn", "horn_tip"], [(0, 0, 18), (0, 1, 16), (0, 2, 12), (0, 12, 10)])
    text += chain(["abdomen", "abdomen_2", "abdomen_tip"], [(0, 1, -12), (0, 1, -18), (0, -2, -18)])
    for leg, (ahead, _) in LEGS.items():
        for letter, side in SIDES.items():
            names = [f"{leg}_{bone}_{letter}" for bone in ("femur", "tibia", "tarsus", "claw")]
            bones = [(side * out, up, 0.0) for out, up in (FEMUR, TIBIA, TARSUS)]
            text += chain(names, [(side * HIP_WIDTH, 0, ahead), *bones])
    return text + "}\n"


def leg_angles(out: float, up: float, ahead: float, side: int) -> list[float]:
    """Swings the leg's plane towards the foot, and bends the first two bones in it. The third keeps its slope."""
    reach, rise = math.hypot(out, ahead) - TARSUS[0], up - TARSUS[1]
    upper, lower, span = math.hypot(*FEMUR), math.hypot(*TIBIA), math.hypot(reach, rise)
    first = math.atan2(rise, reach) + math.acos((upper**2 + span**2 - lower**2) / (2 * upper * span))
    second = math.atan2(rise - upper * math.sin(first), reach - upper * math.cos(first))
    femur, tibia = first - math.atan2(FEMUR[1], FEMUR[0]), second - math.atan2(TIBIA[1], TIBIA[0])
    radians = [-math.atan2(ahead, out), femur, 0, 0, tibia - femur, 0, 0, -tibia, 0, 0, 0, 0]
    return [side * math.degrees(angle) for angle in radians]


def row(pose: Pose) -> str:
    numbers = [0, HEIGHT + pose.rise, 0, 0, 0, -pose.pitch, 0, 0, 0, pose.look, 0, pose.nod, *[0.0] * 6]
    numbers += [pose.wag, 0, 0.8 * pose.pitch, pose.wag, 0, 0, 0, 0, 0]
    sine, cosine = math.sin(math.radians(pose.pitch)), math.cos(math.radians(pose.pitch))
    for leg, (hip, place) in LEGS.items():
        for side in SIDES.values():
            ahead, lift = pose.foot(leg, side)
            y, z = lift - HEIGHT - pose.rise, place + ahead
            numbers += leg_angles(STANCE_WIDTH - HIP_WIDTH, y * cosine - z * sine, y * sine + z * cosine - hip, side)
    return " ".join(f"{round(number, 2) + 0:g}" for number in numbers)


def walk(phase: float) -> Pose:
    def foot(leg: str, side: int) -> tuple[float, float]:
        # Two tripods take turns.
        own = (phase + 0.5 * ((leg == "middle") == (side > 0))) % 1
        if own < 0.6:
            return 12 - 40 * own, 0.0
        swing = (own - 0.6) / 0.4
        return -12 - 16 * swing + 40 * swing**2 * (3 - 2 * swing), 8 * math.sin(math.pi * swing)

    angle = math.tau * phase
    return Pose(rise=0.6 * math.cos(2 * angle), look=4 * math.sin(angle), wag=-4 * math.sin(angle), foot=foot)


def idle(phase: float) -> Pose:
    angle = math.tau * phase
    return Pose(rise=0.8 * math.sin(2 * angle), look=14 * math.sin(angle), nod=4 * math.sin(3 * angle))


def rear(phase: float) -> Pose:
    up = math.sin(math.pi * phase) ** 2

    def foot(leg: str, side: int) -> tuple[float, float]:
        pawing = 34 + 7 * side * math.sin(3 * math.tau * phase)
        return (-8 * up**2, pawing * up) if leg == "front" else (0.0, 0.0)

    return Pose(pitch=24 * up, rise=4 * up, nod=-20 * up, foot=foot)


def main() -> None:
    for name, take, frames in (("Walk", walk, 20), ("Idle", idle, 72), ("Rear", rear, 54)):
        rows = "".join(row(take(frame / frames)) + "\n" for frame in range(frames + 1))
        motion = f"MOTION\nFrames: {frames + 1}\nFrame Time: {1 / FPS:.7f}\n{rows}"
        Path(__file__).with_name(f"{name}.bvh").write_text(hierarchy() + motion)


if __name__ == "__main__":
    main()
