"""Reads the corpus and carries each take over to the model's skeleton."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from . import body
from .body import Array, Motion


def _names(trunk: str, limbs: str, left: str, right: str) -> list[str]:
    arm, leg = limbs.split(" | ")
    sided = [name.replace("*", side) for limb in (arm, leg) for side in (left, right) for name in limb.split()]
    return trunk.split() + sided


_MOCAP_LIMBS = "*Shoulder *Arm *ForeArm *Hand | *UpLeg *Leg *Foot"
_DAZ = _names("hip abdomen chest neck head", "*Collar *Shldr *ForeArm *Hand | *Thigh *Shin *Foot", "l", "r")
_KAYKIT = _names(
    "hips spine chest chest head", "chest upperarm.* lowerarm.* hand.* | upperleg.* lowerleg.* foot.*", "l", "r"
)
# The joints at the height of our spine, chest and neck, where these are not Spine1, Spine2 and Neck.
_BACKS = {
    "accad.npz": "Spine Spine1 Neck",
    "cmu_amc.npz": "Spine1 Spine2 Neck1",
    "100style.npz": "Spine1 Spine3 Neck",
    "o3de.npz": "Spine1 Spine3 Neck1",
}
_WITHOUT_WRISTS = ("cmu_a.", "cmu_b.", "cmu_c.", "cmu_daz", "kaykit", "accad_male2")
_FIST_RADIANS = 4.2  # over a finger's three joints


def _source_joints(file: str, names: list[str]) -> list[int]:
    """The joint that gives each of ours its world rotation."""
    back = _BACKS.get(file, "Spine1 Spine2 Neck")
    wanted = {"hip": _DAZ, "hips": _KAYKIT}.get(names[0]) or _names(f"Hips {back} Head", _MOCAP_LIMBS, "Left", "Right")
    return [names.index(name) for name in wanted]


@dataclass
class Take:
    id: str
    description: str
    motion: Motion  # until it is cleaned, the hands have their own rotations
    ankles: Array  # where the source's ankles were, at our scale: [frames, 2, 3]
    has_wrists: bool = True
    note: str = ""


def read_takes(folder: Path) -> Iterator[Take]:
    """Each performance once. A better copy goes by the id and the text of the clip that it replaces."""
    with (folder / "index.tsv").open(encoding="utf-8", newline="") as file:
        rows = {row["id"]: row for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)}
    # Of two better copies, `cmu_amc` has the wrists.
    copies = sorted((row for row in rows.values() if row["same_as"]), key=lambda row: row["source"] == "cmu_amc")
    best = {row["same_as"]: row["id"] for row in copies}
    wanted = {best.get(take_id, take_id): row for take_id, row in rows.items() if not row["same_as"]}
    for name in sorted({rows[take_id]["file"] for take_id in wanted}):
        archive = dict(np.load(folder / name))
        names = archive["joint_names"].tolist()
        parents = archive["parents"].tolist()
        chosen = _source_joints(name, names)
        quaternions = np.cumsum(archive["quat_delta"], axis=2, dtype=np.int16).transpose(2, 0, 1)
        for index, take_id in enumerate(archive["clip_ids"].tolist()):
            frames = slice(*archive["clip_start"][index : index + 2])
            if take_id not in wanted or frames.stop - frames.start < 8:
                continue
            offsets = archive["offsets"][archive["clip_skeleton"][index]]
            local = Rotation.from_quat(quaternions[frames].reshape(-1, 4).astype(np.float64)).as_matrix()
            local = local.reshape(-1, len(names), 3, 3).astype(np.float32)
            rotations = body.world_rotations(local, parents)
            positions = body.forward_kinematics(archive["root"][frames], rotations, offsets, parents)
            row = wanted[take_id]
            take = _fit(row["id"], row["description"], rotations[:, chosen], positions[:, chosen])
            take.has_wrists = not name.startswith(_WITHOUT_WRISTS)
            take.note = rows[take_id]["note"]
            if "LeftHandThumb3" in names:
                take.motion.hands[..., body.CURLS] = _curls(names, local, rotations, offsets)
            yield take


def _curls(names: list[str], local: Array, rotations: Array, offsets: Array) -> Array:
    curls = np.zeros((len(local), 2, 3), np.float32)
    for hand, side in enumerate(("LeftHand", "RightHand")):
        bones = [[names.index(f"{side}{finger}{n}") for n in "123"] for finger in ("Index", "Middle", "Ring")]
        bends = -body.OUTWARD[hand] * np.arctan2(local[:, bones, 1, 0], local[:, bones, 0, 0]).sum(-1) / _FIST_RADIANS
        tip = names.index(f"{side}Thumb3")
        # An open thumb points forward of the hand, and a closed one back across the palm.
        ahead = (rotations[:, tip] @ body.unit(offsets[tip]) * rotations[:, names.index(side), :, 2]).sum(-1)
        curls[:, hand] = np.stack([0.2 - 0.8 * ahead, bends[:, 0], bends[:, 1:].mean(1)], -1)
    return curls.clip(0, 1)


def _fit(take_id: str, description: str, rotations: Array, positions: Array) -> Take:
    left_leg = positions[0, [body.THIGHS[0], body.KNEES[0], body.FEET[0]]]
    scale = (body.THIGH + body.SHIN) / np.linalg.norm(np.diff(left_leg, axis=0), axis=-1).sum()
    hips = positions[:, body.THIGHS].mean(1) * scale
    motion = Motion(hips, rotations, np.zeros((len(hips), 4), bool))
    # A cartoon's stance, scaled up to human legs, would be a straddle.
    ankles = motion.positions()[:, body.FEET] if take_id.startswith("kaykit") else positions[:, body.FEET] * scale
    return Take(take_id, description, motion, ankles)
