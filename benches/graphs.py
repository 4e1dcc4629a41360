"""Large graphs: the unchanged run beside Ninja's no-op, an edit through Python, and growth with the number of nodes.

benches/edits/ has the edit beside salsa. Needs `ninja`, GNU time, and hosts/python on the path:

    python -m benches.graphs
"""

import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import kinegraph

from . import timing

ROUNDS = 30
GROWTH_ROUNDS = 3
EDITS = 100
SHOT_NODES = 100


@dataclass(frozen=True)
class Node:
    name: str
    fields: str
    source: str


def shots(nodes: int) -> Iterator[Node]:
    """Each is an Import of its own file, 98 Tweaks and an Export."""
    for shot in range(nodes // SHOT_NODES):
        last = f"mocap_{shot}"
        yield Node(last, f'type = "Import"\npath = "mocap/{shot}.bvh"', f"mocap/{shot}.bvh")
        for step in range(SHOT_NODES - 2):
            yield tweak(name := f"tweak_{shot}_{step}", last, 1 + shot / 1000)
            last = name
        yield Node(f"out_{shot}", f'type = "Export"\nclip = "{last}"\npath = "out/{shot}.bvh"', f"built/{last}")


def chain(nodes: int) -> Iterator[Node]:
    yield Node("n0", 'type = "Import"\npath = "mocap/0.bvh"', "mocap/0.bvh")
    for step in range(1, nodes):
        yield tweak(f"n{step}", f"n{step - 1}", 0.001)


def tweak(name: str, clip: str, degrees: float) -> Node:
    return Node(name, f'type = "Tweak"\nclip = "{clip}"\njoint = "head"\ndegrees = [0, {degrees}, 0]', f"built/{clip}")


def short_clip(folder: Path) -> Path:
    """Three frames, so that 100,000 results fit on any disk."""
    clip = (timing.ROOT / "graphs" / "clips" / "jog.bvh").as_posix()
    (folder / "short.toml").write_text(
        f'format = 1\n[nodes]\njog = {{ type = "Import", path = "{clip}" }}\n'
        'short = { type = "Trim", clip = "jog", start = 0, end = 0.1 }\n'
        'out = { type = "Export", clip = "short", path = "short.bvh" }\n'
    )
    timing.run([timing.program(), "run", "short.toml"], folder, {"KINEGRAPH_CACHE": str(folder / "cache")})
    return folder / "short.bvh"


class Project:
    """One DAG, as a graph file and as a Ninja file."""

    def __init__(self, root: Path, shape: Callable[[int], Iterator[Node]], count: int) -> None:
        self.folder, self.count = root / f"{shape.__name__}-{count}", count
        (self.folder / "mocap").mkdir(parents=True)
        nodes = list(shape(count))
        for node in nodes:
            if node.source.startswith("mocap/"):
                shutil.copy(root / "short.bvh", self.folder / node.source)
        tables = "".join(f"\n[nodes.{node.name}]\n{node.fields}\n" for node in nodes)
        (self.folder / "graph.toml").write_text(f"format = 1\n{tables}")
        edges = "".join(f"build built/{node.name}: step {node.source}\n" for node in nodes)
        (self.folder / "build.ninja").write_text(f"rule step\n  command = : > $out\n{edges}")
        self.command = [timing.program(), "run", "graph.toml"]
        self.environment = {"KINEGRAPH_CACHE": str(self.folder / "cache")}

    def unchanged(self) -> float:
        result = timing.run(self.command, self.folder, self.environment)
        require(result.stdout.startswith(f"{self.count} cached"), result)
        return result.seconds

    def ninja(self) -> float:
        result = timing.run(["ninja"], self.folder)
        require("no work to do" in result.stdout, result)
        return result.seconds

    def first_and_unchanged(self) -> list[float]:
        """Seconds and megabytes of a run on an empty cache, and of the run after it."""
        for made in ("cache", "out"):
            shutil.rmtree(self.folder / made, ignore_errors=True)
        runs = [timing.run_with_peak(self.command, self.folder, self.environment) for _ in range(2)]
        require(runs[1][0].stdout.startswith(f"{self.count} cached"), runs[1][0])
        return [figure for run, megabytes in runs for figure in (run.seconds, megabytes)]


def require(holds: bool, result: timing.Run) -> None:
    if not holds:
        sys.exit(f"that was not an unchanged run:\n{result.stdout[:2000]}")


def beside_ninja(project: Project, work: str) -> list[str]:
    timing.run(project.command, project.folder, project.environment)
    timing.run(["ninja"], project.folder)
    seconds = timing.take_turns({"ours": project.unchanged, "ninja": project.ninja}, ROUNDS)
    return timing.comparison(work, seconds["ours"], seconds["ninja"], 1)


def growth(small: Project, large: Project, shape: str, rounds: int) -> Iterator[list[str]]:
    taken = timing.take_turns({"small": small.first_and_unchanged, "large": large.first_and_unchanged}, rounds, 0)
    few, many = ([statistics.median(each) for each in zip(*taken[size], strict=True)] for size in ("small", "large"))
    for run, at in (("first run", 0), ("unchanged", 2)):
        time, memory = many[at] / few[at], many[at + 1] / few[at + 1]
        yield [
            f"{shape}, {small.count:,} to {large.count:,} nodes, {run}",
            *(timing.duration(many[at]), f"{time:.3g}", f"{many[at + 1]:.0f} MB", f"{memory:.3g}"),
            timing.verdict(12, max(time, memory) <= 12),
        ]


def edit_through_python(project: Project) -> list[str]:
    """From a new value for the tenth node before a chain's end to the last node's clip, as an editor asks for it."""
    edited, last, seconds = f"n{project.count - 10}", f"n{project.count - 1}", []
    with kinegraph.Engine(cache=project.folder / "cache", user_plugins=False) as engine:
        graph = engine.open(project.folder / "graph.toml")
        graph.run(last)
        for edit in range(EDITS):
            started = time.perf_counter()
            graph.set(edited, "degrees", [0, 1 + edit / 10, 0])
            job = graph.start(last)
            job.clip(last)
            seconds.append(time.perf_counter() - started)
        if sum(report.status == "ran" for report in job.reports.values()) != 10:
            sys.exit("the edit did not run the ten nodes that it reaches")
    return [f"A chain of {project.count:,}", *timing.median_and_worst(seconds)]


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        short_clip(Path(temporary))
        project = partial(Project, Path(temporary))
        wide, short, long = project(shots, 10_000), project(chain, 1_000), project(chain, 10_000)
        shapes = {"100 shots of 100 nodes": wide, "A chain of 10,000": long}
        timing.print_table(timing.COMPARISON, (beside_ninja(each, work) for work, each in shapes.items()))
        timing.print_table(["An edit through Python", "Median", "Worst"], map(edit_through_python, [short, long]))
        rows = [
            *growth(project(shots, 1_000), wide, "Shots", GROWTH_ROUNDS),
            *growth(long, project(chain, 100_000), "A chain", 1),
        ]
        timing.print_table(["Growth", "Time", "Times", "Memory", "Times", "At most"], rows)


if __name__ == "__main__":
    main()
