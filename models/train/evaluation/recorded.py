"""Real takes from the corpus, on their own skeletons. Nothing of training's cleaning or labelling touches them."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from .performance import FPS, Array, Performance, joint_columns, performance_of

WINDOW_FRAMES = 4 * FPS
# A cartoon, and two packs that the corpus has again with fingers.
UNREAD = ("kaykit", "quaternius", "mesh2motion")
CMU_RIG = {
    "pelvis": "hip", "chest": "chest", "neck": "neck", "head": "head",
    "collar": "{side}Collar", "shoulder": "{side}Shldr", "elbow": "{side}ForeArm", "wrist": "{side}Hand",
    "hip": "{side}Thigh", "knee": "{side}Shin", "ankle": "{side}Foot",
}  # fmt: skip
# The chest is whichever joint carries the collarbones.
USUAL_RIG = {
    "pelvis": "Hips", "neck": "Neck", "head": "Head",
    "collar": "{side}Shoulder", "shoulder": "{side}Arm", "elbow": "{side}ForeArm", "wrist": "{side}Hand",
    "hip": "{side}UpLeg", "knee": "{side}Leg", "ankle": "{side}Foot", "finger": "{side}Hand{finger}{number}",
}  # fmt: skip


@dataclass(frozen=True)
class Take:
    source: str
    title: str  # its id, and its source's own description
    performance: Performance

    def windows(self, stride: int = WINDOW_FRAMES) -> list[Performance]:
        """Stretches as long as a beat. A shorter take is one."""
        starts = range(0, max(len(self.performance) - WINDOW_FRAMES, 0) + 1, stride)
        return [self.performance[start : start + WINDOW_FRAMES] for start in starts]


def read_takes(corpus: Path, pattern: str) -> Iterator[Take]:
    """The takes whose title has the pattern."""
    with (corpus / "index.tsv").open(encoding="utf-8", newline="") as file:
        rows = {row["id"]: row for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)}
    titles = {take: f"{take} {row['description']}" for take, row in rows.items() if row["source"] not in UNREAD}
    wanted = {take for take, title in titles.items() if re.search(pattern, title, re.IGNORECASE)}
    for file_name in sorted({rows[take]["file"] for take in wanted}):
        archive = dict(np.load(corpus / file_name))
        quaternions = np.cumsum(archive["quat_delta"], axis=2, dtype=np.int16).transpose(2, 0, 1)
        parents = archive["parents"].tolist()
        columns = _columns(archive["joint_names"].tolist(), parents)
        for index, take in enumerate(archive["clip_ids"].tolist()):
            if take in wanted:
                frames = slice(*archive["clip_start"][index : index + 2])
                offsets = archive["offsets"][archive["clip_skeleton"][index]]
                points, rotations = _world(archive["root"][frames], quaternions[frames], offsets, parents)
                yield Take(rows[take]["source"], titles[take], _grounded(performance_of(points, rotations, columns)))


def _columns(names: list[str], parents: list[int]) -> dict[str, Array]:
    if "lShldr" in names:
        return joint_columns(CMU_RIG, names, ("l", "r"))
    columns = joint_columns(USUAL_RIG, names, ("Left", "Right"))
    return columns | {"chest": np.array(parents[columns["collar"][0]])}


def _world(root: Array, quaternions: Array, offsets: Array, parents: list[int]) -> tuple[Array, Array]:
    rotations = Rotation.from_quat(quaternions.reshape(-1, 4).astype(float)).as_matrix().reshape(len(root), -1, 3, 3)
    points = np.repeat(root[:, None], len(parents), 1).astype(float)
    for joint, parent in enumerate(parents[1:], 1):
        points[:, joint] = points[:, parent] + rotations[:, parent] @ offsets[joint]
        rotations[:, joint] = rotations[:, parent] @ rotations[:, joint]
    return points, rotations


def _grounded(take: Performance) -> Performance:
    """A capture's floor is off by a few centimetres."""
    floor = np.array([0, np.percentile(take.clearance, 25), 0])
    return Performance({joint: track - floor for joint, track in take.points.items()}, take.rotations)
