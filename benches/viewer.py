"""From Enter to the first new frame in `kinegraph view`, beside the evaluation alone. Needs Xvfb and xdotool.

python -m benches.viewer
"""

import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benches.timing import median_and_worst, print_table, program, run, verdict

PROMPTS = ["walk", "jump", "wave", "sit down", "stand up", "run", "kick", "bow", "clap", "dance", "nod"]
TARGET_SECONDS = 0.05


@contextmanager
def started(command: list[str], folder: Path, environment: dict[str, str]) -> Iterator[Iterator[str]]:
    """Gives the lines that it prints."""
    variables = {**os.environ, **environment}
    with subprocess.Popen(
        command, cwd=folder, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        try:
            assert process.stdout
            yield process.stdout
        finally:
            process.terminate()


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        server = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x800x24"]
        with started(server, folder, {}) as said:
            number = next(line.strip() for line in said if line.strip().isdigit())
            environment = {
                "DISPLAY": f":{number}",
                "KINEGRAPH_CACHE": str(folder / "cache"),
                "KINEGRAPH_LOG": "info",
                "NO_COLOR": "1",
            }

            def xdotool(*words: str) -> None:
                run(["xdotool", *words], folder, environment)
                time.sleep(0.7)

            waits, evaluations = [], []
            with started([program(), "view"], folder, environment) as log:
                xdotool("search", "--sync", "--onlyvisible", "--name", "New shot", "windowfocus", "--sync")
                for prompt in PROMPTS:
                    xdotool("type", prompt)
                    pressed = time.perf_counter()
                    subprocess.Popen(["xdotool", "key", "Return"], env={**os.environ, **environment})
                    line = next(line for line in log if "first frame" in line)
                    waits.append(time.perf_counter() - pressed)
                    evaluations.append(float(re.findall(r"evaluation_ms=([\d.]+)", line)[0]) / 1e3)
                    xdotool("key", "space")
                    xdotool("key", "Return")
    # The first prompt also loads the model and the renderer.
    extra = [wait - evaluation for wait, evaluation in zip(waits[1:], evaluations[1:], strict=True)]
    met = verdict(1e3 * TARGET_SECONDS, statistics.median(extra) <= TARGET_SECONDS)
    header = ["Enter to the first frame", "Worst", "Evaluation", "Worst", "Difference", "Worst", "Target, ms"]
    print_table(
        header, [[*median_and_worst(waits[1:]), *median_and_worst(evaluations[1:]), *median_and_worst(extra), met]]
    )


if __name__ == "__main__":
    main()
