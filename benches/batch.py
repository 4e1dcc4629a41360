"""A batch on two threads beside the same on one, and its memory at ten times the rows.

python -m benches.batch
"""

import hashlib
import json
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from benches.timing import COMPARISON, ROOT, comparison, print_table, program, run_with_peak, take_turns, verdict

ROWS = 100
SPEED_TARGET = 1.8
MEMORY_TARGET = 1.2

ONTO_HERO = """
hero = { type = "Character" }
on_hero = { type = "Retarget", clip = "take", character = "hero" }
planted = { type = "Contact", clip = "on_hero" }
out = { type = "Export", clip = "planted" }
"""
MOCAP = """
jog = { type = "Import", path = "jog.bvh" }
long = { type = "Stitch", clips = ["jog", "jog", "jog", "jog", "jog", "jog", "jog"] }
take = { type = "Tweak", clip = "long", joint = "head" }
"""
GENERATED = """
prompt = { type = "Prompt", text = "walk forward", seconds = 1 }
take = { type = "Diffuse", prompt = "prompt" }
"""


def prepare(folder: Path, nodes: str, rows: int) -> None:
    """Every row differs at `take`, so all that follows it runs once a row."""
    shutil.copy(ROOT / "graphs" / "clips" / "jog.bvh", folder)
    (folder / "graph.toml").write_text(f"format = 1\n[nodes]{nodes}{ONTO_HERO}")
    heading = "take.degrees" if nodes == MOCAP else "take.seed"
    cells = [f"[0, {row / 25}, 0]" if nodes == MOCAP else str(row) for row in range(rows)]
    lines = [f"{cell};out/{row}.glb\n" for row, cell in enumerate(cells)]
    (folder / "rows.csv").write_text(f"{heading};out.path\n{''.join(lines)}")


def batch(folder: Path, rows: int, threads: int) -> tuple[float, float, str]:
    """From an empty cache. Gives the seconds, the peak megabytes and a hash of the outputs."""
    for made in ("cache", "out"):
        shutil.rmtree(folder / made, ignore_errors=True)
    command = [program(), "batch", "graph.toml", "rows.csv", "--json", "--threads", str(threads)]
    result, peak = run_with_peak(command, folder, {"KINEGRAPH_CACHE": str(folder / "cache")})
    ran = sum(row["nodes"]["planted"]["status"] == "ran" for row in json.loads(result.stdout)["rows"])
    outputs = [hashlib.sha256(path.read_bytes()).digest() for path in sorted((folder / "out").iterdir())]
    if ran != rows or len(set(outputs)) != rows:
        sys.exit(f"of {rows} rows, {ran} ran, and they wrote {len(set(outputs))} different files")
    return result.seconds, peak, hashlib.sha256(b"".join(outputs)).hexdigest()


def speed(folder: Path, work: str, nodes: str, rounds: int) -> list[str]:
    prepare(folder, nodes, 2)
    batch(folder, 2, 2)  # Warms the disk's cache, and downloads the text encoder if need be.
    prepare(folder, nodes, ROWS)
    runs = take_turns({str(threads): partial(batch, folder, ROWS, threads) for threads in (1, 2)}, rounds, warm_up=0)
    if len({outputs for each in runs.values() for _, _, outputs in each}) != 1:
        sys.exit(f"{work}: the outputs depend on the threads")
    one, two = ([seconds for seconds, _, _ in runs[threads]] for threads in ("1", "2"))
    return comparison(f"{ROWS} rows of {work}: two threads, beside one", two, one, SPEED_TARGET)


def memory(folder: Path) -> list[str]:
    peaks = []
    for rows in (ROWS, 10 * ROWS):
        prepare(folder, MOCAP, rows)
        peaks.append(batch(folder, rows, 2)[1])
    ratio = peaks[1] / peaks[0]
    megabytes = [f"{peak:.0f} MB" for peak in peaks]
    return ["Mocap, two threads", *megabytes, f"{ratio:.2f}", verdict(MEMORY_TARGET, ratio <= MEMORY_TARGET)]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        works = [("mocap", MOCAP, 5), ("generated beats", GENERATED, 3)]
        print_table(COMPARISON, (speed(folder, *work) for work in works))
        print_table(
            ["Peak memory", f"{ROWS} rows", f"{10 * ROWS:,} rows", "Ratio", "Target, at most"], [memory(folder)]
        )


if __name__ == "__main__":
    main()
