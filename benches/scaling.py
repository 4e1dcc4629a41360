"""How each node and format grows with ten times the frames, and with ten times the joints.

Time is the node's own, storing its result included. Memory is the peak of its process, above that of one that does
nothing. Needs ../shared and GNU time. With `--hour`, an hour at 120 fps goes through a whole shot instead.

    python -m benches.scaling [--hour]
"""

import argparse
import json
import shutil
import statistics
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from benches.takes import SAMPLES, Nodes, Take, run_cold, save_graph, shot
from benches.timing import duration, print_table, program, run_with_peak, take_turns, verdict

SECONDS, BAKED_SECONDS, ROUNDS, TARGET = 40, 4, 3, 12
FORMATS = ["bvh", "glb", "fbx", "npz"]
ON_TAKE = {"clip": "take"}
LENIENT = dict.fromkeys(["max_slide", "max_peak_slide", "max_penetration"], 100)


def cases() -> Iterator[tuple[str, Nodes]]:
    """The node named `it` is timed. Each import reads what the export before it wrote."""
    for suffix in FORMATS:
        yield f"Export {suffix.upper()}", {"it": {"type": "Export", "path": f"out.{suffix}"} | ON_TAKE}
        yield f"Import {suffix.upper()}", {"it": {"type": "Import", "path": f"out.{suffix}"}}
    hero = {"type": "Character", "path": "rig.bvh", "height": 1.9}
    yield "Retarget", {"hero": hero, "it": {"type": "Retarget", "character": "hero"} | ON_TAKE}
    yield "Contact", {"it": {"type": "Contact"} | ON_TAKE}
    table = {"type": "Prop", "path": str(SAMPLES / "props" / "table_small.gltf"), "position": [1.6, 0, 0]}
    yield "Contact by a prop", {"table": table, "it": {"type": "Contact", "props": ["table"]} | ON_TAKE}
    route = {"type": "Path", "points": [[0, 0], [0, 2], [2, 3]]}
    yield "Follow", {"route": route, "it": {"type": "Follow", "route": "route"} | ON_TAKE}
    yield "Stitch", {"it": {"type": "Stitch", "clips": ["take", "take"]}}
    edits: Nodes = {
        "Mirror": {},
        "Trim": {"start": 1, "fps": 50},
        "Loop": {"max_seconds": 5},
        "Tweak": {"joint": "head", "degrees": [10, 0, 0]},
        "RootMotion": {"mode": "world"},
        "Check": LENIENT,
    }
    for kind, settings in edits.items():
        yield kind, {"it": {"type": kind, **ON_TAKE, **settings}}


def measure(folder: Path, nodes: Nodes) -> tuple[float, float]:
    """The seconds of the node, and the megabytes of its process."""
    source: Nodes = {} if nodes["it"]["type"] == "Import" else {"take": {"type": "Import", "path": "take.bvh"}}
    output = folder / str(nodes["it"]["path"]) if nodes["it"]["type"] == "Export" else None
    shutil.rmtree(folder / "takes", ignore_errors=True)
    result, peak = run_cold(save_graph(folder / "graph.toml", {**source, **nodes}), output, with_peak=True)
    return json.loads(result.stdout)["nodes"]["it"]["seconds"], peak


def growth(root: Path, base: Take, works: Iterable[tuple[str, Nodes]]) -> Iterator[list[str]]:
    longer = base.lasting(10 * len(base.rows) / base.fps)
    sizes = {"base": base, "frames": longer, "joints": base.with_joints(10 * base.joints())}
    for name, each in sizes.items():
        (root / name).mkdir(exist_ok=True)
        each.save(root / name / "take.bvh")
        each.lasting(0.1).save(root / name / "rig.bvh")
    idle = run_with_peak([program(), "--version"], root)[1]
    for work, nodes in works:
        runs = take_turns({name: partial(measure, root / name, nodes) for name in sizes}, ROUNDS, warm_up=0)
        seconds = {name: statistics.median(it[0] for it in each) for name, each in runs.items()}
        memory = {name: max(it[1] for it in each) - idle for name, each in runs.items()}
        ratios = [of[name] / of["base"] for name in ("frames", "joints") for of in (seconds, memory)]
        base_figures = [duration(seconds["base"]), f"{memory['base']:.0f} MB"]
        yield [work, *base_figures, *(f"{ratio:.1f}" for ratio in ratios), verdict(TARGET, max(ratios) <= TARGET)]


def hour(folder: Path, take: Take) -> None:
    source, output = take.lasting(3600).save(folder / "hour.bvh"), folder / "hour.glb"
    result, peak = run_cold(save_graph(folder / "hour.toml", shot(source, None, output.name)), output, with_peak=True)
    print(f"An hour at {take.fps} fps and {take.joints()} joints, onto the mannequin and into a GLB\n")
    nodes = json.loads(result.stdout)["nodes"]
    times = [duration(nodes[name]["seconds"]) for name in ("take", "on_hero", "planted", "out")]
    row = [*times, duration(result.seconds), *(f"{it / 1e3:.2f} GB" for it in (peak, output.stat().st_size / 1e6))]
    print_table(["Import", "Retarget", "Contact", "Export", "Whole process", "Peak memory", "File"], [row])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hour", action="store_true", help="needs 4 GB of memory, and 3 GB free in TMPDIR")
    take = Take.sample("cmu_02_05_punch", calibrated=True)
    with tempfile.TemporaryDirectory() as folder:
        if parser.parse_args().hour:
            return hour(Path(folder), take)
        print(f"From {SECONDS * take.fps:,} frames of {take.joints()} joints, by medians of {ROUNDS} rounds\n")
        ratios = ["10× frames: time", "Memory", "10× joints: time", "Memory"]
        bake = (f"RigBake, from {BAKED_SECONDS * take.fps} frames", {"it": {"type": "RigBake"} | ON_TAKE})
        groups = ((SECONDS, list(cases())), (BAKED_SECONDS, [bake]))
        rows = (row for seconds, works in groups for row in growth(Path(folder), take.lasting(seconds), works))
        print_table(["Node", "Time", "Memory", *ratios, "Target"], rows)


if __name__ == "__main__":
    main()
