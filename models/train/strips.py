"""Stick-figure contact sheets, for looking at data and at samples."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from . import body
from .body import Array, Motion

CELL_WIDTH, CELL_HEIGHT, PIXELS_A_METRE = 74, 134, 56
LEFT_COLOUR, RIGHT_COLOUR, TRUNK_COLOUR = "#1f6fd0", "#d0402a", "#222222"
# The joint that each of `_points` hangs from.
_PARENTS = [*body.PARENTS, *body.FEET, *body.HANDS, body.HEAD, len(body.JOINTS) + 4]


def draw_strips(rows: list[tuple[str, Array]], path: Path, poses: int = 8, columns: int = 3, turn: float = 1) -> None:
    """One strip a clip, seen from `turn` radians to the left of its front. Left limbs are blue."""
    width = poses * CELL_WIDTH + 24
    sheet = Image.new("RGB", (width * columns, CELL_HEIGHT * -(-len(rows) // columns)), "white")
    pen = ImageDraw.Draw(sheet)
    for index, (title, features) in enumerate(rows):
        left, top = index % columns * width, index // columns * CELL_HEIGHT
        floor = top + CELL_HEIGHT - 4
        motion = body.decode(features)
        x, _, z = motion.hips[-1] - motion.hips[0]
        turned = np.degrees(features[1:, 2].sum() / body.FPS)
        pen.text((left + 2, top), f"{title}  (left {x:.1f} m, ahead {z:.1f} m, turn {turned:.0f})", "black")
        pen.line([left, floor, left + poses * CELL_WIDTH, floor], "#bbbbbb")
        for cell, points in enumerate(_points(motion)[np.linspace(0, len(features) - 1, poses).astype(int)]):
            across = (points - points[0]) @ [-np.cos(turn), 0, np.sin(turn)] * PIXELS_A_METRE
            pixels = np.stack([left + (cell + 0.5) * CELL_WIDTH + across, floor - points[:, 1] * PIXELS_A_METRE], -1)
            for joint, parent in enumerate(_PARENTS[1:], 1):
                name = body.JOINTS[joint if joint < len(body.JOINTS) else min(parent, _PARENTS[parent] + 1)][0]
                colour = LEFT_COLOUR if "left" in name else RIGHT_COLOUR if "right" in name else TRUNK_COLOUR
                pen.line([*pixels[parent], *pixels[joint]], colour, 2)
    sheet.save(path)


def _points(motion: Motion) -> Array:
    """The joints, then the balls of the feet, the knuckles, the crown and the nose."""
    joints = motion.positions()
    knuckles = joints[:, body.HANDS] + 0.13 * body.OUTWARD[:, None] * motion.palms()[..., 0]
    face = joints[:, None, body.HEAD] + [[0, 0.13, 0], [0, 0.1, 0.12]] @ motion.rotations[:, body.HEAD].swapaxes(1, 2)
    return np.concatenate([joints, motion.soles()[:, :, 1], knuckles, face], 1)
