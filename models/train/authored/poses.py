"""Parts of key poses."""

import numpy as np

from .keys import STANDING, Pose

FISTS = (0.9, 0.97, 0.97)
GUARD: Pose = {"left_hand": (0.14, 0.12, 0.3), "right_hand": (-0.13, 0.1, 0.22), "curls": FISTS}
LOOSE: Pose = {name: STANDING[name] for name in ("left_hand", "right_hand", "curls")}
UPRIGHT: Pose = {name: STANDING[name] for name in ("pelvis", "chest", "head")}


def hands(x: float, y: float, z: float) -> dict[str, tuple[float, ...]]:
    return {"left_hand": (x, y, z), "right_hand": (-x, y, z)}


def feet(x: float, y: float, z: float, pitch: float) -> dict[str, tuple[float, ...]]:
    return {"left_foot": (x, y, z, pitch, 8, 0), "right_foot": (-x, y, z, pitch, -8, 0)}


def pins(x: float, y: float, z: float, share: float) -> dict[str, tuple[float, ...]]:
    return {"left_pin": (x, y, z, share), "right_pin": (-x, y, z, share)}


def elbows(x: float, y: float, z: float) -> dict[str, tuple[float, ...]]:
    return {"left_elbow": (x, y, z), "right_elbow": (-x, y, z)}


def about_left_ball(x: float, y: float, z: float, yaw: float) -> tuple[float, float, float]:
    cos, sin = np.cos(np.radians(yaw)), np.sin(np.radians(yaw))
    return (0.13 + x * cos + z * sin, y, 0.12 - x * sin + z * cos)


def foot_at(side: str, shift: np.ndarray, height: float = 0, pitch: float = 0) -> dict[str, tuple[float, ...]]:
    x, _, z, _, yaw, _ = STANDING[f"{side}_foot"]
    return {f"{side}_foot": (x + shift[0], height, z + shift[1], pitch, yaw, 0)}


def towards(degrees: float) -> np.ndarray:
    return np.array([np.sin(np.radians(degrees)), np.cos(np.radians(degrees))])


def lean(way: np.ndarray, degrees: float, stoop: float = 0) -> tuple[float, float, float]:
    return (stoop + degrees * way[1], 0, -degrees * way[0])


def hips_at(shift: np.ndarray, height: float) -> dict[str, tuple[float, ...]]:
    return {"hips": (shift[0], height, shift[1])}
