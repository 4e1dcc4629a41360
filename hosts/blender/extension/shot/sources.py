"""Gives a graph what it takes from the scene: the character, actions, pinned poses, props, paths and targets."""

import json

from bpy.types import Object
from mathutils import Matrix

from ..engine import Refused, kg
from ..rig import meshes
from ..rig.body import Body
from ..rig.sampling import sample_action, scene_fps
from ..rig.stage import rounded, unflatten
from ..steps import Steps
from . import document, moving_props, shots
from .data import ShotData, Source

REACHING_PARTS = ("right_hand", "left_hand", "right_foot", "left_foot", "hips")

# A curve that rises less than this, in metres, is a route over the floor, whatever its height.
_LEVEL = 0.02


def link(shot: ShotData, node: str) -> Source:
    """Call it after the edit that made the node."""
    source: Source = shot.sources.get(node) or shot.sources.add()
    source.name = node
    return source


def path_points(body: Body, curve: Object) -> list[list[float]]:
    points = [rounded(body.stage.from_world @ point) for point in meshes.read_curve(curve)]
    heights = [y for _, y, _ in points]
    climbs = points and max(heights) - min(heights) > _LEVEL
    return [[x, y, z] if climbs else [x, z] for x, y, z in points]


def carrier_of(body: Body, armature: Object, target: Object | None) -> str | None:
    """The body part whose bone the object hangs from."""
    while target and not (target.parent == armature and target.parent_type == "BONE"):
        target = target.parent
    bone = armature.data.bones.get(target.parent_bone) if target else None
    joints = {each.bone: each.joint for each in body.layout.controls} | body.layout.followers
    parts = {body.joint_of(part): part for part in REACHING_PARTS}
    above = [bone, *bone.parent_recursive] if bone else []
    return next((parts[joints[each.name]] for each in above if joints.get(each.name) in parts), None)


def _at_rest(armature: Object, target: Object) -> Matrix:
    """Where a carried object is with the armature at rest, so that the current frame makes no difference."""
    if target.parent != armature:
        return _at_rest(armature, target.parent) @ target.matrix_parent_inverse @ target.matrix_basis
    bone = armature.data.bones[target.parent_bone]
    tail = bone.matrix_local @ Matrix.Translation((0, bone.length, 0))
    return tail @ target.matrix_parent_inverse @ target.matrix_basis


def _placement(body: Body, armature: Object, target: Object, carrier: str | None) -> Matrix:
    """In shot space, or relative to the carrier."""
    if carrier is None:
        return body.stage.from_world @ target.matrix_world
    frame = unflatten(body.character.carrying(carrier, body.rest(armature)))[0]
    if carrier_of(body, armature, target) != carrier:
        raise Refused(f"'{target.name}' is on a prop that the {carrier} carries. Parent it to that prop")
    return frame.inverted() @ body.stage.from_armature @ _at_rest(armature, target)


def prop(body: Body, armature: Object, target: Object) -> kg.Prop:
    carrier = carrier_of(body, armature, target)
    return meshes.read_prop(target, _placement(body, armature, target, carrier), carrier)


def reach_position(body: Body, armature: Object, target: Object, on: Object | None) -> list[float]:
    return list(rounded(_placement(body, armature, target, carrier_of(body, armature, on)).translation))


def pinned_pose(body: Body, armature: Object) -> str:
    pose = body.pose(armature)
    return json.dumps({name: pose[7 * index : 7 * index + 7] for index, name in enumerate(body.character.names)})


def _pose_clip(body: Body, source: Source) -> kg.Clip:
    stored = json.loads(source.pose)
    if missing := [name for name in body.character.names if name not in stored]:
        raise Refused(f"The pose '{source.name}' was pinned before the rig had the bone '{missing[0]}'. Pin it again")
    return kg.Clip(body.character, scene_fps(), [stored[name] for name in body.character.names], space="world")


def _feed(graph: kg.Graph, node: kg.Node, source: Source, body: Body, shot: ShotData) -> None:
    if source.pose:
        graph.supply(node.name, _pose_clip(body, source))
        return
    target, kinds = source.target, {"Path": ("CURVE",), "Prop": ("MESH", "CURVE", "SURFACE", "FONT", "META")}
    if target is None or not target.users_scene:
        raise Refused(f"What '{node.name}' took from the scene was deleted. Choose another, or remove it")
    if target.type not in kinds.get(node.type, (target.type,)):
        raise Refused(f"'{node.name}' needs a {kinds[node.type][0].lower()}, which '{target.name}' is not")
    if node.type == "Prop":
        graph.supply(node.name, prop(body, shot.armature, target))
        return
    on = getattr(shot.sources.get(node.source("prop") or ""), "target", None)
    key = "points" if node.type == "Path" else "position"
    value = path_points(body, target) if node.type == "Path" else reach_position(body, shot.armature, target, on)
    if node.params.get(key) != value:
        graph.set(node.name, key, value)


def _complete(graph: kg.Graph, outline: kg.Shot) -> None:
    """A graph from elsewhere may have no Stitch. Its last clip is then the one beat."""
    if outline.beats:
        return
    clips = [name for name, node in graph.nodes().items() if node.gives == "clip" and node.type != "Stitch"]
    if not clips:
        raise Refused("The shot has no beats. Add a prompt or an action")
    outline.beats.append(kg.Beat(clip=kg.Existing(clips[-1])))


def bind(uid: str) -> Steps[Body]:
    """Afterwards the graph is ready to run or to save."""
    shot = shots.find(uid)
    body = shots.body_of(shot.armature, skin=True)
    clips = {}
    for name, action, owner in [(each.name, each.action, each.target) for each in shot.sources if each.action]:
        owner = owner or shots.find(uid).armature
        played_on = body if owner == shots.find(uid).armature else shots.body_of(owner)
        clips[name] = yield from sample_action(owner, played_on, action)
    shot = shots.find(uid)
    document.take_tree_edits(shot)
    was_modified = document.view(shot).is_modified
    with document.editing(shot) as graph, moving_props.at_home():
        nodes = graph.nodes()
        for source in shot.sources:
            if source.name in clips:
                graph.supply(source.name, clips[source.name])
            else:
                _feed(graph, nodes[source.name], source, body, shot)
        outline = kg.Shot.read(graph)
        _complete(graph, outline)
        outline.character, outline.fps = body.character, scene_fps()
        outline.write(graph)
    # All this is done again on every run, so it is no edit that a reload could lose.
    if not was_modified:
        shot.saved_text = document.view(shot).saved_text = shot.text
    return body
