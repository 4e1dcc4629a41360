"""Trains the denoiser by flow matching. Stop it at any time: the next run goes on from the checkpoint."""

import argparse
import signal
import threading
import time
from collections import deque
from pathlib import Path
from typing import Any

import numpy as np
import torch

from . import body
from .export import EMPHASIS, load
from .library import load_segments
from .losses import batch_loss
from .muon import Muon
from .network import MotionModel
from .windows import Window, WindowSampler

BATCH_FRAMES = 2880
WINDOW_LENGTHS = range(32, 161, 4)
WINDOW_SHARES = np.array([2.0 if 56 <= frames <= 132 else 1.0 for frames in WINDOW_LENGTHS])
PEAK_RATE = 2e-3
# Making a window costs about as much as learning from it, so each is used a few times, under different noise.
NEW_SHARE, KEPT_WINDOWS = 0.3, 200


class Trainer:
    def __init__(self, work: Path, start_from: Path | None) -> None:
        self.path = work / "motion.pt"
        self.model = MotionModel() if start_from is None else load(start_from).train()
        named = dict(self.model.named_parameters())
        if start_from is not None:
            named["conditioner.terms"].data /= EMPHASIS
        matrices = [name for name in named if ".blocks." in name and name.endswith(".weight")]
        self.muon = Muon([named[name] for name in matrices])
        quick = [name for name in named if not name.endswith((".weight", ".bias"))]
        rest = [name for name in named if name not in matrices + quick]
        groups = [{"params": [named[n] for n in names], "pace": pace} for names, pace in ((quick, 3), (rest, 0.5))]
        self.adam = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.005, fused=True)
        self.steps, self.frames, self.seconds = 0, 0, 0.0
        if self.path.exists():
            saved = torch.load(self.path)
            self.model.load_state_dict(saved["model"])
            self.adam.load_state_dict(saved["adam"])
            self.muon.velocities = saved["muon"]
            self.steps, self.frames, self.seconds = saved["progress"]
        segments = load_segments(work)
        torch.manual_seed(self.steps)
        self.sampler = WindowSampler(segments, self.steps)
        self.kept: dict[int, deque[Window]] = {frames: deque(maxlen=KEPT_WINDOWS) for frames in WINDOW_LENGTHS}
        if self.steps == 0 and start_from is None:
            idles = [segment.features for segment in segments if segment.step.action in ("idle", "walk")]
            mean = np.concatenate(idles).mean(0)
            self.model.mean.copy_(torch.from_numpy((mean + body.mirror(mean)) / 2))

    def step(self, rate: float) -> float:
        self.model.zero_grad()
        fits = []
        # Two lengths a step, so that no update belongs to one length alone.
        for frames in self.sampler.random.choice(WINDOW_LENGTHS, 2, p=WINDOW_SHARES / WINDOW_SHARES.sum()).tolist():
            windows = self._batch(frames)
            loss, fit = batch_loss(self.model, windows)
            torch.autograd.backward(loss)
            fits.append(float(fit))
            self.frames += frames * len(windows)
        torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
        rate *= min(1, (self.steps + 1) / 60)
        for group in self.adam.param_groups:
            group["lr"] = rate * group["pace"]
        self.adam.step()
        self.muon.step(rate)
        self.steps += 1
        return float(np.mean(fits))

    def _batch(self, frames: int) -> list[Window]:
        size = BATCH_FRAMES // frames
        kept = self.kept[frames]
        reused = min(int(size * (1 - NEW_SHARE)), len(kept) // 2)
        old = [kept[index] for index in self.sampler.random.choice(len(kept), reused, replace=False)]
        new = [self.sampler.draw(frames) for _ in range(size - reused)]
        kept.extend(new)
        return old + new

    def save(self) -> None:
        state: dict[str, Any] = {"model": self.model.state_dict(), "adam": self.adam.state_dict()}
        state |= {"muon": self.muon.velocities, "progress": (self.steps, self.frames, self.seconds)}
        torch.save(state, self.path.with_suffix(".partial"))
        self.path.with_suffix(".partial").replace(self.path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--minutes", type=float, required=True, help="of one core's time, counting earlier runs")
    parser.add_argument("--start-from", type=Path, help="an exported folder, instead of random weights")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    torch.set_flush_denormal(True)
    trainer = Trainer(arguments.work, arguments.start_from)
    fits = []
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    while (remaining := 1 - trainer.seconds / (60 * arguments.minutes)) > 0 and not stop.is_set():
        started = time.process_time()
        fits.append(trainer.step(PEAK_RATE * min(1, remaining / 0.65 + 0.01)))
        trainer.seconds += time.process_time() - started
        if trainer.steps % 100 == 0:
            trainer.save()
            print(f"step {trainer.steps}, {trainer.seconds / 60:.1f} min, fit {np.mean(fits[-100:]):.4f}", flush=True)
    trainer.save()


if __name__ == "__main__":
    main()
