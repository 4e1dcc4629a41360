"""Adding, removing and ordering beats and their guides."""

from typing import Annotated

import bpy
from bpy.props import EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Object

from ..editor.mirror import free_name
from ..engine import Refused, kg
from ..operators import Action, beat_index
from ..registry import registered
from ..rig.sampling import scene_fps
from . import document, shots, sources
from .data import ShotData

_PARTS = [(part, part.replace("_", " ").title(), "") for part in sources.REACHING_PARTS]


def _object(name: str) -> Object:
    if name not in bpy.data.objects:
        raise Refused(f"There is no object named '{name}'" if name else "Choose a curve, a mesh or an empty")
    return bpy.data.objects[name]


def _prompt_at(shot: ShotData, index: int) -> kg.Beat:
    beat = shots.beat_at(shot, index)
    if beat.clip:
        raise Refused("Only a prompt can be guided. Select one in the list of beats")
    return beat


def _seconds_into(shot: ShotData, beat: kg.Beat) -> float:
    """The current frame, as a time in the beat."""
    before = document.view(shot).outline.beats[: shot.beats.find(beat.id)]
    if len(shot.markers) > len(before):
        start = (shot.markers[len(before)].frame - shot.frame_start) / scene_fps()
    else:
        start = sum((each.trim_end or each.seconds) - each.trim_start for each in before)
    seconds = (bpy.context.scene.frame_current - shot.frame_start) / scene_fps() - start + beat.trim_start
    return document.tidy(max(0.0, min(seconds, beat.seconds - 1 / 30)))


@registered
class AddBeat(Action):
    """Add a prompt after the last beat"""

    bl_idname, bl_label = "kinegraph.add_beat", "Add Prompt"

    prompt: Annotated[str, StringProperty(name="Prompt", default="walk forward", options={"SKIP_SAVE"})]
    seconds: Annotated[float, FloatProperty(name="Seconds", default=3, options={"SKIP_SAVE"})]

    def run(self, context: Context) -> None:
        shot = shots.current(context, create=True)
        with document.outline_of(shot) as outline:
            outline.beats.append(kg.Beat(self.prompt, document.tidy(self.seconds)))
        shot.beat_index = len(shot.beats) - 1


@registered
class AddAction(Action):
    """Add an existing action after the last beat"""

    bl_idname, bl_label = "kinegraph.add_action", "Add Action"

    action: Annotated[str, StringProperty(name="Action")]
    armature: Annotated[
        str, StringProperty(name="Made On", description="The action's armature, if not this one", options={"SKIP_SAVE"})
    ]

    def invoke(self, context: Context, event: Event) -> set[str]:
        return self.ask(context)

    def draw(self, context: Context) -> None:
        self.layout.prop_search(self, "action", bpy.data, "actions")
        self.layout.prop_search(self, "armature", context.scene, "objects")

    def run(self, context: Context) -> None:
        if self.action not in bpy.data.actions:
            raise Refused(f"There is no action named '{self.action}'")
        owner = _object(self.armature) if self.armature else None
        if owner and owner.type != "ARMATURE":
            raise Refused(f"'{owner.name}' is no armature")
        shot = shots.current(context, create=True)
        with document.editing(shot) as graph:
            node = graph.add(free_name("action", graph.nodes()), "Import")
            outline = kg.Shot.read(graph)
            outline.beats.append(kg.Beat(clip=kg.Existing(node)))
            outline.write(graph)
        source = sources.link(shot, node)
        source.action, source.target = bpy.data.actions[self.action], owner
        shot.beat_index = len(shot.beats) - 1


@registered
class RemoveBeat(Action):
    """Remove the beat. Its takes stay"""

    bl_idname, bl_label = "kinegraph.remove_beat", "Remove Beat"

    index: Annotated[int, beat_index()]

    def run(self, context: Context) -> None:
        shot = shots.current(context)
        with document.outline_of(shot) as outline:
            outline.beats.remove(shots.beat_at(shot, self.index))


@registered
class MoveBeat(Action):
    """Move the beat earlier or later"""

    bl_idname, bl_label = "kinegraph.move_beat", "Move Beat"

    index: Annotated[int, beat_index()]
    by: Annotated[int, IntProperty(name="Places", default=1)]

    def run(self, context: Context) -> None:
        shot = shots.current(context)
        with document.outline_of(shot) as outline:
            old = outline.beats.index(shots.beat_at(shot, self.index))
            shot.beat_index = max(0, min(old + self.by, len(outline.beats) - 1))
            outline.beats.insert(shot.beat_index, outline.beats.pop(old))


@registered
class AddGuide(Action):
    """Use an object: a curve is the beat's path, an empty is a place to reach, and a mesh is a prop"""

    bl_idname, bl_label = "kinegraph.add_guide", "Use Object"

    object: Annotated[str, StringProperty(name="Object", options={"SKIP_SAVE"})]
    index: Annotated[int, beat_index()]
    part: Annotated[str, EnumProperty(name="Part", items=_PARTS)]
    start: Annotated[float, FloatProperty(name="Start", description="Seconds into the beat", default=1, min=0)]
    end: Annotated[float, FloatProperty(name="End", description="Seconds into the beat", default=2, min=0)]
    prop: Annotated[str, StringProperty(name="On", description="A mesh to snap the reach to", options={"SKIP_SAVE"})]

    def invoke(self, context: Context, event: Event) -> set[str]:
        others = (each for each in context.selected_objects if each.type != "ARMATURE" and not each.find_armature())
        self.object = self.object or next((each.name for each in others), "")
        return self.ask(context)

    def draw(self, context: Context) -> None:
        self.layout.prop_search(self, "object", context.scene, "objects")
        if self.object in bpy.data.objects and bpy.data.objects[self.object].type == "EMPTY":
            for name in ("part", "start", "end"):
                self.layout.prop(self, name)
            self.layout.prop_search(self, "prop", context.scene, "objects")

    def run(self, context: Context) -> None:
        shot, target = shots.current(context), _object(self.object)
        if target.type == "MESH":
            self._add_prop(shot, target)
            return
        if target.type not in ("CURVE", "EMPTY"):
            raise Refused(f"'{target.name}' is no curve, mesh or empty")
        beat, body = _prompt_at(shot, self.index), shots.body_of(shot.armature)
        guide: kg.PathGuide | kg.ReachGuide
        if target.type == "CURVE":
            guide = kg.PathGuide(sources.path_points(body, target))
        else:
            on = _object(self.prop) if self.prop else None
            position = sources.reach_position(body, shot.armature, target, on)
            prop = self._add_prop(shot, on) if on else None
            guide = kg.ReachGuide(self.part, position, document.tidy(self.start), document.tidy(self.end), prop)
        with document.outline_of(shot) as outline:
            guides = outline.beat(beat.id).guides
            # A beat has one path.
            guides[:] = [each for each in guides if not (type(each) is type(guide) is kg.PathGuide)] + [guide]
        sources.link(shot, guide.id).target = target

    def _add_prop(self, shot: ShotData, target: Object) -> str:
        if target.type != "MESH":
            raise Refused(f"'{target.name}' is no mesh")
        nodes = document.view(shot).nodes
        for source in shot.sources:
            if source.target == target and nodes[source.name].type == "Prop":
                return str(source.name)
        name = free_name("prop", nodes)
        with document.editing(shot) as graph:
            outline = kg.Shot.read(graph)
            outline.props[name] = sources.prop(shots.body_of(shot.armature), shot.armature, target)
            outline.write(graph)
        sources.link(shot, name).target = target
        return name


@registered
class PinPose(Action):
    """Make the beat pass through the armature's present pose, at the current frame"""

    bl_idname, bl_label = "kinegraph.pin_pose", "Pin Pose"

    index: Annotated[int, beat_index()]
    at: Annotated[float, FloatProperty(name="At", description="Seconds into the beat", min=0, options={"SKIP_SAVE"})]

    def run(self, context: Context) -> None:
        shot = shots.current(context)
        index = self.index
        if index == -1 and not self.properties.is_property_set("at") and len(shot.markers) == len(shot.beats):
            index = max(0, sum(marker.frame <= context.scene.frame_current for marker in shot.markers) - 1)
        beat, body = _prompt_at(shot, index), shots.body_of(shot.armature)
        at = document.tidy(self.at) if self.properties.is_property_set("at") else _seconds_into(shot, beat)
        guide = kg.PoseGuide(kg.Clip(body.character, scene_fps(), body.pose(shot.armature), space="world"), at)
        with document.outline_of(shot) as outline:
            guides = outline.beat(beat.id).guides
            guides[:] = [each for each in guides if getattr(each, "at", None) != at] + [guide]
        clip_node = str(document.view(shot).nodes[guide.id].source("clip"))
        sources.link(shot, clip_node).pose = sources.pinned_pose(body, shot.armature)
        shot.beat_index = shot.beats.find(beat.id)


@registered
class RemoveGuide(Action):
    """Stop using this guide, prop or edit. Its object stays in the scene"""

    bl_idname, bl_label = "kinegraph.remove_guide", "Remove Guide"

    node: Annotated[str, StringProperty(name="Node")]

    def run(self, context: Context) -> None:
        shot = shots.current(context)
        if self.node not in document.view(shot).nodes:
            raise Refused(f"'{shot.name}' has no guide or prop named '{self.node}'")
        with document.outline_of(shot) as outline:
            outline.props.pop(self.node, None)
            outline.custom = [edit for edit in outline.custom or () if edit.id != self.node]
            for beat in outline.beats:
                beat.guides[:] = [guide for guide in beat.guides if guide_node(guide) != self.node]


def guide_node(guide: kg.Guide) -> str:
    return guide.node if isinstance(guide, kg.Existing) else guide.id
