"""Times sampling a 4 s beat on each backend beside PyTorch eager float32, and then a whole re-roll.

Run from the repository's root, with models/train/requirements.txt and GNU time installed:

    PYTHONPATH=models python benches/sampling.py
"""

import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import onnxruntime
import torch
from train import body
from train.directions import MASKS
from train.export import load
from train.sampler import sample
from train.terms import encode_step
from train.vocabulary import Step

FRAMES, ROUNDS, RUNS_A_ROUND, PAIRS = 120, 10, 6, 20
BACKENDS = ["ort", "rten"]


def build() -> dict[str, str]:
    command = ["cargo", "build", "--release", "--bins", "--bench", "sampling", "--message-format", "json"]
    messages = map(json.loads, subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines())
    return {message["target"]["name"]: message["executable"] for message in messages if message.get("executable")}


def pytorch_timer() -> Callable[[], float]:
    model = load(Path("models/weights"))
    terms = torch.from_numpy(encode_step(Step("walk")))

    @torch.inference_mode()
    def seconds() -> float:
        started = time.perf_counter()
        noise = torch.randn(FRAMES, body.FEATURES)
        sample(model, terms, noise, torch.zeros_like(noise), torch.zeros(FRAMES, MASKS))
        return time.perf_counter() - started

    return seconds


def backend_timer(program: str, backend: str) -> Callable[[], float]:
    process = subprocess.Popen([program, backend], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
    requests, replies = process.stdin, process.stdout
    assert requests and replies
    torch.set_num_threads(int(replies.readline()))

    def seconds() -> float:
        requests.write(b"\n")
        return float(replies.readline())

    return seconds


def compare_sampling(program: str) -> None:
    timers = {"PyTorch": pytorch_timer()} | {backend: backend_timer(program, backend) for backend in BACKENDS}
    times: dict[str, list[float]] = {name: [] for name in timers}
    # Taking turns shares out the machine's moods. The pause lets the last one's threads stop spinning.
    for _ in range(ROUNDS):
        for name, timer in timers.items():
            time.sleep(0.3)
            times[name] += [timer() for _ in range(RUNS_A_ROUND)][1:]
    print(f"Sampling {FRAMES} frames on {torch.get_num_threads()} threads")
    for name, runs in times.items():
        ratio = statistics.median(times["PyTorch"]) / statistics.median(runs)
        print(f"  {name}: median {statistics.median(runs) * 1e3:.1f} ms, worst {max(runs) * 1e3:.1f} ms, {ratio:.2f}x")


def time_generate(program: str, folder: Path, seed: int, backend: str) -> tuple[float, float]:
    """Seconds and peak megabytes of one whole process."""
    command = [program, "generate", "walk forward", "--seconds", "4", "--seed", str(seed), "-o", "shot.glb"]
    command += ["--set", f"beat1.backend={backend}"]
    environment = os.environ | {"KINEGRAPH_CACHE": str(folder / "cache")}
    # A child of this large process would report our peak memory as its own, so a small one measures it.
    report = ["/usr/bin/time", "--format", "%M", "--output", "peak"]
    started = time.perf_counter()
    subprocess.run(report + command, check=True, cwd=folder, env=environment, capture_output=True)
    return time.perf_counter() - started, int((folder / "peak").read_text()) / 1024


def time_rerolls(program: str) -> None:
    print("A whole `generate` of 4 s to a GLB")
    for backend in BACKENDS:
        pairs = []
        for pair in range(PAIRS):
            with tempfile.TemporaryDirectory() as name:
                pairs.append([time_generate(program, Path(name), 2 * pair + again, backend) for again in (0, 1)])
        medians = []
        for title, runs in zip(("new prompt", "re-roll"), zip(*pairs, strict=True), strict=True):
            seconds, peaks = zip(*runs, strict=True)
            medians.append(statistics.median(seconds))
            print(f"  {backend}, {title}: median {medians[-1]:.3f} s, worst {max(seconds):.3f} s, {max(peaks):.0f} MB")
        print(f"  {backend}: a new prompt takes {medians[0] / medians[1]:.2f} times a re-roll")


def main() -> None:
    bundled = next(Path(onnxruntime.__file__).parent.glob("capi/libonnxruntime.*"))
    os.environ.setdefault("ORT_DYLIB_PATH", str(bundled))
    programs = build()
    compare_sampling(programs["sampling"])
    time_rerolls(programs["kinegraph"])


if __name__ == "__main__":
    main()
