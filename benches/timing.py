"""What the benchmarks share: timing whole processes in turns, their peak memory, and the table of results."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
COMPARISON = ["Work", "Ours, median", "Worst", "Peer, median", "Worst", "Ratio", "Target"]

Command = Sequence[str | Path]
Result = TypeVar("Result")


def program() -> str:
    path = Path(os.environ.get("KINEGRAPH", ROOT / "target" / "release" / "kinegraph")).resolve()
    if not path.is_file():
        sys.exit(f"{path} is missing: run `cargo build --release`, or set KINEGRAPH")
    return str(path)


def build_bench(name: str) -> str:
    """Builds one of the Rust halves in this folder, and gives its path."""
    command = ["cargo", "build", "--release", "--workspace", "--bench", name, "--message-format", "json"]
    messages = map(
        json.loads, subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    )
    return next(str(it["executable"]) for it in messages if it.get("executable") and it["target"]["name"] == name)


@dataclass(frozen=True)
class Run:
    """One whole process."""

    seconds: float
    stdout: str


def run(command: Command, folder: Path, environment: Mapping[str, str] | None = None) -> Run:
    """Times a process from its start to its exit. `environment` adds to ours. A failure ends the benchmark."""
    words, variables = [str(word) for word in command], {**os.environ, **(environment or {})}
    started = time.perf_counter()
    process = subprocess.run(words, cwd=folder, env=variables, stdin=subprocess.DEVNULL, capture_output=True)
    seconds = time.perf_counter() - started
    if process.returncode != 0:
        output = (process.stdout + process.stderr).decode(errors="replace")[-2000:]
        sys.exit(f"`{' '.join(words)}` exited with {process.returncode}:\n{output}")
    return Run(seconds, process.stdout.decode(errors="replace"))


def run_with_peak(command: Command, folder: Path, environment: Mapping[str, str] | None = None) -> tuple[Run, float]:
    """As `run`, and the peak resident megabytes. Needs GNU time, which adds about a millisecond."""
    # A child of this large process would report our peak as its own, so a small one measures it.
    with tempfile.NamedTemporaryFile("r") as report:
        result = run(["/usr/bin/time", "--format", "%M", "--output", report.name, *command], folder, environment)
        return result, int(report.read()) * 1024 / 1e6


def take_turns(sides: Mapping[str, Callable[[], Result]], rounds: int, warm_up: int = 1) -> dict[str, list[Result]]:
    """Calls each side once a round, which shares out the machine's moods. The warm-up rounds are not kept."""
    results: dict[str, list[Result]] = {name: [] for name in sides}
    for _ in range(warm_up + rounds):
        for name, side in sides.items():
            results[name].append(side())
    return {name: each[warm_up:] for name, each in results.items()}


def duration(seconds: float) -> str:
    """Three figures, in a unit that suits."""
    for unit, size in (("s", 1.0), ("ms", 1e-3)):
        if seconds >= 0.9995 * size:
            return f"{float(f'{seconds / size:.3g}'):g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def median_and_worst(seconds: Sequence[float]) -> list[str]:
    return [duration(statistics.median(seconds)), duration(max(seconds))]


def verdict(target: float, met: bool) -> str:
    return f"{target:g}, {'met' if met else 'missed'}"


def comparison(work: str, ours: Sequence[float], peer: Sequence[float], target: float) -> list[str]:
    """A row under `COMPARISON`. The ratio is how many times as fast ours is, by medians."""
    ratio = statistics.median(peer) / statistics.median(ours)
    shown = f"{ratio:.0f}" if ratio >= 100 else f"{ratio:.3g}"
    return [work, *median_and_worst(ours), *median_and_worst(peer), shown, verdict(target, ratio >= target)]


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Markdown. Each row is printed as it arrives."""
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
    print(flush=True)
