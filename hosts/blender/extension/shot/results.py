"""Evaluating a shot, and turning its clip into keys, markers and takes."""

from collections.abc import Callable

import bpy
from bpy.types import Action

from .. import online
from ..engine import Refused, kg
from ..rig import baking, takes
from ..rig.body import Body
from ..steps import Steps
from . import document, moving_props, shots, sources
from .data import ShotData

Report = Callable[[set[str], str], None]

_WAIT_SECONDS = 0.05
_LABEL_LETTERS = 40
_READING = "read as: "


def evaluate(uid: str, target: str = "", may_run: kg.MayRun = "all") -> Steps[kg.Job]:
    """Runs `target`, by default the shot's result. The job is done, but may have failed."""
    opened = document.view(shots.find(uid))
    if faults := document.check(opened.graph):
        opened.errors = [document.reworded(fault.text) for fault in faults]
        lines = (" ".join(filter(None, (fault.message + ".", fault.help))) for fault in faults)
        raise Refused(document.reworded("\n".join(lines)))
    online.tell_engine()
    job = opened.graph.start(target or opened.outline.result, may_run=may_run)
    try:
        while not job.wait(_WAIT_SECONDS if bpy.app.background else 0):
            progress = job.progress()
            yield progress.fraction, progress.label
    except BaseException:
        job.cancel()
        raise
    return job


def require_success(uid: str, job: kg.Job, report: Report) -> None:
    opened = document.view(shots.find(uid))
    opened.errors, opened.warnings, opened.request = job.errors, [], online.request_of(job)
    notes = ((name, note) for name, each in job.reports.items() for note in each.notes)
    opened.readings = {name: note.removeprefix(_READING) for name, note in notes if note.startswith(_READING)}
    _warn(shots.find(uid), job.warnings, report)
    if opened.request:
        # The engine's own message goes on to name the command line's flags.
        raise Refused(f"{opened.request.node}: {opened.request.text} Press Accept and Download to go on")
    job.require_success()


def _label(clip: kg.Clip) -> str:
    return ", ".join(beat.name for beat in clip.beats)[:_LABEL_LETTERS]


def _action(uid: str, body: Body, clip: kg.Clip, offset: int, report: Report) -> Steps[Action]:
    shot = shots.find(uid)
    take = yield from baking.solve(shot.armature, body, clip, every_frame=shot.every_frame, exact=shot.exact)
    shot = shots.find(uid)
    takes.require_editable(shot.armature)
    _warn(shot, take.warnings, report)
    return baking.write(shot.name, shot.armature, body, clip, take, shot.frame_start + offset)


def _warn(shot: ShotData, warnings: list[str], report: Report) -> None:
    document.view(shot).warnings += warnings
    for warning in warnings:
        report({"WARNING"}, warning)


def mark_beats(shot: ShotData, clip: kg.Clip | None) -> None:
    """Replaces this shot's timeline markers. One that the animator moved or renamed is theirs, and stays."""
    markers = bpy.context.scene.timeline_markers
    for ours in shot.markers:
        if found := next((each for each in markers if (each.name, each.frame) == (ours.name, ours.frame)), None):
            markers.remove(found)
    shot.markers.clear()
    for beat in clip.beats if clip else ():
        marker, ours = markers.new(beat.name, frame=shot.frame_start + beat.start), shot.markers.add()
        marker.select = False
        ours.name, ours.frame = marker.name, marker.frame


def show(uid: str, body: Body, clip: kg.Clip, report: Report, *, bake: bool) -> Steps[None]:
    action = yield from _action(uid, body, clip, 0, report)
    shot, scene = shots.find(uid), bpy.context.scene
    if kept := takes.show_result(shot.armature, action, f"{shot.name} result"):
        report({"INFO"}, f"The action '{kept.name}' is kept, but is no longer the active one")
    if bake and shot.auto_bake and not takes.has_take_of(shot.armature, action):
        takes.add_take(shot.armature, action.copy(), _label(clip))
    _warn(shot, baking.obstacles(shot.armature, body, clip), report)
    mark_beats(shot, clip)
    nodes = document.view(shot).nodes
    for source in (each for each in shot.sources if each.target and nodes[each.name].type == "Prop"):
        carrier = sources.carrier_of(body, shot.armature, source.target)
        track = clip.prop_track(source.target.name, carrier)
        moving_props.follow(source.target, body, track, shot.frame_start)
    scene.frame_end = max(scene.frame_end, shot.frame_start + clip.frame_count - 1)
    scene.frame_set(scene.frame_current)


def bake(uid: str, body: Body, clip: kg.Clip, beat_index: int | None, report: Report) -> Steps[None]:
    """Adds a take of one beat or of all, at the frames where they play."""
    offset, label = 0, _label(clip)
    armature = shots.find(uid).armature
    if edited := takes.edited_result(armature):
        if beat_index is None:
            report({"INFO"}, f"Baked '{takes.add_edited_take(armature, edited, label).name}', with your edits")
            return
        _warn(shots.find(uid), [f"The take lacks your edits to '{edited.name}'. Bake All keeps them"], report)
    if beat_index is not None:
        if len(clip.beats) != len(shots.find(uid).beats):
            raise Refused("The graph joins or cuts beats after they are made, so they can only be baked together")
        marker = clip.beats[beat_index]
        offset, label, clip = marker.start, marker.name[:_LABEL_LETTERS], clip.beat(beat_index)
    action = yield from _action(uid, body, clip, offset, report)
    report({"INFO"}, f"Baked '{takes.add_take(shots.find(uid).armature, action, label).name}'")
