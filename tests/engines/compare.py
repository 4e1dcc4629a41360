"""Each engine says of each animation whether it loops, and where the joints are at its start, middle and end."""

import json
import os
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
FPS = 30
TOLERANCE_METRES = 0.001
CYCLES = ("idle", "air", "rifle_walk", "rifle_run", "forward", "back", "left", "right")
NOT_CYCLES = ("turn_", "hit_", "death_")


def call(*command, folder):
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False, timeout=300)
    assert result.returncode == 0, f"{command} failed:\n{result.stdout}{result.stderr}"


def build(folder):
    """Writes the pack, and each clip by itself as NumPy arrays. Returns the clips' names."""
    graph = (HERE.parents[1] / "graphs" / "third_person.toml").read_text()
    pack = tomllib.loads(graph)["nodes"]["pack"]
    for clip, name in zip(pack["clips"], pack["names"], strict=True):
        graph += f'[nodes.{name}_arrays]\ntype = "Export"\nclip = "{clip}"\npath = "ours/{name}.npz"\n'
    (folder / "pack.toml").write_text(graph)
    call(os.environ["KINEGRAPH"], "run", "pack.toml", folder=folder)
    return pack["names"]


def snippet(language):
    return (HERE.parents[1] / "docs" / "games.md").read_text().split(f"```{language}\n")[1].split("```")[0]


def three(folder):
    # A module finds its packages beside it, and not through NODE_PATH.
    (folder / "node_modules").symlink_to(os.environ["NODE_PATH"])
    (folder / "three.mjs").write_text((HERE / "three.mjs").read_text().replace("// MANUAL", snippet("js")))
    call("node", "three.mjs", folder=folder)


def godot(folder):
    (folder / "project.godot").write_text("config_version=4\n")
    # By default Godot 3 resamples at 15 fps and drops keys.
    settings = f"animation/fps={FPS}\nanimation/optimizer/enabled=false\n"
    (folder / "out" / "third_person.glb.import").write_text(f'[remap]\nimporter="scene"\n[params]\n{settings}')
    (folder / "godot.gd").write_text((HERE / "godot.gd").read_text() + "\n\n" + snippet("gdscript"))
    # The editor imports as it starts, and with no window it then never quits.
    editor = subprocess.Popen(["godot3-server", "--editor"], cwd=folder, stderr=subprocess.DEVNULL)
    deadline = time.monotonic() + 120
    while not list(folder.glob(".import/*.md5")) and time.monotonic() < deadline:
        time.sleep(0.5)
    time.sleep(1)
    editor.kill()
    call("godot3-server", "--script", "godot.gd", folder=folder)


def compare(folder, names):
    found = json.loads((folder / "found.json").read_text())
    loops = {name: name.endswith(CYCLES) and not name.startswith(NOT_CYCLES) for name in names}
    assert sorted(found) == sorted(name + "-loop" * loops[name] for name in names), sorted(found)
    worst = 0.0
    for name in names:
        theirs = found[name + "-loop" * loops[name]]
        assert theirs["loops"] == loops[name], name
        with np.load(folder / "ours" / f"{name}.npz") as arrays:
            joints, positions = arrays["joint_names"].tolist(), arrays["posed_joints"]
        last = len(positions) - 1
        for frame, pose in zip((0, last // 2, last), theirs["poses"], strict=True):
            # Godot 3 drops the zero of `spine_01`.
            places = {joint.replace("_0", "_"): place for joint, place in pose.items()}
            gaps = [places[joint.replace("_0", "_")] for joint in joints] - positions[frame]
            worst = max(worst, np.linalg.norm(gaps, axis=1).max())
        travel = np.subtract(theirs["poses"][2]["root"], theirs["poses"][0]["root"])
        if name in ("walk_forward", "walk_left"):
            assert travel[2 if name == "walk_forward" else 0] > 0.8, f"{name}: the root travels {travel}"
            assert theirs["footsteps"] == ["left", "right"], theirs["footsteps"]
    print(f"{len(names)} animations, joints within {worst * 1000:.3f} mm")
    assert worst < TOLERANCE_METRES


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        clips = build(Path(scratch))
        {"three": three, "godot": godot}[sys.argv[1]](Path(scratch))
        compare(Path(scratch), clips)
