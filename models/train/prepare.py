"""Cleans the corpus, cuts it into labelled segments and adds the authored moves."""

import argparse
import hashlib
import inspect
import pickle
from collections import Counter
from pathlib import Path

import numpy as np

from . import arms, body, clean, corpus, limbs
from .authored import catalogue
from .labels.cycles import tile
from .labels.search import CleanTake, label
from .library import Segment
from .vocabulary import ACTIONS
from .withheld import is_withheld


def clean_corpus(folder: Path, work: Path) -> list[CleanTake]:
    """Kept in `work` until the corpus's index or the code that cleans it changes."""
    code = "".join(inspect.getsource(source) for source in (arms, body, clean, corpus, limbs, tile))
    key = hashlib.sha256(code.encode() + (folder / "index.tsv").read_bytes()).hexdigest()[:16]
    cache = work / f"takes-{key}.pickle"
    if not cache.exists():
        takes = [
            (take.id, take.description, body.encode(clean.clean(tile(take)))) for take in corpus.read_takes(folder)
        ]
        _write(cache, takes)
    return [CleanTake(*take) for take in pickle.loads(cache.read_bytes())]


def make_segments(takes: list[CleanTake]) -> list[Segment]:
    random = np.random.default_rng(0)
    segments = label(takes, random)
    catalogue.end_slides_crouching(segments)
    catalogue.end_rises_standing(segments)
    segments += list(catalogue.make(segments, random))
    return [segment for segment in segments if not is_withheld(segment.step)]


def _write(path: Path, value: object) -> None:
    partial = path.with_suffix(".partial")
    partial.write_bytes(pickle.dumps(value))
    partial.replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path, help="a folder for the data and the checkpoints")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    segments = make_segments(clean_corpus(arguments.corpus, arguments.work))
    _write(arguments.work / "segments.pickle", segments)
    counts = Counter(segment.step.action for segment in segments)
    print(", ".join(f"{name} {counts[name]}" for name in ACTIONS))


if __name__ == "__main__":
    main()
