"""The lists of prompts, and what each must be seen to do.

A line is `prompt | step > step`, under a `[group]`. A step is an action, and then any of these:

- `slot=value`, for a slot of `vocabulary.Step`. `arm` and `hand` stand for either side;
- `speed` in m/s, `distance` in metres, `turn` in degrees to the left, `count`, and a `route`;
- `support`: the only leg that it stands on;
- `not` and `not_arm`: an action or a gesture that must not be seen.

A prompt that must be refused has no steps.
"""

from dataclasses import dataclass, field
from pathlib import Path

from ..vocabulary import ACTIONS, BOTH_ARMS, HEADS, ONE_ARM, ROUTES, SLOTS

PROMPTS = Path(__file__).with_name("prompts")
AMOUNTS = ("speed", "distance", "turn", "count")
VALUES = SLOTS | {
    "arm": SLOTS["left_arm"],
    "not_arm": SLOTS["left_arm"],
    "hand": SLOTS["left_hand"],
    "support": SLOTS["side"],
    "not": SLOTS["action"],
    "route": ROUTES,
}


@dataclass(frozen=True)
class Ask:
    """One step of a prompt."""

    action: str
    slots: dict[str, str] = field(default_factory=dict, hash=False)

    def __str__(self) -> str:
        return " ".join([self.action, *(f"{slot}={value}" for slot, value in self.slots.items())])

    @property
    def is_modified(self) -> bool:
        """Whether the bare action would be wrong."""
        return bool(self.slots.keys() - {"not", "not_arm"})

    @property
    def seconds(self) -> float:
        """The time that a user would allow for it."""
        if "route" in self.slots:
            return 8
        if "distance" in self.slots:
            return 3 + float(self.slots["distance"]) / (2 if self.action in ("jog", "run", "sprint", "dash") else 0.7)
        return 2 + float(self.slots.get("count", 1)) * (3 if self.slots.get("pace") == "slow" else 2)


@dataclass(frozen=True)
class Case:
    group: str
    prompt: str
    asks: tuple[Ask, ...]

    def __str__(self) -> str:
        return f"{self.prompt} | {' > '.join(map(str, self.asks))}"

    @property
    def seconds(self) -> float:
        """Steps after the first need no time to get going."""
        return round(1 + sum(ask.seconds - 1 for ask in self.asks), 1) if self.asks else 4


def read_cases(name: str) -> list[Case]:
    cases = []
    group = ""
    for number, line in enumerate((PROMPTS / name).read_text(encoding="utf-8").splitlines(), 1):
        if line.startswith("["):
            group = line.strip("[]")
        elif line and not line.startswith("#"):
            prompt, _, steps = line.partition(" | ")
            asks = tuple(_ask(step, f"{name}:{number}") for step in steps.split(" > ") if step)
            cases.append(Case(group, prompt, asks))
    return cases


def _ask(step: str, place: str) -> Ask:
    action, *pairs = step.split()
    slots = dict(pair.split("=") for pair in pairs)
    for slot, value in [("action", action), *slots.items()]:
        if slot not in AMOUNTS and value not in VALUES.get(slot, ()):
            raise ValueError(f"{place}: the vocabulary has no {slot} named `{value}`")
    return Ask(action, slots)


def plain_case(action: str) -> Case:
    """The action in the words that the product offers for it."""
    return Case(ACTIONS[action].kind, ACTIONS[action].example, (Ask(action),))


def known_cases() -> list[Case]:
    """Every action and every gesture of the vocabulary."""
    gestures = [("arm", ONE_ARM | BOTH_ARMS), ("head", HEADS)]
    return [plain_case(action) for action in ACTIONS if ACTIONS[action].example] + [
        Case("gesture", f"stand {wording}", (Ask("idle", {slot: value}),))
        for slot, wordings in gestures
        for value, wording in wordings.items()
    ]
