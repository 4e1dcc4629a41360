"""Reads `phrases/`, and expands a pattern into tagged words.

A line is a heading, a colon, and phrases parted by `;`. Every word of a phrase gets the heading's tags. In a phrase:

| `(a/b)`            | a choice; `÷` stands for a slash                                    |
| `<name>`           | a part from `parts.txt`                                             |
| `{tag=value text}` | words with a further tag, which are not the action's                |
| `[text]`           | what the action goes to or acts on                                  |
| `@`, `^`           | "left" or "right", as a side and as an aim                          |
| `~`                | "his", "her" or "their"                                             |
| `*verb`            | conjugated, as the first word is unless a `*` follows it at once    |
| `=`, `+` in front  | a noun or adjective; words that go beside a verb. Neither conjugates |
"""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

from .inflect import inflect
from .words import Word, split

_CHOICE = re.compile(r"\(([^()]*)\)")
_PART = re.compile(r"<(\w+)>")
_PIECE = re.compile(r"[{}\[\]]|[^\s{}\[\]]+")


@dataclass(frozen=True)
class Phrase:
    heading: str
    mark: str
    pattern: str

    @property
    def tags(self) -> dict[str, str]:
        pairs = [part.split("=") if "=" in part else ("action", part) for part in self.heading.split()]
        return {tag: value for tag, value in pairs if value != "plain"}

    @property
    def weight(self) -> float:
        """More choices need more draws."""
        return float((2 + self.pattern.count("/")) ** 0.85)


@cache
def phrases(name: str) -> list[Phrase]:
    found = []
    for line in (Path(__file__).parent / "phrases" / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            heading, _, patterns = line.partition(": ")
            for pattern in patterns.split("; "):
                mark = pattern[0] if pattern[0] in "=+" else ""
                found.append(Phrase(heading, mark, pattern.removeprefix(mark)))
    return found


@cache
def _parts() -> dict[str, str]:
    return {phrase.heading: phrase.pattern for phrase in phrases("parts")}


def expand(
    random: Random, pattern: str, tags: dict[str, str] | None = None, form: str | None = None, is_plain: bool = False
) -> list[Word]:
    """With a `form`, its verbs are conjugated. A plain wording leans to each choice's first words, the commonest."""

    def choose(choice: re.Match[str]) -> str:
        options = choice[1].split("/")
        return options[int(len(options) * random.random() ** (2 if is_plain else 1))]

    changes = 1
    while changes:
        pattern, changes = _CHOICE.subn(choose, pattern)
        if not changes:
            pattern, changes = _PART.subn(lambda part: _parts()[part[1]], pattern)
    pieces = _PIECE.findall(pattern)
    if form and not (len(pieces) > 1 and pieces[1].startswith("*")):
        pieces[0] = f"*{pieces[0]}"
    words = []
    scopes = [tags or {}]
    for previous, piece in zip(["", *pieces], pieces, strict=False):
        inner = {tag: value for tag, value in scopes[-1].items() if "action" not in scopes[-1]}
        if previous == "{":
            scopes.append(inner | dict([piece.split("=")]))
        elif piece == "[":
            scopes.append({"role": "object"})
        elif piece in "]}":
            scopes.pop()
        elif piece in "@^":
            side = random.choice(("left", "right"))
            words.append(Word(side, tags=inner | {"side" if piece == "@" else "aim": side}))
        elif piece != "{":
            text = random.choice(("his", "her", "their", "their", "your")) if piece == "~" else piece
            text = inflect(text.lstrip("*"), form) if text.startswith("*") else text
            words += [Word(word.text, tags=dict(scopes[-1])) for word in split(text.replace("÷", "/"))]
    return words
