"""Trains the reader, and writes `reader.onnx` and `reader.json`: `python -m train.reader WORK FOLDER`."""

import argparse
import json
import random
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from ..muon import Muon
from .examples import Bucket, Example, buckets, shard
from .grammar import written_words
from .inflect import stem
from .labels import OFFERS, TAGS, vocabulary
from .network import Tagger, export, read_exported
from .words import Word

# A step takes a few batches of different lengths, since long and short prompts teach different things.
BATCH_WORDS = 400
BATCHES = 4
# Without its row of the lexicon, and with a blurred state, a word must be read as a new one would be.
ROW_DROPOUT = 0.4
STATE_NOISE = 0.3
# Most prompts are soon read perfectly, so each is drawn by its last loss, kept within these.
LEAST_LOSS, MOST_LOSS = 0.12, 2.0
# What makes a word an adjective of a slot.
LEAST_USES, USUAL_SHARE = 4, 0.6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="keeps the prompts and a checkpoint, from which training goes on")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--shards", type=int, nargs=2, default=(0, 12), metavar=("FIRST", "END"))
    parser.add_argument("--start-from", type=Path, help="an exported folder, if there is no checkpoint")
    parser.add_argument("--steps", type=int, default=4000)
    parser.add_argument("--rate", type=float, default=4e-3, help="a quarter of this suits a short run on new wordings")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    random.seed(0)
    arguments.work.mkdir(parents=True, exist_ok=True)
    examples = [example for seed in range(*arguments.shards) for example in shard(arguments.work, seed)]
    lexicon = _lexicon(examples)
    data = buckets(examples, list(lexicon))
    checkpoint = arguments.work / "reader.pt"
    tagger = _resumed(checkpoint, arguments.start_from, list(lexicon))
    _measure(tagger, data)
    _train(tagger, data, arguments.steps, arguments.rate)
    torch.save({"weights": tagger.state_dict(), "stems": list(lexicon)}, checkpoint)
    export(tagger, *_offers(data), arguments.folder / "reader.onnx")
    words: dict[str, Any] = {
        "lexicon": [" ".join(sorted(forms)) for forms in lexicon.values()],
        "fillers": _fillers(examples),
    }
    words["names"] = _names(examples, set(words["fillers"].split()), written_words())
    words["adjectives"] = _adjectives(examples)
    (arguments.folder / "reader.json").write_text(json.dumps(vocabulary() | words, ensure_ascii=False), "utf-8")


def _lexicon(examples: list[Example]) -> dict[str, set[str]]:
    """The forms of each stem that the phrases hold. The first row is for every other word."""
    counts = Counter(word.text for words, _ in examples for word in words)
    written = written_words()
    forms: dict[str, set[str]] = defaultdict(set)
    for text, count in counts.items():
        if text in written or not text.isalpha() or count > 100:
            forms[stem(text)].add(text)
    return {"": set()} | dict(sorted(forms.items()))


def _fillers(examples: list[Example]) -> str:
    """The words that may go without a tag and without a warning."""
    return " ".join(sorted({word.text for words, _ in examples for word in words if word.tags.keys() <= {"opens"}}))


def _names(examples: list[Example], fillers: set[str], written: set[str]) -> dict[str, list[str]]:
    """The actions that a word can name with no other word but fillers. Only prompts of one action tell."""
    names = defaultdict(set)
    for words, _ in examples:
        own = {(word.text, word.tags["action"]) for word in words if "action" in word.tags and word.text not in fillers}
        if len(own) == 1 and len({word.tags.get("action") for word in words} - {None}) == 1:
            text, action = own.pop()
            names[text].add(action)
    return {text: sorted(actions) for text, actions in sorted(names.items()) if text in written}


def _adjectives(examples: list[Example]) -> dict[str, tuple[str, str]]:
    """The words that mostly fill one slot when they stand just before an action's name, with that slot and value."""
    uses: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for words, _ in examples:
        for before, word, following in zip([Word(""), *words], words, words[1:], strict=False):
            if following.tags.get("action", "unknown") != "unknown" and "action" not in word.tags:
                own = [tag for tag in ("pace", "manner", "aim") if tag in word.tags and tag not in before.tags]
                uses[word.text][(own[0], word.tags[own[0]]) if own else ("", "")] += 1
    commonest = {text: own.most_common(1)[0] for text, own in sorted(uses.items())}
    return {
        text: slot
        for text, (slot, count) in commonest.items()
        if slot[0] and count >= max(LEAST_USES, USUAL_SHARE * uses[text].total())
    }


def _exported(folder: Path) -> dict[str, Any]:
    """As a checkpoint would hold it."""
    lexicon = json.loads((folder / "reader.json").read_text("utf-8"))["lexicon"]
    stems = [stem(forms.split(" ")[0]) for forms in lexicon]
    return {"weights": read_exported(folder / "reader.onnx"), "stems": stems}


def _resumed(checkpoint: Path, folder: Path | None, stems: list[str]) -> Tagger:
    tagger = Tagger(len(stems))
    if saved := torch.load(checkpoint) if checkpoint.exists() else folder and _exported(folder):
        rows = {name: row for row, name in enumerate(saved["stems"])}
        lexicon = saved["weights"]["lexicon"][[rows.get(name, 0) for name in stems]]
        tagger.load_state_dict(saved["weights"] | {"lexicon": lexicon})
    return tagger


@torch.no_grad()
def _measure(tagger: Tagger, data: list[Bucket]) -> None:
    for bucket in data:
        for chosen in torch.split(torch.arange(len(bucket.rows)), 256):
            bucket.losses[chosen] = _losses(tagger, bucket, chosen)


def _train(tagger: Tagger, data: list[Bucket], steps: int, peak_rate: float) -> None:
    named = dict(tagger.named_parameters())
    matrices: list[Tensor] = [named.pop(name) for name in list(named) if name.endswith(".weight")]
    muon = Muon(matrices)
    adam = torch.optim.Adam(named.values(), betas=(0.9, 0.99))
    # Short prompts are what people mostly write, so their words count for more.
    shares = [len(bucket.rows) * bucket.rows.shape[1] ** 0.7 for bucket in data]
    total = 0.0
    for step in range(1, steps + 1):
        rate = peak_rate * min(step / 30, 1, 0.01 + 1.4 * (1 - step / steps))
        tagger.zero_grad()
        for bucket in random.choices(data, shares, k=BATCHES):
            draws = bucket.losses.clamp(LEAST_LOSS, MOST_LOSS)
            chosen = torch.multinomial(draws, min(len(draws), BATCH_WORDS // bucket.rows.shape[1]), replacement=True)
            losses = _losses(tagger, bucket, chosen)
            bucket.losses[chosen] = losses.detach()
            loss = losses.sum() / BATCH_WORDS / BATCHES
            loss.backward()  # type: ignore[no-untyped-call]
            total += loss.item()
        torch.nn.utils.clip_grad_norm_(tagger.parameters(), 1)
        adam.param_groups[0]["lr"] = 2 * rate
        adam.step()
        muon.step(rate)
        if step % 100 == 0:
            print(f"step {step}: loss {total / 100:.3f}", flush=True)
            total = 0


def _losses(tagger: Tagger, bucket: Bucket, chosen: Tensor) -> Tensor:
    length = bucket.rows.shape[1]
    states = bucket.states[chosen].float()
    states += torch.randn_like(states) * torch.rand(len(chosen), length, 1) * STATE_NOISE
    rows = bucket.rows[chosen] * (torch.rand(len(chosen), length) > ROW_DROPOUT)
    wanted = bucket.tags[chosen].long().flatten(0, 1).T
    pairs = zip(tagger(states, rows), wanted, strict=True)
    losses = [functional.cross_entropy(logits.flatten(0, 1), tag, reduction="none") for logits, tag in pairs]
    return torch.stack(losses).sum(0).view(-1, length).sum(1)


def _offers(data: list[Bucket]) -> tuple[Tensor, Tensor]:
    """The direction in which each offer's words lie from the mean of all offers, and that mean."""
    short = [bucket for bucket in data if bucket.rows.shape[1] <= 8]
    states = torch.cat([bucket.states.flatten(0, 1) for bucket in short])
    tags = dict(zip(TAGS, torch.cat([bucket.tags.flatten(0, 1) for bucket in short]).T, strict=True))
    means = torch.stack([states[tags[tag] == TAGS[tag].index(value)].float().mean(0) for tag, value, _ in OFFERS])
    return functional.normalize(means - means.mean(0)), means.mean(0)


if __name__ == "__main__":
    main()
