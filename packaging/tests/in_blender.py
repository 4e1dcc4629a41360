"""Checks that a GLB shows the mannequin walking, jumping and waving, for three seconds each."""

import os
import sys
from pathlib import Path

import blender
import numpy as np

blender.load(Path(sys.argv[1]), 30)
poses = []
for frame in range(270):
    blender.go_to(frame / 30)
    poses.append(blender.joints())
walk, jump, wave = poses[:90], poses[90:180], poses[180:]

assert len(blender.vertices()) > 1000, "there is no mesh"
assert np.isfinite([list(pose.values()) for pose in poses]).all()
assert walk[-1]["pelvis"][2] - walk[0]["pelvis"][2] > 1.5, "it does not walk forward"
lower_ankle = [min(pose["foot_l"][1], pose["foot_r"][1]) for pose in poses]
assert max(lower_ankle[90:180]) > max(lower_ankle[:90]) + 0.03, "it does not leave the ground"
raised = [max(pose[f"hand_{side}"][1] - pose[f"upperarm_{side}"][1] for side in "lr") > 0 for pose in wave]
assert sum(raised) > 15 and np.ptp([pose["pelvis"][1] for pose in jump]) > 0.15, "it does not jump and wave"
print("as asked", flush=True)
# Blender can hang as it exits.
os._exit(0)
