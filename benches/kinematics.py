"""Mirroring 100,000 frames, beside upc-pymotion on NumPy.

Each time is that of the call alone, with its result allocated inside it. Needs benches/requirements.txt:

    python -m benches.kinematics
"""

import argparse
import importlib
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benches.timing import COMPARISON, build_bench, comparison, print_table, run, take_turns

Floats = NDArray[np.float32]

FRAMES, ROUNDS, TARGET = 100_000, 3, 20
TRUNK = {"Hips": 0.95, "Spine": 0.1, "Spine1": 0.12, "Spine2": 0.12, "Neck": 0.2, "Head": 0.1}
# What each chain hangs from, and its offsets on the left. The peer mirrors only symmetric skeletons.
LIMBS: dict[str, dict[str, tuple[float, float, float]]] = {
    "Spine2": {"Shoulder": (0.04, 0.15, 0), "Arm": (0.14, 0, 0), "ForeArm": (0.28, 0, 0), "Hand": (0.25, 0, 0)},
    "Hips": {"UpLeg": (0.09, -0.03, 0), "Leg": (0, -0.42, 0), "Foot": (0, -0.42, 0), "ToeBase": (0, -0.06, 0.14)},
}


def skeleton() -> tuple[list[str], list[int], Floats]:
    """Names, parents and offsets."""
    names, parents = list(TRUNK), list(range(-1, len(TRUNK) - 1))
    offsets: list[tuple[float, float, float]] = [(0, height, 0) for height in TRUNK.values()]
    for base, chain in LIMBS.items():
        for side, sign in (("Left", 1), ("Right", -1)):
            parents += [names.index(base), *range(len(names), len(names) + len(chain) - 1)]
            names += [side + name for name in chain]
            offsets += [(sign * x, y, z) for x, y, z in chain.values()]
    return names, parents, np.array(offsets, np.float32)


def transforms(translations: Floats, rotations: Floats) -> Floats:
    """Our layout, from the peer's, whose quaternions begin with w."""
    return np.concatenate([translations, np.roll(rotations, -1, axis=-1)], axis=-1, dtype=np.float32)


def require_same(ours: Floats, theirs: Floats) -> None:
    signs = np.sign((ours[..., 3:] * theirs[..., 3:]).sum(axis=-1, keepdims=True))
    error = max(abs(ours[..., :3] - theirs[..., :3]).max(), abs(ours[..., 3:] - signs * theirs[..., 3:]).max())
    if not error < 1e-4:
        sys.exit(f"the two results differ by {error}")


def compare(program: str, folder: Path) -> None:
    peer = importlib.import_module("pymotion.ops.skeleton")
    names, parents, offsets = skeleton()
    random = np.random.default_rng(1)
    rotations = random.standard_normal((FRAMES, len(names), 4), np.float32)
    rotations /= np.linalg.norm(rotations, axis=-1, keepdims=True)
    translations = np.tile(offsets, (FRAMES, 1, 1))
    translations[:, 0] = travel = random.standard_normal((FRAMES, 3), np.float32)
    (folder / "joints").write_text("\n".join(f"{name} {parent}" for name, parent in zip(names, parents, strict=True)))
    transforms(offsets, np.tile(np.array([1, 0, 0, 0], np.float32), (len(names), 1))).tofile(folder / "rest")
    transforms(translations, rotations).tofile(folder / "locals")

    tree = np.maximum(parents, 0)
    swapped = [name.replace("Left", "Right") if "Left" in name else name.replace("Right", "Left") for name in names]
    mapping = np.array([names.index(name) for name in swapped])
    theirs: list[Floats] = []

    def our_seconds() -> float:
        return float(run([program, folder], folder).stdout)

    def peer_seconds() -> float:
        started = time.perf_counter()
        theirs[:] = peer.mirror(rotations, travel.copy(), tree, offsets, None, mapping, "symmetry")
        return time.perf_counter() - started

    seconds = take_turns({"ours": our_seconds, "peer": peer_seconds}, ROUNDS)
    translations[:, 0] = theirs[1]
    require_same(np.fromfile(folder / "mirror", np.float32).reshape(FRAMES, -1, 7), transforms(translations, theirs[0]))
    print(f"{FRAMES:,} frames of {len(names)} joints, beside upc-pymotion {version('upc-pymotion')}, {ROUNDS} rounds\n")
    print_table(
        COMPARISON, [comparison("Mirror, beside `mirror` by symmetry", seconds["ours"], seconds["peer"], TARGET)]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", help="kinematics.rs, if it is built already")
    program = parser.parse_args().program or build_bench("kinematics")
    with tempfile.TemporaryDirectory() as folder:
        compare(program, Path(folder))


if __name__ == "__main__":
    main()
