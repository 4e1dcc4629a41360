"""From an evaluated graph to assets: the Check node's verdict, then the full sequence and each beat."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from kinegraph import Beat, Clip, Job

from . import assets, editor
from .body import Body
from .records import Refused
from .shot_file import Block, ShotFile, plain_name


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
        summary = "\n".join([f"wrote {self.written[0].rpartition('/')[0]}", *self.checks])
        editor.show_status(summary, 15.0)
        if warnings:
            editor.show_message("\n\n".join([*warnings, f"Kinegraph {summary}"]))


def review(job: Job, checks: Sequence[str]) -> Findings | None:
    """None if a Check failed and the animator does not want the result."""
    if errors := [
        f"{name}: {it.why}" for name, it in job.reports.items() if it.status == "failed" and name not in checks
    ]:
        raise Refused("Nothing was written.\n\n" + "\n".join(errors))
    reports = [job.reports[name] for name in checks]
    passed = [f"Check passed: {'; '.join(report.notes)}" for report in reports if report.status != "failed"]
    failed = [f"Check failed: {report.why}" for report in reports if report.status == "failed"]
    for line in failed:
        editor.log_warning(line)
    if failed and not editor.confirm("\n\n".join([*failed, *job.warnings, "Write the animation anyway?"])):
        return None
    return Findings(passed + failed, [] if failed else job.warnings)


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
    """`beats` are those that made the clip, if known. `output` tells apart the clips of one graph file."""
    prefix, name = (f"{output}:", f"{file.name}_{plain_name(output)}") if output else ("", file.name)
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
            animation = assets.write_animation(file, body, part, f"{name}_{label}", keys, beat.id)
            findings.warnings += assets.write_montage(file, body, part, f"{name}_{label}", animation, beat.id)
            findings.written.append(editor.path_of(animation))
    return whole, blocks or [Block("part1", name, 0, max(clip.frame_count - 1, 1), "")]
