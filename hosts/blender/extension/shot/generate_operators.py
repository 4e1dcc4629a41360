"""Generating, re-rolling, locking and baking."""

from typing import Annotated

from bpy.props import BoolProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context

from .. import online, session
from ..engine import Refused, kg
from ..operators import Action, LongAction, beat_index
from ..registry import registered
from ..rig import takes
from ..steps import Steps
from . import document, results, shots, sources
from .data import ShotData

ONCE = {"SKIP_SAVE"}


def _ready(context: Context, *, create: bool = False) -> ShotData:
    takes.require_editable(shots.require_armature(context))
    if session.state.posing and session.state.posing.is_busy:
        raise Refused("Stop recording first")
    return shots.current(context, create=create)


def _generate(uid: str, report: results.Report, *, bake: bool = True) -> Steps[None]:
    yield 0.0, "Reading the scene"
    body = yield from sources.bind(uid)
    target = document.view(shots.find(uid)).outline.result
    job = yield from results.evaluate(uid)
    results.require_success(uid, job, report)
    yield from results.show(uid, body, job.clip(target), report, bake=bake)


@registered
class Generate(LongAction):
    """Generate the shot's beats, and put them on the armature as keys"""

    bl_idname, bl_label = "kinegraph.generate", "Generate"

    prompt: Annotated[str, StringProperty(name="Prompt", description="For the selected beat", options=ONCE)]
    seconds: Annotated[float, FloatProperty(name="Seconds", default=3, options=ONCE)]
    seed: Annotated[int, IntProperty(name="Seed", options=ONCE)]
    bake: Annotated[bool, BoolProperty(name="Bake", description="Let Auto-Bake act", default=True, options=ONCE)]

    def steps(self, context: Context) -> Steps[None]:
        given = {"text": self.prompt, "seconds": document.tidy(self.seconds), "seed": self.seed}
        given = {
            key: value for key, value in given.items() if self.properties.is_property_set(key.replace("text", "prompt"))
        }
        shot = _ready(context, create="text" in given)
        if given:
            with document.outline_of(shot) as outline:
                beat = outline.beats[shot.beat_index] if outline.beats else None
                if beat is None or beat.clip or beat.locked:
                    if "text" not in given:
                        raise Refused("The selected beat is no prompt that can be changed. Give a prompt, to add one")
                    outline.beats.append(beat := kg.Beat())
                    shot.beat_index = len(outline.beats) - 1
                for key, value in given.items():
                    setattr(beat, key, value)
        yield from _generate(shot.uid, self.report, bake=self.bake)


@registered
class Reroll(LongAction):
    """Give the beat a new seed, and generate"""

    bl_idname, bl_label = "kinegraph.reroll", "Re-roll"

    index: Annotated[int, beat_index()]

    def steps(self, context: Context) -> Steps[None]:
        shot = _ready(context)
        with document.editing(shot) as graph:
            kg.Shot.read(graph).reroll(graph, shots.beat_at(shot, self.index).id)
        yield from _generate(shot.uid, self.report)


@registered
class Lock(LongAction):
    """Keep this beat's motion exactly as it is, whatever changes around it"""

    bl_idname, bl_label = "kinegraph.lock", "Lock"

    index: Annotated[int, beat_index()]

    def steps(self, context: Context) -> Steps[None]:
        shot = shots.current(context)
        uid, beat = shot.uid, shots.beat_at(shot, self.index)
        if beat.clip:
            raise Refused("Only a prompt can be locked. An action does not change")
        yield from sources.bind(uid)
        job = yield from results.evaluate(uid, beat.id)
        results.require_success(uid, job, self.report)
        with document.editing(shots.find(uid)) as graph:
            graph.path.parent.mkdir(parents=True, exist_ok=True)
            kg.Shot.read(graph).lock(graph, beat.id)


@registered
class Unlock(Action):
    """Let this beat be generated again"""

    bl_idname, bl_label = "kinegraph.unlock", "Unlock"

    index: Annotated[int, beat_index()]

    def run(self, context: Context) -> None:
        shot = shots.current(context)
        with document.editing(shot) as graph:
            kg.Shot.read(graph).unlock(graph, shots.beat_at(shot, self.index).id)


@registered
class Bake(LongAction):
    """Keep what has been generated as a new take, on a muted NLA track"""

    bl_idname, bl_label = "kinegraph.bake", "Bake"

    all_beats: Annotated[bool, BoolProperty(name="All Beats", default=True, options=ONCE)]
    index: Annotated[int, beat_index()]

    def steps(self, context: Context) -> Steps[None]:
        shot = _ready(context)
        uid, index = shot.uid, None
        if not self.all_beats or self.index != -1:
            index = shot.beats.find(shots.beat_at(shot, self.index).id)
        body = yield from sources.bind(uid)
        target = document.view(shots.find(uid)).outline.result
        job = yield from results.evaluate(uid, may_run="nothing")
        if not job.succeeded:
            raise Refused("The shot as it stands has no result to bake. Generate it first")
        yield from results.bake(uid, body, job.clip(target), index, self.report)


@registered
class ShowTake(Action):
    """Make this take the active action, to play or edit it"""

    bl_idname, bl_label = "kinegraph.show_take", "Show Take"

    track: Annotated[str, StringProperty(name="Track")]

    def run(self, context: Context) -> None:
        armature = shots.require_armature(context)
        takes.require_editable(armature)
        track = next((each for each in takes.takes(armature) if each.name == self.track), None)
        if track is None:
            raise Refused(f"'{armature.name}' has no take named '{self.track}'")
        takes.show(armature, next(strip.action for strip in track.strips if strip.action))
        context.scene.frame_set(context.scene.frame_current)


@registered
class Cancel(Action):
    """Stop the work in progress"""

    bl_idname, bl_label, bl_options = "kinegraph.cancel", "Cancel", set()

    def run(self, context: Context) -> None:
        session.stop_task()


@registered
class AcceptDownload(LongAction):
    """Accept the licences that are shown, download what they cover, and generate"""

    bl_idname, bl_label = "kinegraph.accept_download", "Accept and Download"

    def steps(self, context: Context) -> Steps[None]:
        shot = _ready(context)
        uid, request = shot.uid, document.view(shot).request
        if request is None:
            raise Refused("No download is waiting. Generate first, to see what the shot needs")
        # Only this node, since another may need a model under other licences.
        with online.consenting():
            job = yield from results.evaluate(uid, request.node)
        results.require_success(uid, job, self.report)
        yield from _generate(uid, self.report)
