"""Has the built program perform prompts, many to a graph, and reads back what it exported."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .cases import Case
from .performance import FPS, Performance, read_export

Nodes = dict[str, dict[str, object]]

# A sample leaves about 3 MB of exports and cache, which go when its batch has been judged.
BATCH_SIZE = 64
LEAD_IN_SECONDS = 3
# What a chained beat follows: walking, unless the action only makes sense from somewhere else.
WALK = "walk forward"
LEAD_INS = {
    "stand_up": "sit down",
    "lean_seated": "sit down",
    "get_up": "fall over",
    "kip_up": "fall over",
    "roll_over": "fall over",
}


@dataclass(frozen=True)
class Sample:
    case: Case
    seed: int
    is_chained: bool = False


@dataclass(frozen=True)
class Motion:
    raw: Performance  # the beat, before Contact
    shot: Performance  # after Contact, with the beat that it follows
    check_failure: str  # empty if the shot passes the default Check

    @property
    def beat(self) -> Performance:
        return self.shot[-len(self.raw) :]

    @property
    def beat_with_seam(self) -> Performance:
        return self.shot[-len(self.raw) - FPS // 10 :]


@dataclass(frozen=True)
class Result:
    sample: Sample
    motion: Motion | None
    is_refused: bool
    error: str  # why there is no motion
    warnings: list[str]
    notes: list[str]


def find_program() -> Path:
    built = Path(__file__).parents[3] / "target" / "release" / "kinegraph"
    path = Path(os.environ.get("KINEGRAPH", built)).resolve()
    if not path.is_file():
        sys.exit(f"{path} is missing: run `cargo build --release`, or set KINEGRAPH")
    return path


def run_graph(nodes: Nodes, folder: Path) -> dict[str, Any]:
    """Exports land in `folder`, and the cache is empty at first. Gives each node's report, failed or not."""
    tables = (
        f"[nodes.{name}]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in node.items())
        for name, node in nodes.items()
    )
    graph = folder / "graph.toml"
    graph.write_text("format = 1\n\n" + "\n".join(tables), encoding="utf-8")
    environment = os.environ | {"KINEGRAPH_CACHE": str(folder / "cache")}
    process = subprocess.run([find_program(), "run", graph, "--json"], env=environment, capture_output=True, text=True)
    if process.returncode not in (0, 1) or not process.stdout:
        sys.exit(f"kinegraph exited with {process.returncode}:\n{process.stderr[-2000:]}")
    reports: dict[str, Any] = json.loads(process.stdout)["nodes"]
    return reports


def perform(samples: Sequence[Sample], model: str) -> Iterator[Result]:
    for start in range(0, len(samples), BATCH_SIZE):
        print(f"{start} of {len(samples)} samples", file=sys.stderr, flush=True)
        batch = {f"s{index}": sample for index, sample in enumerate(samples[start : start + BATCH_SIZE])}
        # Without a beat that must succeed, a missing text encoder would pass for a refusal of every prompt.
        nodes = _beat("control", WALK, 1, 0, model)
        nodes["mannequin"] = {"type": "Character"}
        for name, sample in batch.items():
            nodes |= _shot(name, sample, model)
        with tempfile.TemporaryDirectory() as folder:
            reports = run_graph(nodes, Path(folder))
            if failure := _first_failure(reports, ["control_text", "control"]):
                sys.exit(f"the model cannot do `{WALK}`: {failure}")
            yield from (_result(name, sample, reports, Path(folder)) for name, sample in batch.items())


def _beat(name: str, text: str, seconds: float, seed: int, model: str) -> Nodes:
    return {
        f"{name}_text": {"type": "Prompt", "text": text, "seconds": seconds},
        name: {"type": "Diffuse", "prompt": f"{name}_text", "seed": seed, "model": model},
    }


def _shot(name: str, sample: Sample, model: str) -> Nodes:
    """The nodes of `kinegraph generate`, and a Check. The engine computes a lead-in once for all that share it."""
    nodes = _beat(name, sample.case.prompt, sample.case.seconds, sample.seed, model)
    clips = [name]
    if sample.is_chained:
        lead_in = LEAD_INS.get(sample.case.asks[0].action, WALK)
        nodes |= _beat(f"{name}_lead", lead_in, LEAD_IN_SECONDS, sample.seed, model)
        nodes[name]["after"] = f"{name}_lead"
        clips.insert(0, f"{name}_lead")
    return nodes | {
        f"{name}_own": {"type": "Retarget", "clip": name, "character": "mannequin"},
        f"{name}_raw": {"type": "Export", "clip": f"{name}_own", "path": f"{name}_raw.npz"},
        f"{name}_joined": {"type": "Stitch", "clips": clips},
        f"{name}_fitted": {"type": "Retarget", "clip": f"{name}_joined", "character": "mannequin"},
        f"{name}_planted": {"type": "Contact", "clip": f"{name}_fitted"},
        f"{name}_shot": {"type": "Export", "clip": f"{name}_planted", "path": f"{name}_shot.npz"},
        f"{name}_check": {"type": "Check", "clip": f"{name}_planted"},
    }


def _first_failure(reports: dict[str, Any], names: list[str]) -> str:
    return next((str(reports[name]["why"]) for name in names if reports[name]["status"] == "failed"), "")


def _result(name: str, sample: Sample, reports: dict[str, Any], folder: Path) -> Result:
    reading = [f"{name}_text", name]
    check = f"{name}_check"
    error = _first_failure(reports, [node for node in reports if node.split("_")[0] == name and node != check])
    motion = None
    if not error:
        raw, shot = (read_export(folder / f"{name}_{stage}.npz") for stage in ("raw", "shot"))
        motion = Motion(raw, shot, _first_failure(reports, [check]))
    return Result(
        sample,
        motion,
        is_refused=bool(_first_failure(reports, reading)),
        error=error,
        warnings=[warning for node in reading for warning in reports[node]["warnings"]],
        notes=reports[name]["notes"],
    )
