"""From an evaluated graph to assets: the Check node's verdict, then the full sequence and each beat."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from kinegraph import Beat, Clip, Job

from . import assets, editor
from .body import Body
from .records import Refused
from .shot_file import Block, ShotFile, plain_name

# A pack has a line for each clip, which would fill the viewport.
_MAX_SHOWN_CHECKS = 4
_SAME_SECONDS = 1e-4


@dataclass
class Findings:
    """What the animator is told at the end."""

    checks: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    written: list[str] = field(default_factory=list)

    def show(self) -> None:
        """A dialog interrupts only if there is something to look into."""
        warnings = list(dict.fromkeys(self.warnings))
        for line in (*self.checks, *(f"wrote {path}" for path in self.written)):
            editor.log(line)
        for line in warnings:
            editor.log_warning(line)
        shown = self.checks[:_MAX_SHOWN_CHECKS]
        if more := len(self.checks) - len(shown):
            shown.append(f"and {more} more in the Output Log")
        summary = "\n".join([f"wrote {self.written[0].rpartition('/')[0]}", *shown])
        editor.show_status(summary, 15.0)
        if warnings:
            editor.show_message("\n\n".join([*warnings, f"Kinegraph {summary}"]))


def review(job: Job, checks: Sequence[str], clip_names: Sequence[str] = ("",)) -> Findings | None:
    """None if a Check failed and the animator does not want the result. `clip_names` say what each one measures."""
    if errors := [
        f"{name}: {it.why}" for name, it in job.reports.items() if it.status == "failed" and name not in checks
    ]:
        raise Refused("Nothing was written.\n\n" + "\n".join(errors))
    passed, failed = [], []
    for check, name in zip(checks, clip_names, strict=True):
        report, title = job.reports[check], f"Check of {name}" if name else "Check"
        if report.status == "failed":
            failed.append(f"{title} failed: {report.why}")
        else:
            passed.append(f"{title} passed: {'; '.join(report.notes)}")
    for line in failed:
        editor.log_warning(line)
    if failed and not editor.confirm("\n\n".join([*failed, *job.warnings, "Write the animation anyway?"])):
        return None
    return Findings(failed + passed, [] if failed else job.warnings)


def _prefix_and_name(file: ShotFile, output: str) -> tuple[str, str]:
    """What its parts begin with in `ShotFile.assets`, and what its assets are called."""
    return (f"{output}:", f"{file.name}_{plain_name(output)}") if output else ("", file.name)


def write_whole(
    file: ShotFile, body: Body, clip: Clip, findings: Findings, *, travels: bool, output: str = ""
) -> editor.Animation:
    """One AnimSequence, with nothing for its beats. `output` tells apart the clips of one graph file."""
    prefix, name = _prefix_and_name(file, output)
    if travels and not body.has_root:
        findings.warnings.append(
            f"{editor.name_of(body.mesh)} has no root bone above its hips. The travel stays on the hips, "
            "and root motion is off."
        )
    old = assets.existing(file, prefix + assets.FULL, editor.Animation)
    whole = assets.write_animation(file, body, prefix + assets.FULL, name, assets.keys_of(clip, body, travels))
    if old and (rate := editor.target_rate(old)) != editor.target_rate(whole):
        findings.warnings.append(
            f"{editor.name_of(old)} is fixed at {float(rate):g} fps, so it is left as it was, with any notifies that "
            f"you added. The shot now uses {editor.name_of(whole)}, and new assets for its beats."
        )
    findings.written.append(editor.path_of(whole))
    return whole


def write_clip(
    file: ShotFile,
    body: Body,
    clip: Clip,
    beats: Sequence[Beat],
    findings: Findings,
    *,
    travels: bool,
    output: str = "",
) -> tuple[editor.Animation, list[Block]]:
    """The full sequence and each beat. `beats` are those that made the clip, if known."""
    prefix, name = _prefix_and_name(file, output)
    whole = write_whole(file, body, clip, findings, travels=travels, output=output)
    blocks = []
    for index, marker in enumerate(clip.beats):
        beat = beats[index] if len(beats) == len(clip.beats) else Beat(id=f"part{index + 1}")
        digest = hashlib.sha256(clip.cut(marker.start, marker.end).transforms()).hexdigest()
        last = max(min(marker.end, clip.frame_count - 1), marker.start + 1)
        blocks.append(Block(beat.id, marker.name, marker.start, last, digest))
        if beat.clip is None:
            # A re-roll keeps its asset. Another prompt is another action, and gets its own.
            label = plain_name(marker.name)
            part, keys = f"{prefix}{beat.id}:{label}", assets.keys_of(clip.beat(index, rebase=travels), body, travels)
            if marker.end < clip.frame_count:
                # Its last key is the next beat's first. An event there would fire twice when they play back to back.
                keys.notifies = [(event, at) for event, at in keys.notifies if at < keys.seconds - _SAME_SECONDS]
            animation = assets.write_animation(file, body, part, f"{name}_{label}", keys, beat.id)
            findings.warnings += assets.write_montage(file, body, part, f"{name}_{label}", animation, beat.id)
            findings.written.append(editor.path_of(animation))
    return whole, blocks or [Block("part1", name, 0, max(clip.frame_count - 1, 1), "")]
