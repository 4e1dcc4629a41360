"""Splits a prompt into words, numbers and marks."""

import re
from dataclasses import dataclass, field

_WORD = re.compile(r"\d+(?:[.,]\d+)*|(?<!\w)\.\d+|[^\W\d_]+(?:['’][^\W\d_]+)*|[-=]*>|[^\w\s]|\n")
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_MARKS = dict(zip(",;.?&+/°→!:|–—-\n×", ",;.?&+/°→.,,,,,.x", strict=True))


@dataclass
class Word:
    text: str  # in lower case
    start: int = 0
    end: int = 0
    tags: dict[str, str] = field(default_factory=dict)


def split(prompt: str) -> list[Word]:
    """Clip names such as `WalkBack_02` are words too. Hyphens within words, quotes and brackets are left out."""
    words = []
    for match in _WORD.finditer(prompt):
        start, end = match.span()
        if match[0][-1].isalnum():
            for part in _CAMEL_CASE.split(match[0]):
                words.append(Word(part.lower().replace("’", "'"), start, start + len(part)))
                start += len(part)
        elif match[0].endswith(">"):
            words.append(Word("→", start, end))
        elif match[0] in _MARKS and (match[0] not in "-–" or prompt[start - 1 : end + 1] == f" {match[0]} "):
            words.append(Word(_MARKS[match[0]], start, end))
    return words
