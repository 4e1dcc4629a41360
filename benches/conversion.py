"""Whole processes with a cold cache: a finished shot beside Blender, and plain conversion beside assimp.

Needs ../shared, assimp, and a Python with the `bpy` wheel, named by KINEGRAPH_BLENDER_PYTHON:

    python -m benches.conversion
"""

import json
import os
import struct
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benches.takes import SAMPLES, Take, run_cold, save_graph, shot
from benches.timing import COMPARISON, ROOT, Command, comparison, print_table, run, take_turns

BLENDER_ROUNDS, RUNS_A_ROUND, ASSIMP_ROUNDS = 3, 10, 25
CHARACTERS = {
    "the mannequin": None,
    "`ue_named_male.glb`": SAMPLES / "gltf" / "ue_named_male.glb",
    "`pab_arnaud_binary75.fbx`": SAMPLES / "fbx" / "pab_arnaud_binary75.fbx",
    "`cool_loops_vrm0.vrm`": SAMPLES / "vrm" / "cool_loops_vrm0.vrm",
    "`kaykit_knight.glb`": SAMPLES / "gltf" / "kaykit_knight.glb",
}


def blender_command() -> Command:
    tools = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "kinegraph-ci")
    usual = Path(os.environ.get("KINEGRAPH_CI_TOOLS", tools), "blender", "bin", "python")
    return [os.environ.get("KINEGRAPH_BLENDER_PYTHON", str(usual)), ROOT / "benches" / "blender_convert.py"]


def require_keys(output: Path, frames: int) -> None:
    """Ends the benchmark unless the file has a key on every frame."""
    content = output.read_bytes()
    if output.suffix == ".glb":
        document = json.loads(content[20 : 20 + struct.unpack_from("<I", content, 12)[0]])
        keys = max(document["accessors"][it["input"]]["count"] for it in document["animations"][0]["samplers"])
    else:
        keys = max(struct.unpack_from("<I", curve)[0] for curve in content.split(b"KeyValueFloatf")[1:])
    if keys < frames:
        sys.exit(f"{output} has {keys} keys a curve, for {frames} frames")


def time_ours(graph: Path, output: Path, take: Take) -> float:
    seconds = run_cold(graph, output)[0].seconds
    require_keys(output, len(take.rows))
    return seconds


def time_peer(command: Command, output: Path, take: Take) -> float:
    output.unlink(missing_ok=True)
    seconds = run([*command, output], output.parent).seconds
    require_keys(output, len(take.rows))
    return seconds


def beside_blender(folder: Path, name: str, take: Take) -> Iterator[list[str]]:
    source, output = take.save(folder / "take.bvh"), folder / "out.glb"
    blender: Command = [*blender_command(), source]
    sides = {"Blender": lambda: [time_peer(blender, output, take)]}

    def several(graph: Path) -> list[float]:
        return [time_ours(graph, output, take) for _ in range(RUNS_A_ROUND)]

    for number, (character, path) in enumerate(CHARACTERS.items()):
        sides[character] = partial(several, save_graph(folder / f"{number}.toml", shot(source, path, output.name)))
    seconds = {side: sum(rounds, []) for side, rounds in take_turns(sides, BLENDER_ROUNDS, warm_up=0).items()}
    for character in CHARACTERS:
        yield comparison(f"{name}, {take.fps} fps, on {character}", seconds[character], seconds["Blender"], 100)


def beside_assimp(folder: Path, take: Take, suffix: str) -> list[str]:
    source, output = take.save(folder / "take.bvh"), folder / f"out.{suffix}"
    nodes = {
        "take": {"type": "Import", "path": source.name},
        "out": {"type": "Export", "clip": "take", "path": output.name},
    }
    sides = {
        "ours": partial(time_ours, save_graph(folder / "convert.toml", nodes), output, take),
        "assimp": partial(time_peer, ["assimp", "export", source], output, take),
    }
    seconds = take_turns(sides, ASSIMP_ROUNDS)
    work = f"{len(take.rows) / take.fps:g} s at {take.fps} fps to {suffix.upper()}"
    return comparison(work, seconds["ours"], seconds["assimp"], 2)


def main() -> None:
    punch = Take.sample("cmu_02_05_punch", calibrated=True)
    shots = [
        ("CMU punch", punch.at(30)),
        ("CMU punch", punch),
        ("CMU dance", Take.sample("cmu_05_20_dance_daz", calibrated=True)),
        ("ACCAD walk", Take.sample("accad_male1_walk")),
    ]
    takes = [punch.at(30).lasting(2), punch.at(30).lasting(10), punch.lasting(10), punch.lasting(120)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # This also brings Blender into the page cache.
        first = run([*blender_command(), takes[0].save(folder / "take.bvh"), "out.glb"], folder)
        blender = first.stdout.splitlines()[-1]
        print(f"Import, Retarget, Contact and Export of 10 s to a GLB with its mesh, beside {blender} as the `bpy`")
        print("module, which only starts, imports the BVH and exports its bare skeleton as a GLB\n")
        print_table(COMPARISON, (row for it, take in shots for row in beside_blender(folder, it, take.lasting(10))))
        assimp = next(line for line in run(["assimp", "version"], folder).stdout.splitlines() if "Version" in line)
        print(f"Import and Export of the CMU punch, beside `assimp export` {assimp.split()[1]}\n")
        print_table(COMPARISON, (beside_assimp(folder, take, suffix) for suffix in ("glb", "fbx") for take in takes))


if __name__ == "__main__":
    main()
