"""BVH takes of any length, rate and joint count, made from real captures, and graphs that are run cold."""

import json
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import cycle, islice
from pathlib import Path

from benches.timing import SHARED, Run, program, run, run_with_peak

SAMPLES = SHARED / "samples"

Nodes = Mapping[str, Mapping[str, object]]


@dataclass(frozen=True)
class Take:
    hierarchy: str
    fps: int
    rows: list[str]
    # The T-pose that some libraries put before the motion.
    calibration: list[str]

    @staticmethod
    def sample(name: str, calibrated: bool = False) -> "Take":
        path = SAMPLES / "bvh" / f"{name}.bvh"
        if not path.is_file():
            sys.exit(f"{path} is missing, and this benchmark needs real motion capture")
        hierarchy, motion = path.read_text().split("MOTION")
        _, frame_time, *rows = (line.strip() for line in motion.splitlines() if line.strip())
        return Take(hierarchy, round(1 / float(frame_time.split()[-1])), rows[calibrated:], rows[:calibrated])

    def at(self, fps: int) -> "Take":
        """At a rate that divides its own."""
        assert self.fps % fps == 0
        return replace(self, fps=fps, rows=self.rows[:: self.fps // fps])

    def lasting(self, seconds: float) -> "Take":
        """Cut short, or played forwards and backwards in turn, so that no pose jumps."""
        return replace(self, rows=list(islice(cycle(self.rows + self.rows[-2:0:-1]), round(seconds * self.fps))))

    def joints(self) -> int:
        """An End Site counts, since it is read as one."""
        return self.hierarchy.count("OFFSET")

    def with_joints(self, joints: int) -> "Take":
        """Adds moving strands of up to eight joints to the root, as a skirt has. Each copies the third joint's turn."""
        extra = joints - self.joints()
        strands = []
        for first in range(0, extra, 8):
            links = range(first, min(first + 8, extra))
            channels = "CHANNELS 3 Zrotation Yrotation Xrotation"
            strands += [f"JOINT strand{it}\n{{\nOFFSET 0.1 -0.2 {first / extra - 0.5:.3f}\n{channels}" for it in links]
            strands += ["}"] * len(links)
        hierarchy = "\n".join([self.hierarchy.rstrip().removesuffix("}"), *strands, "}\n"])

        def widened(rows: list[str]) -> list[str]:
            return [row + (" " + " ".join(row.split()[9:12])) * extra for row in rows]

        return Take(hierarchy, self.fps, widened(self.rows), widened(self.calibration))

    def save(self, path: Path) -> Path:
        rows = self.calibration + self.rows
        with path.open("w") as file:
            file.write(f"{self.hierarchy}MOTION\nFrames: {len(rows)}\nFrame Time: {1 / self.fps:.8f}\n")
            file.writelines(f"{row}\n" for row in rows)
        return path


def save_graph(path: Path, nodes: Nodes) -> Path:
    lines = ["format = 1"]
    for name, settings in nodes.items():
        lines += [f"[nodes.{name}]", *(f"{key} = {json.dumps(value)}" for key, value in settings.items())]
    path.write_text("\n".join(lines) + "\n")
    return path


def shot(take: Path, character: Path | None, output: str) -> Nodes:
    """Import, Retarget, Contact and Export. With no character, it is the mannequin."""
    return {
        "take": {"type": "Import", "path": str(take)},
        "hero": {"type": "Character"} | ({"path": str(character)} if character else {}),
        "on_hero": {"type": "Retarget", "clip": "take", "character": "hero"},
        "planted": {"type": "Contact", "clip": "on_hero"},
        "out": {"type": "Export", "clip": "planted", "path": output},
    }


def run_cold(graph: Path, output: Path | None, with_peak: bool = False) -> tuple[Run, float]:
    """One whole process with an empty cache and no earlier output, and its peak megabytes if asked for."""
    if output:
        output.unlink(missing_ok=True)
    with tempfile.TemporaryDirectory(dir=graph.parent) as cache:
        call = ([program(), "run", graph.name, "--json"], graph.parent, {"KINEGRAPH_CACHE": cache})
        result, peak = run_with_peak(*call) if with_peak else (run(*call), 0.0)
    statuses = {name: node["status"] for name, node in json.loads(result.stdout)["nodes"].items()}
    if set(statuses.values()) != {"ran"} or (output and not output.is_file()):
        sys.exit(f"{graph} did not all run: {statuses}")
    return result, peak
