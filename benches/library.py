"""A beat from a library of 500 clips, beside a re-roll of the built-in model, and the cost of adding one clip.

python -m benches.library
"""

import itertools
import string
import tempfile
from functools import partial
from pathlib import Path

from benches.timing import COMPARISON, ROOT, comparison, duration, print_table, program, run, take_turns

CLIPS = 500
ROUNDS = 10
# At most twice the time.
TARGET = 0.5
GRAPH = """format = 1
[nodes]
mine = { type = "Library", path = "clips" }
say_own = { type = "Prompt", text = "shamble", seconds = 4 }
own = { type = "Diffuse", prompt = "say_own", library = "mine" }
say_model = { type = "Prompt", text = "walk forward", seconds = 4 }
model = { type = "Diffuse", prompt = "say_model" }
"""


def add_clip(folder: Path, name: str, number: int) -> None:
    """Each has its own length of bone, so that none is in the cache already."""
    lines = (ROOT / "graphs" / "clips" / "jog.bvh").read_text().splitlines(keepends=True)
    last = max(at for at, line in enumerate(lines) if "OFFSET" in line)
    x, y, z = map(float, lines[last].split()[1:])
    lines[last] = f"OFFSET {x + number / 1e4} {y} {z}\n"
    (folder / "clips" / f"{name}.bvh").write_text("".join(lines))


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "clips").mkdir()
        (folder / "graph.toml").write_text(GRAPH)
        words = ("".join(letters) + "ix" for letters in itertools.product(string.ascii_lowercase, repeat=2))
        for number, word in zip(range(CLIPS), itertools.chain(["shamble"], words), strict=False):
            add_clip(folder, word, number)
        seeds = itertools.count()

        def roll(node: str) -> float:
            command = [program(), "run", "graph.toml", node, "--set", f"{node}.seed={next(seeds)}"]
            return run(command, folder, {"KINEGRAPH_CACHE": str(folder / "cache")}).seconds

        indexing = roll("own")
        times = take_turns({node: partial(roll, node) for node in ("own", "model")}, ROUNDS)
        work = f"A 4 s beat from {CLIPS} clips, beside a re-roll of the built-in model"
        print_table(COMPARISON, [comparison(work, times["own"], times["model"], TARGET)])
        add_clip(folder, "another", CLIPS)
        print(f"The first run takes {duration(indexing)}, and one after adding a clip {duration(roll('own'))}.\n")


if __name__ == "__main__":
    main()
