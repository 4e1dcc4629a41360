"""Each part of the evaluation, as Markdown tables. Nothing about a single prompt of a frozen list is shown."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import fill

import numpy as np

from ..vocabulary import ACTIONS, BOTH_ARMS, ONE_ARM
from . import calibration, realism
from .cases import Case, plain_case
from .judges.gestures import ROUGH_GESTURES
from .judges.moves import ROUGH_MOVES
from .judges.strikes import ROUGH_STRIKES
from .judges.verdict import faults
from .performance import Performance
from .program import Result, Sample, perform


@dataclass(frozen=True)
class Verdict:
    """What is kept of a sample once its motion has been judged."""

    sample: Sample
    faults: list[str]
    is_refused: bool
    is_told: bool  # the user got a warning or an error
    said: str

    @property
    def is_right(self) -> bool:
        return not self.faults

    @property
    def is_silently_wrong(self) -> bool:
        return bool(self.faults) and not self.is_told


def judge(result: Result, plain: dict[str, Performance]) -> Verdict:
    found = faults(result.motion.beat, result.sample.case.asks, plain) if result.motion else ["no motion"]
    said = " ".join([result.error, *result.warnings, *result.notes]).strip()
    return Verdict(result.sample, found, result.is_refused, bool(result.error or result.warnings), said)


def share(flags: Iterable[object]) -> str:
    values = [bool(flag) for flag in flags]
    return f"{np.mean(values):.1%} ({sum(values)} of {len(values)})" if values else "–"


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(row)} |")
    print(flush=True)


def _plain_samples(cases: list[Case], model: str) -> list[dict[str, Performance]]:
    """Two plain samples of each action that a case modifies: one to compare with, and one as a control."""
    actions = sorted({ask.action for case in cases for ask in case.asks if ask.slots})
    plain: list[dict[str, Performance]] = [{}, {}]
    for result in perform([Sample(plain_case(action), seed) for action in actions for seed in (0, 1)], model):
        if result.motion:
            plain[result.sample.seed][result.sample.case.asks[0].action] = result.motion.beat
    return plain


def report_list(name: str, cases: list[Case], seeds: int, model: str, shows_misses: bool) -> None:
    plain, controls = _plain_samples(cases, model)
    samples = [Sample(case, seed) for case in cases for seed in range(seeds)]
    verdicts = [judge(result, plain) for result in perform(samples, model)]

    def row(title: str, members: list[Case]) -> list[str]:
        own = [verdict for verdict in verdicts if verdict.sample.case in members]
        modified = [case.asks for case in members if len(case.asks) == 1 and case.asks[0].action in controls]
        return [
            title,
            share(verdict.is_right for verdict in own),
            share(verdict.is_silently_wrong for verdict in own),
            share(verdict.is_refused for verdict in own),
            share(not faults(controls[asks[0].action], asks, plain) for asks in modified if asks[0].is_modified),
        ]

    print(f"## {name.capitalize()} prompts\n\n{len(cases)} prompts, {seeds} seeds each, after Contact.")
    print("The control is a sample of the bare action, judged as if the whole prompt had been asked.\n")
    groups = dict.fromkeys(case.group for case in cases)
    rows = [row(group, [case for case in cases if case.group == group]) for group in groups]
    header = ["Group", "Does everything", "Wrong with no warning", "Refused", "Control passes"]
    print_table(header, [*rows, row("**All**", cases)])
    missed = Counter(fault for verdict in verdicts for fault in set(verdict.faults))
    print("Not seen:", ", ".join(f"{fault} {count}" for fault, count in missed.most_common()) or "nothing", end="\n\n")
    if shows_misses:
        for verdict in (verdict for verdict in verdicts if verdict.faults):
            print(f"- {verdict.sample.case}, seed {verdict.sample.seed}: {', '.join(verdict.faults)}. {verdict.said}")
        print()


def report_unknown(cases: list[Case], model: str, shows_misses: bool) -> None:
    results = perform([Sample(case, 0) for case in cases], model)
    outcomes = [(result.sample.case, result.is_refused, result.notes) for result in results]
    print("## Unknown prompts\n")
    groups = dict.fromkeys(case.group for case in cases)
    rows = [[group, share(refused for case, refused, _ in outcomes if case.group == group)] for group in groups]
    print_table(["Group", "Refused"], [*rows, ["**All**", share(refused for _, refused, _ in outcomes)]])
    if shows_misses:
        print(*(f"- {case.prompt}: {' '.join(notes)}\n" for case, refused, notes in outcomes if not refused), sep="")


def report_known(cases: list[Case], seeds: int, model: str, corpus: Path) -> None:
    samples = [Sample(case, seed, chained) for seed in range(seeds) for chained in (False, True) for case in cases]
    verdicts: list[Verdict] = []
    check_failures: dict[Sample, str] = {}
    steps: dict[Sample, tuple[float, float]] = {}
    figures: realism.Measured = defaultdict(list)
    for result in perform(samples, model):
        sample = result.sample
        verdicts.append(judge(result, {}))
        check_failures[sample] = result.motion.check_failure if result.motion else result.error
        if result.motion and sample.case.group == "gesture":
            steps[sample] = realism.largest_step(result.motion.beat_with_seam)
        if result.motion and not sample.is_chained:
            for key, value in realism.sample_figures(sample.case.asks[0], result.motion.raw):
                figures[key].append(value)

    def row(title: str, flag: Callable[[Verdict], object], among: list[Verdict] = verdicts) -> list[str]:
        parts = [[it for it in among if it.sample.is_chained == chained] for chained in (False, True)]
        return [title, *(share(map(flag, part)) for part in (*parts, among))]

    gestures = [verdict for verdict in verdicts if verdict.sample in steps]
    print(f"## Known actions\n\n{len(cases)} actions and gestures in the product's own words, {seeds} seeds each.\n")
    rows = [
        row("Does it", lambda it: it.is_right),
        row("Refused", lambda it: it.is_refused),
        row("Passes the default Check", lambda it: not check_failures[it.sample]),
        row("A gesture snaps", lambda it: realism.is_snap(steps[it.sample]), gestures),
    ]
    print_table(["", "Alone", "Chained", "All"], rows)
    _print_offenders("Not done", {it.sample: it.said if it.is_told else "" for it in verdicts if it.faults})
    _print_offenders("Fails Check", {sample: why for sample, why in check_failures.items() if why})
    snaps = {sample: "{:.0f}° and {:.2f} m".format(*step) for sample, step in steps.items() if realism.is_snap(step)}
    _print_offenders("Snaps", snaps)
    _report_body(figures, corpus)


def _print_offenders(title: str, reasons: dict[Sample, str]) -> None:
    """Each prompt once, with its last reason."""
    counts = Counter((sample.case.prompt, sample.is_chained) for sample in reasons)
    last = {sample.case.prompt: " ".join(reason.split())[:140] for sample, reason in reasons.items()}
    if last:
        print(f"{title}, alone + chained:\n")
        print(*(f"- {it}: {counts[it, False]} + {counts[it, True]}. {why}\n" for it, why in last.items()), sep="")


def _report_body(ours: realism.Measured, corpus: Path) -> None:
    recorded = realism.recorded_figures(corpus)

    def median(values: list[float]) -> str:
        return f"{np.median(values):.3g}" if values else "–"

    print("## The body\n\nMedians over beats of 4 s before Contact, each with that of real takes in brackets.\n")
    rows = [
        [title, *(f"{median(ours[kind, title])} ({median(recorded[kind, title])})" for kind in realism.KINDS)]
        for title in realism.FIGURES
    ]
    print_table(["", *realism.KINDS], rows)
    print(
        f"A snap is over {realism.SNAP_DEGREES}° of an arm bone or the head, or {realism.SNAP_METRES} m of a wrist, in "
        f"one frame. Of real gestures, {share(map(realism.is_snap, realism.recorded_snaps(corpus)))} have one.\n"
    )


def report_judges(corpus: Path) -> None:
    rows = [*calibration.judge_rows(corpus), calibration.manner_row(corpus)]
    print("## The judges, on real takes\n")
    print_table(["Judge", "Passes its own", "Passes others"], ([it, share(own), share(rest)] for it, own, rest in rows))
    print(
        "On average a judge passes {:.0%} of its own takes and {:.0%} of the others.\n".format(
            *calibration.pooled(rows)
        )
    )
    tried = {name.split("=")[-1] for name, _, _ in rows}
    untried = [name for name in (*ACTIONS, *ONE_ARM, *BOTH_ARMS) if name not in tried | {"other"}]
    limits = [
        f"Only the family is seen of: {', '.join(sorted(ROUGH_MOVES | ROUGH_STRIKES | ROUGH_GESTURES))}.",
        "A manner is two changes of posture or timing from the plain action, so like manners pass for each other.",
        "No judge sees a weapon, a tool or a prop, or whether a motion looks good.",
        f"{len(untried)} judges of actions and arms have no take in this table.",
    ]
    print(*(fill(f"- {limit}", 120, subsequent_indent="  ") for limit in limits), sep="\n", end="\n\n")
